"""The routes under `/v1`."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.security import HTTPBearer

from zoomqa.documents.showing.view import AROUND_CHARACTERS, Stretch
from zoomqa_serve import schemas
from zoomqa_serve.access import NOTHING
from zoomqa_serve.collection import Collection
from zoomqa_serve.extraction import Upload
from zoomqa_serve.feedback.routes import add_feedback
from zoomqa_serve.guards import CurrentCaller
from zoomqa_serve.printing import Pdf
from zoomqa_serve.review import add_review
from zoomqa_serve.service import Service
from zoomqa_serve.settings import ServiceSettings

_ERRORS = (401, 403, 404, 408, 413, 422, 503, 504)
_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_TAKES_A_FILE = {"requestBody": {"content": _FILE, "required": True}}


def create_routes(service: Service, settings: ServiceSettings) -> APIRouter:
    async def few_documents(request: Request) -> None:
        """Counts them before validation, which would take seconds for a body full of tiny ones."""
        with suppress(ValueError, LookupError, TypeError):  # Validation names these faults.
            documents = (await request.json())["documents"]
            if isinstance(documents, list) and len(documents) > settings.max_documents:
                raise HTTPException(413, f"over the limit of {settings.max_documents:,} documents")

    async def may_change(caller: CurrentCaller) -> None:
        if caller.changeable == NOTHING:
            raise HTTPException(403, "this service doesn't allow you changes to its index")

    routes = APIRouter(
        prefix="/v1",
        # `HTTPBearer` only gives /docs its box for a key. It is `Guard` that checks the key.
        dependencies=[Depends(HTTPBearer(auto_error=False)), Depends(service.models.pin)],
        responses={status: {"model": schemas.ErrorResponse} for status in _ERRORS},
    )
    _add_questions(routes, service, [Depends(few_documents)])
    _add_reading(routes, service)
    add_review(routes)
    _add_pages(routes, service)
    _add_changes(routes, service, Depends(may_change), Depends(few_documents))
    if service.recorder:
        add_feedback(routes, service.recorder)
    return routes


def _add_questions(routes: APIRouter, service: Service, checks: list[Any]) -> None:
    options: dict[str, Any] = {"dependencies": checks, "response_model_exclude_unset": True}

    @routes.post("/answer", response_model=schemas.AnswerResponse, **options)
    async def answer(caller: CurrentCaller, request: schemas.AnswerRequest) -> Any:
        """A short answer, with its evidence and the causal relations used."""
        return await service.answer(caller, request)

    @routes.post("/select", response_model=schemas.SelectResponse, **options)
    async def select(caller: CurrentCaller, request: schemas.SelectRequest) -> Any:
        """The evidence alone, for a reader of your own."""
        return await service.select(caller, request)

    @routes.post("/causes", response_model=schemas.CausesResponse, **options)
    async def causes(caller: CurrentCaller, request: schemas.CausesRequest) -> Any:
        """The causal relations whose effect matches the question."""
        return await service.causes(caller, request)


def _add_reading(routes: APIRouter, service: Service) -> None:
    @routes.post("/extract", response_model=schemas.ExtractResponse, openapi_extra=_TAKES_A_FILE)
    async def extract(
        caller: CurrentCaller,
        request: Request,
        format: Annotated[str, Query(pattern=r"^\w{1,10}$")] = "txt",
    ) -> Response:
        """A file's text and structure. Its bytes are the body, and `format` is its suffix."""
        response = await service.extract(caller, Upload(await request.body(), format))
        return Response(response, media_type="application/json")

    @routes.get("/documents", response_model=schemas.DocumentsResponse)
    async def documents(
        caller: CurrentCaller,
        contains: str = "",
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    ) -> Any:
        """The ids of the index's documents, in order; or those whose id `contains` some text."""
        return await service.on_collection(Collection.listing, caller, contains, offset, limit)

    @routes.get("/context", response_model=schemas.ContextResponse)
    async def context(
        caller: CurrentCaller,
        document_id: str = "1",
        handle: str | None = None,
        start: int = 0,
        end: int | None = None,
        characters: int = AROUND_CHARACTERS,
    ) -> Any:
        """The text around a piece of evidence, from the index or from an upload."""
        stretch = Stretch(start, start if end is None else end, characters)
        return await service.context(caller, document_id, handle, stretch)


def _add_pages(routes: APIRouter, service: Service) -> None:
    async def printed(pdf: Pdf, number: int) -> Response:
        return Response(await service.print_page(pdf, number), media_type="application/json")

    @routes.post("/page", response_model=schemas.PrintedPageResponse, openapi_extra=_TAKES_A_FILE)
    async def sent_page(request: Request, number: Annotated[int, Query(ge=1)] = 1) -> Response:
        """A page as it is printed, with where its words are. A PDF's bytes are the body."""
        return await printed(Pdf(await request.body()), number)

    @routes.get("/page", response_model=schemas.PrintedPageResponse)
    async def indexed_page(
        caller: CurrentCaller, document_id: str, number: Annotated[int, Query(ge=1)] = 1
    ) -> Response:
        """The same for a PDF of the index, while its file has the text that was indexed."""
        pdf = await service.on_collection(Collection.pdf, caller, document_id)
        return await printed(pdf, number)


def _add_changes(routes: APIRouter, service: Service, allowed: Any, few: Any) -> None:
    @routes.post("/documents", response_model=schemas.ChangesResponse, dependencies=[allowed, few])
    async def add(caller: CurrentCaller, request: schemas.AddRequest) -> Any:
        """Adds documents to the index. Each replaces any that was added with its id."""
        return await service.add(caller, request)

    @routes.delete("/documents", response_model=schemas.ChangesResponse, dependencies=[allowed])
    async def remove(caller: CurrentCaller, id: str) -> Any:
        """Removes a document from the index."""
        return await service.on_collection(Collection.remove, caller, id)
