"""What a request must pass before any work is done for it, and the one shape of all errors."""

import asyncio
import hashlib
import hmac
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zoomqa_serve.settings import ServiceSettings

_ADVICE: dict[int, dict[str, str]] = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": "2"},
}


def error_response(
    status: int, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    message = message.encode(errors="replace").decode()  # It may quote a field's name.
    body = {"error": {"status": status, "message": message}}
    return JSONResponse(body, status, {**_ADVICE.get(status, {}), **(headers or {})})


def key_digest(key: str) -> bytes:
    """The key itself stays out of Ray's stored configuration."""
    return hashlib.sha256(key.encode()).digest()


class Admission:
    """Counts the requests that have been let in and not yet answered."""

    def __init__(self) -> None:
        self.in_progress = 0
        self.closed = False

    async def drain(self) -> None:
        self.closed = True
        while self.in_progress:
            await asyncio.sleep(0.05)


class Guard:
    """ASGI middleware for every request but a GET: the API key, the body's size and the queue."""

    def __init__(
        self, app: ASGIApp, settings: ServiceSettings, key: bytes | None, admission: Admission
    ) -> None:
        self._app, self._settings, self._key, self._admission = app, settings, key, admission
        self._too_large = f"the body is over the limit of {settings.max_body_bytes:,} bytes"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["method"] in ("GET", "HEAD"):
            await self._app(scope, receive, send)
        elif refusal := self._refusal(Headers(scope=scope)):
            await error_response(*refusal)(scope, receive, send)
        else:
            self._admission.in_progress += 1
            try:
                await self._app(scope, self._counting(receive), send)
            finally:
                self._admission.in_progress -= 1

    def _refusal(self, headers: Headers) -> tuple[int, str] | None:
        scheme, _, key = headers.get("authorization", "").partition(" ")
        offered = key_digest(key.strip() if scheme.lower() == "bearer" else "")
        if self._key and not hmac.compare_digest(offered, self._key):
            return 401, "send the API key in the header `Authorization: Bearer KEY`"
        if int(headers.get("content-length", 0)) > self._settings.max_body_bytes:
            return 413, self._too_large
        if self._admission.closed:
            return 503, "the server is shutting down"
        if self._admission.in_progress >= self._settings.max_requests:
            return 503, "the queue is full; try again shortly"
        return None

    def _counting(self, receive: Receive) -> Receive:
        """A chunked body states no length."""
        received = 0

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._settings.max_body_bytes:
                raise HTTPException(413, self._too_large)
            return message

        return counted
