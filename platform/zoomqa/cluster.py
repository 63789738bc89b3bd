"""The one place that starts or joins Ray."""

import logging
import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from zoomqa.errors import ZoomQAError, first_line
from zoomqa.machine import available_cores, cache_folder

_MAX_WORKER_CPUS = 8  # More threads than this hardly speed up one worker.
_RELEASE_SECONDS = 10  # Ray takes a moment to free what a job held when it ended.


@dataclass(frozen=True)
class Share:
    """What Ray reserves for one worker or trial."""

    cpus: float = 1
    gpus: float = 0

    @property
    def threads(self) -> int:
        return max(int(self.cpus), 1)

    @property
    def resources(self) -> dict[str, float]:
        return {"CPU": self.cpus} | ({"GPU": self.gpus} if self.gpus else {})


def cluster_address(address: str | None) -> str | None:
    """The cluster to join, or None for a private one."""
    address = address or os.environ.get("RAY_ADDRESS")
    return None if address in ("", "local") else address


@contextmanager
def ray_session(address: str | None = None) -> Iterator[None]:
    """Joins the cluster at `address` or RAY_ADDRESS, or runs a private one for the block."""
    import ray

    if ray.is_initialized():  # The caller's own, and theirs to stop.
        yield
        return
    on_terminate = signal.getsignal(signal.SIGTERM)
    with patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"):
        try:
            if cluster := cluster_address(address):
                _join(ray, cluster)
            else:
                _start(ray)
            if callable(on_terminate) and threading.current_thread() is threading.main_thread():
                signal.signal(signal.SIGTERM, on_terminate)  # Ray's own prints a stack dump.
            yield
        finally:
            ray.shutdown()


def _start(ray: Any) -> None:
    from huggingface_hub.constants import HF_HOME

    # Even with usage statistics off, Ray asks the clouds' metadata addresses where it is running,
    # unless ~/ray_bootstrap_config.yaml exists. So its processes get a home of their own.
    home = cache_folder() / "ray-home"
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    # Ray's name for "bind to loopback". It reads the variable on import, hence the constant too.
    os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0")
    ray._private.ray_constants.ENABLE_RAY_CLUSTER = False
    with patch.dict(os.environ, HOME=str(home), HF_HOME=HF_HOME, ZOOMQA_CACHE=str(cache_folder())):
        ray.init(
            address="local",
            num_cpus=available_cores(),
            include_dashboard=False,
            logging_level=logging.ERROR,
            log_to_driver=False,
        )


def _join(ray: Any, address: str) -> None:
    try:
        ray.init(address=address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, ray.exceptions.RayError) as error:
        raise ZoomQAError(f"can't join Ray at {address}: {first_line(error)}") from error


def require_resources(purpose: str, **needed: float) -> None:
    """Ray would wait for ever for CPUs or GPUs that the cluster doesn't have."""
    import ray

    for name, count in needed.items():
        if round(count, 4) > (total := ray.cluster_resources().get(name, 0)):
            raise ZoomQAError(f"{purpose} needs {count:g} {name}s, and the cluster has {total:g}")


def worker_share(
    purpose: str,
    workers: int,
    *,
    cpus: float | None = None,
    gpus: float | None = None,
    split_gpus: bool = False,
) -> Share:
    """By default a GPU each, if the cluster has any, and an equal part of the free CPUs.

    With `split_gpus`, workers share the GPUs if there are too few to go round.
    """
    import ray

    if gpus is None:
        total = ray.cluster_resources().get("GPU", 0)
        gpus = 1 / math.ceil(workers / total) if total and split_gpus else min(total, 1)
    require_resources(purpose, CPU=workers * (cpus or 1), GPU=workers * gpus)
    shares = [Share(count, gpus) for count in ([cpus] if cpus else range(_MAX_WORKER_CPUS, 0, -1))]
    deadline = time.monotonic() + _RELEASE_SECONDS
    while time.monotonic() < deadline:
        for share in shares:
            if (places := free_places(share)) >= workers:
                return share
        time.sleep(0.2)
    size = " and ".join(f"{count:g} {name}" for name, count in share.resources.items())
    raise ZoomQAError(f"{purpose} needs {workers} places of {size}, and {places} are free")


def free_places(share: Share) -> int:
    """A worker can't span nodes, nor use what other jobs hold."""
    from ray._private.state import available_resources_per_node

    return sum(
        min(int(free.get(name, 0) / count + 1e-6) for name, count in share.resources.items())
        for free in available_resources_per_node().values()
    )
