"""The web application: the routes, the page, and what operators look at."""

import asyncio
import json
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from fastapi import FastAPI, HTTPException, Response
from fastapi.responses import HTMLResponse
from fastapi.routing import APIRoute
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from zoomqa.documents.editions.edition import NOT_IN_FORCE
from zoomqa.reviews.grid import DOUBTFUL_BELOW, MAX_QUESTIONS
from zoomqa_serve.access import Access
from zoomqa_serve.errors import EXPLAINED, explain
from zoomqa_serve.guards import Guard
from zoomqa_serve.metrics import CountResponses
from zoomqa_serve.review import MAX_CELLS
from zoomqa_serve.routes import create_routes
from zoomqa_serve.schemas import HealthResponse
from zoomqa_serve.service import Service
from zoomqa_serve.settings import ServiceSettings

_PAGE = Path(__file__).with_name("page")
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"
}
# The page imports these from `constants.js`, which is no file, so that it agrees with the library.
_PAGE_CONSTANTS = {
    "DOUBTFUL_BELOW": DOUBTFUL_BELOW,
    "MAX_CELLS": MAX_CELLS,
    "MAX_QUESTIONS": MAX_QUESTIONS,
    "NOT_IN_FORCE": NOT_IN_FORCE,
}


def create_api(settings: ServiceSettings, key: str | None, service: Service) -> FastAPI:
    @asynccontextmanager
    async def lifespan(api: FastAPI) -> AsyncIterator[None]:
        tasks = [asyncio.create_task(service.models.follow())] if settings.model_file else []
        if service.recorder:
            tasks.append(asyncio.create_task(service.recorder.sweep()))
        yield
        for task in tasks:
            task.cancel()

    api = FastAPIOffline(
        lifespan=lifespan,
        title="ZoomQA",
        version=version("zoomqa"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},  # Or it shows a badge from the internet.
    )
    access, routes = Access(settings, key), create_routes(service, settings)
    api.include_router(routes)
    mimetypes.add_type("text/javascript", ".js")  # A browser runs a module under no other type.
    api.add_api_route("/page/constants.js", _constants, include_in_schema=False)
    api.mount("/page", StaticFiles(directory=_PAGE))
    api.add_middleware(Guard, settings=settings, access=access, admission=service.admission)
    paths = {route.path for route in routes.routes if isinstance(route, APIRoute)}
    api.add_middleware(CountResponses, metrics=service.metrics, routes=paths)
    for kind in EXPLAINED:
        api.add_exception_handler(kind, explain)

    @api.get("/", include_in_schema=False)
    async def page() -> HTMLResponse:
        return HTMLResponse((_PAGE / "index.html").read_bytes(), headers=_PAGE_HEADERS)

    if service.recorder:

        @api.get("/feedback", include_in_schema=False)
        async def owners_page() -> HTMLResponse:
            return HTMLResponse((_PAGE / "owner/index.html").read_bytes(), headers=_PAGE_HEADERS)

    @api.get("/healthz")
    async def health() -> HealthResponse:
        """200 once the service can answer. It also says what a client needs to know first."""
        if service.admission.closed or not await service.started():
            raise HTTPException(503, "the service is starting or stopping")
        return HealthResponse(
            ready=True,
            index=bool(settings.index),
            api_key=access.asks_for_key(),
            feedback_days=settings.feedback_days if service.recorder else None,
            max_upload_bytes=settings.max_upload_bytes,
        )

    @api.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        """Prometheus metrics, with the time in each stage."""
        return Response(generate_latest(service.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return api


async def _constants() -> Response:
    lines = (f"export const {k} = {json.dumps(v)};\n" for k, v in _PAGE_CONSTANTS.items())
    return Response("".join(lines), media_type="text/javascript")
