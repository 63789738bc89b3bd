"""`zoomqa serve`: the service in the foreground, until a signal ends it."""

import ipaddress
import logging
import os
import signal
import socket
import threading
from contextlib import suppress
from tempfile import TemporaryDirectory

from ray import serve

from zoomqa.cluster import cluster_address, ray_session
from zoomqa.cluster.shares import require_resources
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.machine import environment
from zoomqa.index.index import open_index
from zoomqa.readers import load_reader
from zoomqa.selectors import load_selector
from zoomqa.settings.saved import SavedModel
from zoomqa_serve import proxy
from zoomqa_serve.app import API_KEY, NORMAL_PRIORITY, build
from zoomqa_serve.settings import DEPLOYMENTS, ServiceSettings

logger = logging.getLogger("zoomqa.serve")

_NAME = "zoomqa"
_DRAIN_SECONDS = 60
_QUIET = {"log_level": "WARNING", "enable_access_log": False}


def run(settings: ServiceSettings, *, host: str, port: int, address: str | None = None) -> None:
    # A cluster's Serve may already be listening anywhere, whatever `host` says.
    private = cluster_address(address) is None
    if not (os.environ.get(API_KEY, "").strip() or settings.allow_anonymous):
        if not (private and _is_loopback(host)):
            raise ZoomQAError(f"to serve beyond loopback, set {API_KEY} or add --allow-anonymous")
        settings = settings.but(allow_anonymous=True)
    with TemporaryDirectory(prefix="zoomqa-uploads-") as uploads:
        # Ours, so that it outlives an ingress that dies, and goes when we do.
        if private and not settings.uploads:
            settings = settings.but(uploads=uploads)
        application = build(settings.model_dump())
        if private:
            _require_free_port(host, port)
        _prepare(settings)
        with environment(**NORMAL_PRIORITY, **proxy.ENVIRONMENT), ray_session(address):
            stages = [getattr(settings, name) for name in DEPLOYMENTS]
            require_resources(
                "the service",
                CPU=sum(stage.cpus * stage.min_replicas for stage in stages),
                GPU=sum(stage.gpus * stage.min_replicas for stage in stages),
            )
            _serve(application, host, port)


def _serve(application: serve.Application, host: str, port: int) -> None:
    stop = _stop_on_signal()  # First, as requests can come in before `serve.run` returns.
    logging.getLogger("ray.serve").setLevel(logging.WARNING)
    try:
        serve.start(http_options={"host": host, "port": port}, logging_config=_QUIET)
        ingress = serve.run(application, name=_NAME, logging_config=_QUIET)
    except (RuntimeError, serve.exceptions.RayServeException) as error:
        cause = str(error).strip().splitlines()[-1]
        raise ZoomQAError(f"the service failed to start: {cause}") from error
    if not stop.is_set():
        logger.info("serving at http://%s:%d/", f"[{host}]" if ":" in host else host, port)
    stop.wait()
    with suppress(TimeoutError):
        ingress.drain.remote().result(timeout_s=_DRAIN_SECONDS)
    serve.delete(_NAME)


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


def _prepare(settings: ServiceSettings) -> None:
    """Does here what could fail in a replica, where the cause would be harder to find."""
    open_index(settings.index)
    model = SavedModel.load(settings.model)
    load_reader(settings.reader or model.reader, threads=1)
    load_selector(settings.selector, model, threads=1)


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
