"""The HTTP routes."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

from zoomqa.core.errors import IndexUnavailableError, ReaderUnavailableError, ZoomQAError
from zoomqa_serve import schemas
from zoomqa_serve.guards import Admission, Guard, error_response
from zoomqa_serve.metrics import CountResponses, Metrics
from zoomqa_serve.service import Service
from zoomqa_serve.settings import ServiceSettings

_PAGE = Path(__file__).with_name("page")
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"
}


def create_api(
    settings: ServiceSettings,
    key: bytes | None,
    service: Service,
    admission: Admission,
    metrics: Metrics,
) -> FastAPI:
    api = FastAPI(title="ZoomQA", version=version("zoomqa"), redoc_url=None)
    routes = _question_routes(service)
    api.include_router(routes)
    api.mount("/page", StaticFiles(directory=_PAGE))
    api.add_middleware(Guard, settings=settings, key=key, admission=admission)
    paths = {route.path for route in routes.routes if isinstance(route, APIRoute)}
    api.add_middleware(CountResponses, metrics=metrics, routes=paths)
    for kind in (Exception, HTTPException, RequestValidationError, ZoomQAError):
        api.add_exception_handler(kind, _explain)

    @api.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse((_PAGE / "index.html").read_bytes(), headers=_PAGE_HEADERS)

    @api.get("/healthz")
    async def health() -> dict[str, bool]:
        """200 once the service can answer. It also says whether it has an index and a key."""
        if admission.closed or not await service.started():
            raise HTTPException(503, "the service is starting or stopping")
        return {"ready": True, "index": bool(settings.index), "api_key": bool(key)}

    @api.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        """Prometheus metrics, with the time in each stage."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return api


def _question_routes(service: Service) -> APIRouter:
    routes = APIRouter(
        prefix="/v1",
        dependencies=[Depends(HTTPBearer(auto_error=False))],  # For the docs. `Guard` checks it.
        responses={status: {"model": schemas.ErrorResponse} for status in (401, 413, 422, 503)},
    )

    @routes.post(
        "/answer", response_model=schemas.AnswerResponse, response_model_exclude_unset=True
    )
    async def answer(request: schemas.AnswerRequest) -> Any:
        """A short answer, with its evidence and the causal relations used."""
        return await service.answer(request)

    @routes.post(
        "/select", response_model=schemas.SelectResponse, response_model_exclude_unset=True
    )
    async def select(request: schemas.SelectRequest) -> Any:
        """The evidence alone, for a reader of your own."""
        return await service.select(request)

    @routes.post(
        "/causes", response_model=schemas.CausesResponse, response_model_exclude_unset=True
    )
    async def causes(request: schemas.CausesRequest) -> Any:
        """The causal relations whose effect matches the question."""
        return await service.causes(request)

    @routes.post("/extract")
    async def extract(
        request: Request, format: Annotated[str, Query(pattern=r"^\w{1,10}$")]
    ) -> dict[str, str]:
        """The text and `layout` of a file. Its bytes are the body, and `format` its suffix."""
        return await service.extract(await request.body(), format)

    return routes


async def _explain(request: Request, error: Exception) -> Response:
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
        case ReaderUnavailableError():
            return error_response(503, "the reader can't be reached")
        case ZoomQAError():
            return error_response(422, str(error))
        case _:
            return error_response(500, "the server failed; its log has the cause")
