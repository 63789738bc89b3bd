"""The service's Prometheus metrics."""

from collections.abc import Callable

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60)


class Metrics:
    def __init__(self, in_progress: Callable[[], float]) -> None:
        self.registry = registry = CollectorRegistry()
        self.responses = Counter(
            "zoomqa_responses",
            "Responses, by route and status.",
            ["route", "status"],
            registry=registry,
        )
        self.stage_seconds = Histogram(
            "zoomqa_stage_seconds",
            "Time in each stage, its queue included.",
            ["stage"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self.retries = Counter(
            "zoomqa_stage_retries",
            "Calls repeated as a replica died.",
            ["stage"],
            registry=registry,
        )
        self.index_missing = Counter(
            "zoomqa_index_missing", "Requests served without the index.", registry=registry
        )
        self.answers = Counter(
            "zoomqa_answers", "Questions, answered or refused.", ["outcome"], registry=registry
        )
        self.model = Info("zoomqa_model", "The name of the model's folder.", registry=registry)
        self.model_failures = Counter(
            "zoomqa_model_failures", "Models that could not be taken up.", registry=registry
        )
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
