"""The bodies of requests and responses. A request has no field for a file, a URL or a model."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from zoomqa.documents.query import MAX_DEPTH, MAX_TOP

Text = Annotated[str, Field(min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class DocumentBody(_Strict):
    id: Annotated[str, Field(min_length=1, max_length=1000)] | None = None
    """Named in the evidence. By default, the document's number, from 1."""
    text: Text
    layout: str | None = None
    """As `/v1/extract` gave it with this text, for the evidence to have its pages and headings."""


class CausesRequest(_Strict):
    question: Text
    documents: list[DocumentBody] | None = None
    """Without them, the server's index is searched."""


class SelectRequest(CausesRequest):
    sentences: int | None = Field(default=None, ge=1, le=100)
    """How many to pick. By default the model decides."""


class AnswerRequest(SelectRequest):
    top: int = Field(default=1, ge=1, le=MAX_TOP)
    """The most answers to give: the best one, and the rest as `alternatives`."""
    depth: int = Field(default=1, ge=1, le=MAX_DEPTH)
    """How many links to follow a why-question back along its `chain` of causes."""


class EvidenceBody(BaseModel):
    """`start` and `end` count Unicode code points: `document[start:end] == text` in Python."""

    document_id: str
    start: int
    end: int
    text: str
    score: float
    location: str
    page: int | None
    line: int | None
    headings: list[str]
    supports: bool = Field(description="Whether the answer rests on it, or it was merely read.")


class SpanBody(BaseModel):
    document_id: str
    start: int
    end: int
    text: str


class CauseBody(BaseModel):
    cause: str
    effect: str
    score: float
    document_id: str = Field(description="Or the name of a file of pairs, which has no offsets.")
    start: int | None
    end: int | None
    text: str = Field(description="The sentences that state it.")
    location: str
    elsewhere: bool = Field(description="In an answer: it is from no document of the evidence.")


class AlternativeBody(BaseModel):
    answer: str
    confidence: float
    evidence: list[EvidenceBody]
    span: SpanBody | None


class CausesResponse(BaseModel):
    question: str
    causes: list[CauseBody]
    warnings: list[str] = Field(default=[], description="Present only if there are any.")


class SelectResponse(CausesResponse):
    evidence: list[EvidenceBody]


class AnswerResponse(SelectResponse):
    answer: str | None
    confidence: float
    alternatives: list[AlternativeBody]
    span: SpanBody | None
    chain: list[CauseBody]
    withheld: str | None = Field(description="The reader's guess, where `answer` is null.")


class ErrorDetail(BaseModel):
    status: int
    message: str


class ErrorResponse(BaseModel):
    error: ErrorDetail
