"""The one shape of all errors."""

from collections.abc import Mapping
from http import HTTPStatus

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from zoomqa.core.errors import (
    BusyError,
    IndexUnavailableError,
    ReaderUnavailableError,
    UnknownDocumentError,
    ZoomQAError,
)

EXPLAINED = (Exception, HTTPException, RequestValidationError, ZoomQAError)

_ADVICE: dict[int, dict[str, str]] = {
    HTTPStatus.UNAUTHORIZED: {"WWW-Authenticate": "Bearer"},
    HTTPStatus.SERVICE_UNAVAILABLE: {"Retry-After": "2"},
}


class ForbiddenError(ZoomQAError):
    """The caller may not make that change."""


def error_response(
    status: int, message: str, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    message = message.encode(errors="replace").decode()  # It may quote a field's name.
    body = {"error": {"status": status, "message": message}}
    return JSONResponse(body, status, {**_ADVICE.get(status, {}), **(headers or {})})


async def explain(request: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            return error_response(error.status_code, error.detail, error.headers)
        case RequestValidationError():
            fault = error.errors()[0]
            if isinstance(fault.get("input"), bytes):
                return error_response(422, "send JSON, with `Content-Type: application/json`")
            return error_response(422, f"{'.'.join(map(str, fault['loc']))[:200]}: {fault['msg']}")
        case IndexUnavailableError():  # Where the index is, and why it failed, is for the log.
            return error_response(503, "the index can't be reached")
        case BusyError():
            return error_response(503, "the index is being changed")
        case ForbiddenError():
            return error_response(403, str(error))
        case ReaderUnavailableError():
            return error_response(503, "the reader can't be reached")
        case UnknownDocumentError():
            return error_response(404, str(error))
        case ZoomQAError():
            return error_response(422, str(error))
        case _:
            return error_response(500, "the server failed; its log has the cause")
