"""What a cluster has free, and each worker's part of it."""

import math
import sys
import time
from dataclasses import dataclass

from zoomqa.core.errors import ZoomQAError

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


def may_use_gpu() -> bool:
    """Ray leaves every GPU visible to an actor that it gave none."""
    ray = sys.modules.get("ray")  # If it isn't imported, this is no actor.
    if ray is None or not ray.is_initialized():
        return True
    context = ray.get_runtime_context()
    return context.worker.mode != ray.WORKER_MODE or bool(ray.get_gpu_ids())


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
