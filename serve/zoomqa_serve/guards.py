"""What a request must pass before any work is done for it, and its deadline."""

import asyncio
import hashlib
import hmac
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zoomqa_serve.errors import error_response
from zoomqa_serve.settings import ServiceSettings

_SHARES = {"bulk": 1 / 2, "extraction": 1 / 4}  # Of `max_requests`.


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


class Places:
    """Keeps slow requests from taking every place in the queue.

    Serve's `max_queued_requests` leaves out those that it has offered to a stalled replica.
    """

    def __init__(self, total: int) -> None:
        self._total, self._taken = total, Counter[str]()

    @contextmanager
    def taken(self, deployment: str) -> Iterator[None]:
        if self._taken[deployment] >= max(int(self._total * _SHARES.get(deployment, 1)), 1):
            raise HTTPException(503, "too many large requests are waiting")
        self._taken[deployment] += 1
        try:
            yield
        finally:
            self._taken[deployment] -= 1


class Guard:
    """ASGI middleware: the API key, the body's size, the queue and the deadline.

    Only a GET outside `/v1` passes freely.
    """

    def __init__(
        self, app: ASGIApp, settings: ServiceSettings, key: bytes | None, admission: Admission
    ) -> None:
        self._app, self._settings, self._key, self._admission = app, settings, key, admission

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        if scope["type"] != "http" or (scope["method"] in ("GET", "HEAD") and "v1/" not in route):
            await self._app(scope, receive, send)
            return
        settings = self._settings
        limit = settings.max_upload_bytes if route == "/v1/extract" else settings.max_body_bytes
        if refusal := self._refusal(Headers(scope=scope), limit):
            await error_response(*refusal)(scope, receive, send)
            return
        self._admission.in_progress += 1
        try:
            async with asyncio.timeout(settings.request_timeout_s):
                await self._app(scope, _counting(receive, limit), send)
        except TimeoutError:
            message = f"no answer within the limit of {settings.request_timeout_s:g} seconds"
            await error_response(504, message)(scope, receive, send)
        finally:
            self._admission.in_progress -= 1

    def _refusal(self, headers: Headers, limit: int) -> tuple[int, str] | None:
        scheme, _, key = headers.get("authorization", "").partition(" ")
        offered = key_digest(key.strip() if scheme.lower() == "bearer" else "")
        if self._key and not hmac.compare_digest(offered, self._key):
            return 401, "send the API key in the header `Authorization: Bearer KEY`"
        if int(headers.get("content-length", 0)) > limit:
            return _too_large(limit)
        if self._admission.closed:
            return 503, "the server is shutting down"
        if self._admission.in_progress >= self._settings.max_requests:
            return 503, "the queue is full; try again shortly"
        return None


def _too_large(limit: int) -> tuple[int, str]:
    return 413, f"the body is over the limit of {limit:,} bytes"


def _counting(receive: Receive, limit: int) -> Receive:
    """A chunked body states no length."""
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(*_too_large(limit))
        return message

    return counted
