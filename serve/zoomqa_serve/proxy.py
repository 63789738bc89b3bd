"""Giving the errors of Serve's own proxy our shape, for when it has no ingress to ask."""

from starlette.datastructures import Headers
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
        replaced = False

        async def shaped(message: Message) -> None:
            nonlocal replaced
            if message["type"] == "http.response.start" and _is_proxys_error(message):
                replaced = True
                response = error_response(503, "the service is starting, restarting or stopping")
                await response(scope, receive, send)
            elif not replaced:
                await send(message)

        await self._app(scope, receive, shaped)


def _is_proxys_error(start: Message) -> bool:
    kind = Headers(raw=start.get("headers", [])).get("content-type", "")
    return (start["status"] == 404 or start["status"] >= 500) and kind != "application/json"
