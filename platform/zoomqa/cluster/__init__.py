"""The one place that starts or joins Ray."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.machine import available_cores, cache_folder, environment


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
    with environment(RAY_USAGE_STATS_ENABLED="0"):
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
    homes = dict.fromkeys(["HOME", "USERPROFILE"], str(home))  # Windows reads only the second.
    with environment(**homes, HF_HOME=HF_HOME, ZOOMQA_CACHE=str(cache_folder())):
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
