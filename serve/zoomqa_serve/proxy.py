"""Giving the errors of Serve's own proxy our shape, for when it has no ingress to ask."""

from starlette.middleware import Middleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zoomqa_serve.errors import error_response

ENVIRONMENT = {"RAY_SERVE_HTTP_PROXY_CALLBACK_IMPORT_PATH": f"{__name__}.middleware"}


def middleware() -> list[Middleware]:
    return [Middleware(_ErrorsAsJSON)]


class _ErrorsAsJSON:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_answered = False

        async def unless_proxys_error(message: Message) -> None:
            nonlocal is_answered
            if message["type"] == "http.response.start":
                is_answered = not _is_proxys_error(message)
            if is_answered or scope["type"] != "http":
                await send(message)

        await self._app(scope, receive, unless_proxys_error)
        if scope["type"] == "http" and not is_answered:  # If the ingress died, it sent nothing.
            response = error_response(503, "the service is starting, restarting or stopping")
            await response(scope, receive, send)


def _is_proxys_error(start: Message) -> bool:
    kind = dict(start.get("headers", [])).get(b"content-type")
    return (start["status"] == 404 or start["status"] >= 500) and kind != b"application/json"
