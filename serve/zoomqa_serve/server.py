"""`zoomqa serve`: the service in the foreground, until a signal ends it."""

import glob
import ipaddress
import logging
import os
import signal
import socket
import tempfile
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ray import serve
from ray.exceptions import RayError
from ray.serve.handle import DeploymentHandle

from zoomqa.cluster import cluster_address, ray_session
from zoomqa.cluster.health import abort, ending_with_ray
from zoomqa.cluster.resources import require_resources
from zoomqa.core.cleanup import removed_afterwards
from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.machine import environment
from zoomqa.data.feedback.store import FeedbackStore
from zoomqa.index.index import Index, open_index
from zoomqa.index.watching import Watcher
from zoomqa.readers import load_reader_of
from zoomqa.selectors import load_selector
from zoomqa.settings.saved import SavedModel
from zoomqa_serve import proxy
from zoomqa_serve.app import API_KEY, NORMAL_PRIORITY, build
from zoomqa_serve.models import first_model
from zoomqa_serve.settings import DEPLOYMENTS, ServiceSettings

logger = logging.getLogger("zoomqa.serve")

_NAME = "zoomqa"
_DRAIN_SECONDS = 60
_RELAY_SECONDS = 3
_QUIET = {"log_level": "WARNING", "enable_access_log": False}


class Folders(NamedTuple):
    """To index, and to watch."""

    places: Sequence[Path] = ()
    exclude: Sequence[str] = ()


def run(
    settings: ServiceSettings, folders: Folders, *, host: str, port: int, address: str | None = None
) -> None:
    # A cluster's Serve may already be listening anywhere, whatever `host` says.
    private = cluster_address(address) is None
    if not (os.environ.get(API_KEY, "").strip() or settings.access or settings.allow_anonymous):
        if not (private and _is_loopback(host)):
            raise ZoomQAError(
                f"to serve beyond loopback, set {API_KEY}, or add --access or --allow-anonymous"
            )
        # Only this machine can ask, unless a proxy brings others under a further name.
        allow_corrections = settings.allow_corrections or not settings.allowed_hosts
        settings = settings.with_changes(allow_anonymous=True, allow_corrections=allow_corrections)
    settings = settings.with_changes(allowed_hosts=[*settings.allowed_hosts, host])
    scratch = Path(tempfile.mkdtemp(prefix="zoomqa-serve-"))
    # This process owns the folder, so it outlives an ingress that dies, and goes however we end.
    with removed_afterwards(scratch.parent, glob.escape(scratch.name)):
        if private and not settings.uploads:
            settings = settings.with_changes(uploads=str(scratch / "uploads"))
        if folders.places and not settings.index:
            if settings.allow_changes or not private:
                raise ZoomQAError("for allow_changes or a cluster, name an --index to keep")
            settings = settings.with_changes(index=str(scratch / "index"), read_only=True)
        application = build(settings.model_dump())
        if private:
            _require_free_port(host, port)
        watcher = _prepare(settings, folders)
        with environment(**NORMAL_PRIORITY, **proxy.ENVIRONMENT), ray_session(address):
            stages = [getattr(settings, name) for name in DEPLOYMENTS]
            require_resources(
                "the service",
                CPU=sum(stage.cpus * stage.min_replicas for stage in stages),
                GPU=sum(stage.gpus * stage.min_replicas for stage in stages),
            )
            with ending_with_ray():
                _serve(application, host, port, watcher, relays=bool(settings.model_file))


def _serve(
    application: serve.Application, host: str, port: int, watcher: Watcher | None, *, relays: bool
) -> None:
    stop = _stop_on_signal()  # First, as requests can come in before `serve.run` returns.
    if watcher:
        threading.Thread(target=_follow, args=(watcher, stop), daemon=True).start()
    logging.getLogger("ray.serve").setLevel(logging.WARNING)
    try:
        serve.start(http_options={"host": host, "port": port}, logging_config=_QUIET)
        ingress = serve.run(application, name=_NAME, logging_config=_QUIET)
    except (RuntimeError, serve.exceptions.RayServeException) as error:
        cause = str(error).strip().splitlines()[-1]
        raise ZoomQAError(f"the service failed to start: {cause}") from error
    if not stop.is_set():
        logger.info("serving at http://%s:%d/", f"[{host}]" if ":" in host else host, port)
    while not stop.wait(1):  # On Windows, a wait with no end takes no signal.
        if relays:
            _relay_messages(ingress)
    last_resort = threading.Timer(3 * _DRAIN_SECONDS, abort, ["Ray did not stop in time"])
    last_resort.daemon = True
    last_resort.start()
    try:
        with suppress(TimeoutError):
            ingress.drain.remote().result(timeout_s=_DRAIN_SECONDS)
        serve.delete(_NAME)
    finally:
        last_resort.cancel()


def _relay_messages(ingress: DeploymentHandle) -> None:
    """A replica's own log doesn't reach the terminal."""
    with suppress(TimeoutError, RayError, serve.exceptions.RayServeException):
        for message in ingress.messages.remote().result(timeout_s=_RELAY_SECONDS):
            logger.info("%s", message)


def _follow(watcher: Watcher, stop: threading.Event) -> None:
    """If watching fails, the server ends: it would answer from files that have gone."""
    try:
        watcher.follow(stop)
    except Exception as error:
        if not stop.is_set():
            abort(f"the folders can't be watched any more ({first_line(error)})")


def _stop_on_signal() -> threading.Event:
    stop = threading.Event()

    def handle(number: int, frame: object) -> None:
        if stop.is_set() and number == signal.SIGINT:
            raise KeyboardInterrupt
        logger.info("finishing the requests in progress; Ctrl-C stops at once")
        stop.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, handle)
    return stop


def _prepare(settings: ServiceSettings, folders: Folders) -> Watcher | None:
    """Does here what could fail in a replica, where the cause would be harder to find."""
    watcher = Watcher(Index(str(settings.index)), *folders) if folders.places else None
    if not watcher:
        open_index(settings.index)
    if settings.feedback:
        FeedbackStore.create(Path(settings.feedback), settings.feedback_days)
    model = SavedModel.load(first_model(settings))
    load_reader_of(model, settings.reader, threads=1)
    load_selector(settings.selector, model, threads=1)
    if watcher:
        logger.info("indexing")
        watcher.refresh()
    return watcher


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _require_free_port(host: str, port: int) -> None:
    if not 0 < port < 1 << 16:
        raise ZoomQAError("--port must be from 1 to 65535")
    try:
        socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        ).close()
    except OSError as error:
        raise ZoomQAError(f"can't listen on {host}, port {port}: {error.strerror}") from error
