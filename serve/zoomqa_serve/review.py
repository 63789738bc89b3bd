"""The route that makes a review's sheet of answers that a client has gathered."""

import asyncio
from typing import Literal, Self

from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, ConfigDict, Field, model_validator

from zoomqa.core.cancellation import cancelled_on_exit
from zoomqa.reviews.grid import MAX_QUESTIONS, Cell, Row
from zoomqa.reviews.sheet import WRITERS

MAX_CELLS = 10_000  # Documents times questions.

_MEDIA_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "csv": "text/csv",
}


class _Part(BaseModel):
    """A list stops at its first fault, as listing a million would hold up other requests."""

    model_config = ConfigDict(strict=True, use_attribute_docstrings=True)


class SheetEvidence(_Part):
    document_id: str
    text: str
    location: str
    supports: bool
    headings: list[str] = Field(default=[], fail_fast=True)


class SheetAnswer(_Part):
    """As `/v1/answer` gave it. Other fields, and evidence without `supports`, may be left out."""

    answer: str | None
    confidence: float = Field(ge=0, le=1)
    evidence: list[SheetEvidence] = Field(fail_fast=True)
    withheld: str | None = None
    explanation: str | None = None


class SheetRow(_Part):
    document: str
    error: str | None = None
    """Why the document could not be read."""
    warnings: list[str] = Field(default=[], fail_fast=True)
    """As `/v1/extract` gave them."""
    answers: list[SheetAnswer | None] = Field(default=[], max_length=MAX_QUESTIONS, fail_fast=True)
    """In the order of the questions. One that has not been asked is null."""


class SheetRequest(_Part):
    questions: list[str] = Field(min_length=1, max_length=MAX_QUESTIONS, fail_fast=True)
    rows: list[SheetRow] = Field(max_length=MAX_CELLS, fail_fast=True)

    @model_validator(mode="after")
    def _check_widths(self) -> Self:
        if any(len(row.answers) not in (0, len(self.questions)) for row in self.rows):
            raise ValueError("a row needs an answer or null for each question, or no answers")
        return self


def add_review(routes: APIRouter) -> None:
    writing = asyncio.Lock()  # One at a time, as each thread competes with us for the GIL.

    @routes.post(
        "/review/sheet",
        response_class=Response,
        responses={200: {"content": {media_type: {} for media_type in _MEDIA_TYPES.values()}}},
    )
    async def sheet(request: SheetRequest, format: Literal["xlsx", "csv"] = "xlsx") -> Response:
        """The file that `zoomqa review` writes, of up to 200 questions and 10,000 answers."""
        if len(request.rows) * len(request.questions) > MAX_CELLS:
            raise HTTPException(413, f"over the limit of {MAX_CELLS:,} documents times questions")
        async with writing:
            with cancelled_on_exit():
                rows = map(_row, request.rows)
                content = await asyncio.to_thread(WRITERS[format], request.questions, rows)
        headers = {"Content-Disposition": f'attachment; filename="review.{format}"'}
        return Response(content, media_type=_MEDIA_TYPES[format], headers=headers)


def _row(row: SheetRow) -> Row:
    cells = [Cell.of(answer.model_dump()) if answer else None for answer in row.answers]
    return Row(row.document, cells, row.error, row.warnings)
