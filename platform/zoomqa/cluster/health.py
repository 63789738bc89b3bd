"""Noticing that Ray has died, after which a call to it may wait for ever."""

import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import psutil

from zoomqa.core import cleanup

logger = logging.getLogger(__name__)

_VITAL = ("raylet", "gcs_server")
_OWN_PAUSE_SECONDS, _CLUSTER_PAUSE_SECONDS = 0.5, 5


@contextmanager
def ending_with_ray() -> Iterator[None]:
    """Within a Ray session: if this node's Ray dies, the process ends at once, with an error."""
    import ray

    done, node = threading.Event(), ray.get_runtime_context().get_node_id()
    processes = ray._private.worker._global_node.all_processes  # Empty on a cluster that we joined.

    def dead_part() -> str | None:
        if processes:
            ended = (n for n in _VITAL for each in processes[n] if each.process.poll() is not None)
            return next(ended, None)
        with suppress(ray.exceptions.RayError):  # Without its head, Ray ends the process itself.
            if not any(each["Alive"] and each["NodeID"] == node for each in ray.nodes()):
                return "raylet"
        return None

    def watch() -> None:
        while not done.wait(_OWN_PAUSE_SECONDS if processes else _CLUSTER_PAUSE_SECONDS):
            if part := dead_part():
                abort(f"Ray's {part} has died; Ray's log has the cause")

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        done.set()
        watcher.join()  # Or it might ask a Ray that has been shut down, which would start another.


def abort(cause: str) -> NoReturn:
    """From any thread, and without Ray's own shutdown, which may hang."""
    logger.error("zoomqa: %s", cause)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if cleanup.__file__ not in child.cmdline():  # That one clears up after us.
                child.kill()
    os._exit(1)
