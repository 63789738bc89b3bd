"""The application builder, for `serve run`, `serve deploy` and `zoomqa serve`."""

import os
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI
from ray import serve
from ray.serve.handle import DeploymentHandle

from zoomqa.core.errors import ZoomQAError
from zoomqa_serve.api import create_api
from zoomqa_serve.deployments import Generation, Retrieval, Selection
from zoomqa_serve.guards import Admission, key_digest
from zoomqa_serve.listening import keep_replica_on_node_address
from zoomqa_serve.metrics import Metrics
from zoomqa_serve.service import Service
from zoomqa_serve.settings import ServiceSettings, StageSettings

API_KEY = "ZOOMQA_API_KEY"
_GRACE_SECONDS = 60
_STAGES = {"retrieval": Retrieval, "selection": Selection, "generation": Generation}


@serve.ingress()
class Ingress:
    def __init__(
        self, settings: ServiceSettings, key: bytes | None, **stages: DeploymentHandle
    ) -> None:
        keep_replica_on_node_address()
        self._admission = Admission()
        metrics = Metrics(lambda: self._admission.in_progress)
        service = Service(settings, stages, metrics)
        self._api = create_api(settings, key, service, self._admission, metrics)

    def __serve_build_asgi_app__(self) -> FastAPI:
        return self._api

    async def drain(self) -> None:
        """Refuses new requests, and returns when those in progress are answered."""
        await self._admission.drain()


def build(args: Mapping[str, Any]) -> serve.Application:
    """`args` are `ServiceSettings`. Not knowing where Serve listens, it asks for a key."""
    settings = ServiceSettings.of(args)
    key = os.environ.get(API_KEY, "").strip()
    if not key.isascii():
        raise ZoomQAError(f"{API_KEY} must be ASCII, as it travels in a header")
    if not key and not settings.allow_anonymous:
        raise ZoomQAError(f"set {API_KEY}, or allow_anonymous to serve without a key")
    stages = {
        name: serve.deployment(stage, name=name, **_options(getattr(settings, name))).bind(settings)
        for name, stage in _STAGES.items()
    }
    ingress = serve.deployment(
        Ingress,
        name="ingress",
        ray_actor_options={"num_cpus": 0},
        # Well above `max_requests`, so that a refusal or a health check never waits in a queue.
        max_ongoing_requests=settings.max_requests + 1000,
        graceful_shutdown_timeout_s=_GRACE_SECONDS,
    )
    return ingress.bind(settings, key_digest(key) if key else None, **stages)


def _options(stage: StageSettings) -> dict[str, Any]:
    return {
        "ray_actor_options": {"num_cpus": stage.cpus, "num_gpus": stage.gpus},
        "max_ongoing_requests": 2 * stage.batch_size,  # One batch runs while the next forms.
        "graceful_shutdown_timeout_s": _GRACE_SECONDS,
        "autoscaling_config": {
            "min_replicas": stage.min_replicas,
            "max_replicas": stage.max_replicas,
            "target_ongoing_requests": max(stage.batch_size / 2, 1),
            "upscale_delay_s": stage.upscale_delay_s,
            "downscale_delay_s": stage.downscale_delay_s,
            "look_back_period_s": 10,
            "metrics_interval_s": 2,
        },
    }
