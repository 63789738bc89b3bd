"""The application builder, for `serve run`, `serve deploy` and `zoomqa serve`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fastapi import FastAPI
from ray import serve
from ray.serve.handle import DeploymentHandle

from zoomqa.core.errors import ZoomQAError
from zoomqa_serve.access import key_digest
from zoomqa_serve.api import create_api
from zoomqa_serve.deployments import STAGES, Batched, Bulk, Extraction
from zoomqa_serve.grants import read_grants
from zoomqa_serve.guards import QUOTAS
from zoomqa_serve.listening import keep_replica_on_node_address
from zoomqa_serve.models import named_in
from zoomqa_serve.service import Service
from zoomqa_serve.settings import ServiceSettings, StageSettings

API_KEY = "ZOOMQA_API_KEY"
# Ray's workers run at nice 15, where any other program on the machine starves them.
NORMAL_PRIORITY = {"RAY_worker_niceness": "0"}
_ACTOR = {"runtime_env": {"env_vars": NORMAL_PRIORITY}}
# Serve replaces a dead replica only at its next check, by default up to 10 seconds later.
_TIMING: dict[str, Any] = {"health_check_period_s": 2, "graceful_shutdown_timeout_s": 60}


@serve.ingress()
class Ingress:
    def __init__(
        self, settings: ServiceSettings, key: str | None, **deployments: DeploymentHandle
    ) -> None:
        keep_replica_on_node_address()
        self._service = Service(settings, deployments)
        self._api = create_api(settings, key, self._service)

    def __serve_build_asgi_app__(self) -> FastAPI:
        return self._api

    async def messages(self) -> list[str]:
        """Those about changes of model, since the last call."""
        waiting = self._service.models.messages
        return [waiting.popleft() for _ in range(len(waiting))]

    async def drain(self) -> None:
        """Refuses new requests, and returns when those in progress are answered."""
        await self._service.admission.drain()


def build(args: Mapping[str, Any]) -> serve.Application:
    """`args` are `ServiceSettings`. It can't see where Serve listens, so it needs a key."""
    settings = ServiceSettings.of(args)
    key = os.environ.get(API_KEY, "").strip()
    if not key.isascii():
        raise ZoomQAError(f"{API_KEY} must be ASCII, as it travels in a header")
    if not (key or settings.access or settings.allow_anonymous):
        raise ZoomQAError(f"set {API_KEY} or access, or allow_anonymous to serve without a key")
    if settings.access:
        if settings.allow_anonymous:
            raise ZoomQAError("allow_anonymous can't go with an access file")
        read_grants(Path(settings.access))
    if settings.allow_changes and not (key and settings.index):
        raise ZoomQAError(f"allow_changes needs an index, and a key in {API_KEY}")
    if settings.feedback and not settings.index:
        raise ZoomQAError("feedback needs an index, or folders to serve")
    if settings.model_file:
        if settings.model:
            raise ZoomQAError("model_file names the model, so model can't go with it")
        settings = settings.with_changes(model=named_in(settings.model_file))
    deployments = {
        name: _deployment(Batched, settings, name).bind(settings, name) for name in STAGES
    }
    for name, kind in (("bulk", Bulk), ("extraction", Extraction)):
        deployments[name] = _deployment(kind, settings, name).bind(settings)
    ingress = serve.deployment(
        Ingress,
        name="ingress",
        ray_actor_options={"num_cpus": 0, **_ACTOR},
        # Well above `max_requests`, so that a refusal or a health check never waits in a queue.
        max_ongoing_requests=int(settings.max_requests * (1 + sum(QUOTAS.values()))) + 1000,
        **_TIMING,
    )
    return ingress.bind(settings, key_digest(key) if key else None, **deployments)


def _deployment(kind: type, settings: ServiceSettings, name: str) -> Any:
    stage: StageSettings = getattr(settings, name)
    return serve.deployment(
        kind,
        name=name,
        ray_actor_options={"num_cpus": stage.cpus, "num_gpus": stage.gpus, **_ACTOR},
        max_ongoing_requests=2 * stage.batch_size,  # One batch runs while the next forms.
        **_TIMING,
        autoscaling_config={
            "min_replicas": stage.min_replicas,
            "max_replicas": stage.max_replicas,
            "target_ongoing_requests": max(stage.batch_size / 2, 1),
            "upscale_delay_s": stage.upscale_delay_s,
            "downscale_delay_s": stage.downscale_delay_s,
            "look_back_period_s": 10,
            "metrics_interval_s": 2,
        },
    )
