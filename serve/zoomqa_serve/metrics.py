"""The service's Prometheus metrics."""

from collections.abc import Callable
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self, in_progress: Callable[[], float]) -> None:
        self.registry = registry = CollectorRegistry()
        counter = partial(Counter, namespace="zoomqa", registry=registry)
        self.responses = counter("responses", "By route and status.", ["route", "status"])
        self.retries = counter("stage_retries", "Calls repeated as a replica died.", ["stage"])
        self.index_missing = counter("index_missing", "Requests served without the index.")
        self.answers = counter("answers", "Questions, answered or refused.", ["outcome"])
        self.model_failures = counter("model_failures", "Models that could not be loaded.")
        self.stage_seconds = Histogram(
            "zoomqa_stage_seconds",
            "Time in each stage, its queue included.",
            ["stage"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self.model = Info("zoomqa_model", "The name of the model's folder.", registry=registry)
        Gauge(
            "zoomqa_requests_in_progress", "Requests running or waiting.", registry=registry
        ).set_function(in_progress)


class CountResponses:
    """ASGI middleware. Only known routes are labels, so that a client can't make new series."""

    def __init__(self, app: ASGIApp, metrics: Metrics, routes: set[str]) -> None:
        self._app, self._metrics, self._routes = app, metrics, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        route = next((route for route in self._routes if path.endswith(route)), "other")

        def count(status: int) -> None:
            self._metrics.responses.labels(route, status).inc()

        async def counted(message: Message) -> None:
            if message["type"] == "http.response.start":
                count(message["status"])
            await send(message)

        try:
            await self._app(scope, receive, counted)
        except Exception:
            count(500)  # That response is sent from further out.
            raise
