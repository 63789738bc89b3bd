"""What a request must pass before any work is done for it, and its deadline."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Annotated

from fastapi import Depends, HTTPException
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zoomqa_serve.access import Access, Caller
from zoomqa_serve.errors import error_response
from zoomqa_serve.origins import refuse_unknown_hosts
from zoomqa_serve.settings import ServiceSettings

_CALLER = "zoomqa.caller"  # Its key in a request's ASGI scope.

_FILE_ROUTES = ("/v1/extract", "/v1/page")
_LARGE_BODY, _SMALL_BODY = "large body", "small body"
_SMALL_BYTES = 64 << 10
_SLOWEST_BYTES = 16 << 10  # A body must arrive at this many bytes a second, or faster.
# How many requests of each kind may be held at once, as multiples of `max_requests`. A body that
# is still arriving counts only here, as it has no place in the queue yet.
QUOTAS = {"bulk": 1 / 2, "extraction": 1 / 4, _LARGE_BODY: 1 / 2, _SMALL_BODY: 8}


async def _caller(request: Request) -> Caller:
    return request.scope[_CALLER]


CurrentCaller = Annotated[Caller, Depends(_caller)]


class Admission:
    """Counts the requests that have been let in and not yet answered."""

    def __init__(self) -> None:
        self.in_progress = 0
        self.closed = False

    async def drain(self) -> None:
        self.closed = True
        while self.in_progress:
            await asyncio.sleep(0.05)


class Quotas:
    """Keeps slow requests from taking every place in the queue.

    Serve's `max_queued_requests` leaves out those that it has offered to a stalled replica.
    """

    def __init__(self, total: int) -> None:
        self._total, self._taken = total, Counter[str]()

    @contextmanager
    def taken(self, kind: str) -> Iterator[None]:
        if self._taken[kind] >= max(int(self._total * QUOTAS.get(kind, 1)), 1):
            raise HTTPException(503, "too many large or slow requests are waiting")
        self._taken[kind] += 1
        try:
            yield
        finally:
            self._taken[kind] -= 1


class Guard:
    """ASGI middleware that identifies the caller, reads the body, and admits and times the request.

    Only a GET outside `/v1` needs no key.
    """

    def __init__(
        self, app: ASGIApp, settings: ServiceSettings, access: Access, admission: Admission
    ) -> None:
        self._app, self._settings, self._access, self._admission = app, settings, access, admission
        self._quotas = Quotas(settings.max_requests)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        try:
            with suppress(ClientDisconnect):
                await self._guarded(scope, receive, send)
        except HTTPException as refusal:
            await error_response(refusal.status_code, refusal.detail)(scope, receive, send)

    async def _guarded(self, scope: Scope, receive: Receive, send: Send) -> None:
        settings, headers = self._settings, Headers(scope=scope)
        route = scope["path"].removeprefix(scope.get("root_path", ""))
        if self._access.is_open:
            refuse_unknown_hosts(headers, settings.allowed_hosts)
        if scope["method"] in ("GET", "HEAD") and "v1/" not in route:
            await self._app(scope, receive, send)
            return
        scope[_CALLER] = self._access.caller(headers)
        limit = settings.max_upload_bytes if route in _FILE_ROUTES else settings.max_body_bytes
        body = await self._body(Request(scope, receive), limit)
        self._require_room()
        self._admission.in_progress += 1
        try:
            async with asyncio.timeout(settings.request_timeout_s):
                await self._app(scope, _replaying(body, receive), send)
        except TimeoutError:
            message = f"no answer within the limit of {settings.request_timeout_s:g} seconds"
            raise HTTPException(504, message) from None
        finally:
            self._admission.in_progress -= 1

    def _require_room(self) -> None:
        if self._admission.closed:
            raise HTTPException(503, "the server is shutting down")
        if self._admission.in_progress >= self._settings.max_requests:
            raise HTTPException(503, "the queue is full; try again shortly")

    async def _body(self, request: Request, limit: int) -> bytes:
        stated = int(request.headers.get("content-length", 0))
        if stated > limit:
            raise _too_large(limit)
        self._require_room()
        is_small = stated <= _SMALL_BYTES and "transfer-encoding" not in request.headers
        body, patience = bytearray(), self._settings.body_timeout_s
        now = asyncio.get_running_loop().time
        began = now()
        with self._quotas.taken(_SMALL_BODY if is_small else _LARGE_BODY):
            try:
                async with asyncio.timeout(patience) as deadline:
                    async for chunk in request.stream():
                        body += chunk
                        if len(body) > limit:  # A chunked body states no length.
                            raise _too_large(limit)
                        deadline.reschedule(
                            patience + min(now(), began + len(body) / _SLOWEST_BYTES)
                        )
            except TimeoutError:
                raise HTTPException(408, "the body has stopped arriving, or is too slow") from None
        return bytes(body)


def _too_large(limit: int) -> HTTPException:
    return HTTPException(413, f"the body is over the limit of {limit:,} bytes")


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread = [body]

    async def replay() -> Message:
        return {"type": "http.request", "body": unread.pop()} if unread else await receive()

    return replay
