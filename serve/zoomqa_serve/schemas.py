"""The bodies of requests and responses. A request has no field for a file, a URL or a model."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.json_schema import SkipJsonSchema

from zoomqa.core.answer import Alternative, AnswerSpan, Cause, Evidence
from zoomqa.documents.query import MAX_DEPTH, MAX_QUESTION_CHARACTERS, MAX_TOP
from zoomqa.documents.scope import MAX_CONDITIONS, MAX_VALUES
from zoomqa.documents.structure import Kind

Text = Annotated[str, Field(min_length=1)]
Name = Annotated[str, Field(min_length=1, max_length=1000)]
Value = Annotated[str, Field(max_length=1000)] | bool | int | float | None
Meta = Annotated[
    dict[Name, Value | Annotated[list[Value], Field(max_length=MAX_VALUES)]],
    Field(max_length=4 * MAX_CONDITIONS),
]

# What /docs offers to send. One that it made up from the fields would be refused.
_NOTE = {"id": "note", "text": "A storm flooded the pitch. The match was cancelled."}
_ADDING: dict[str, Any] = {"examples": [{"documents": [_NOTE]}]}
_ASKING: dict[str, Any] = {
    "examples": [{"question": "Why was the match cancelled?", "documents": [_NOTE]}]
}


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, use_attribute_docstrings=True)


class DocumentBody(Strict):
    id: Name | None = None
    """Named in the evidence. By default, the document's number, from 1."""
    text: Text | None = None
    layout: str | None = None
    """As `/v1/extract` gave it with this text, for the evidence to have its pages and headings."""
    handle: Name | None = None
    """As `/v1/extract` gave it, in place of `text` and `layout`."""
    # Ignored, so that the whole reply of `/v1/extract` serves as a document.
    blocks: SkipJsonSchema[Any] = None
    markup: SkipJsonSchema[Any] = None
    pages: SkipJsonSchema[Any] = None
    warnings: SkipJsonSchema[Any] = None

    @model_validator(mode="after")
    def _check_content(self) -> Self:
        if self.text is None and self.handle is None:
            raise ValueError("a document needs its text, or a handle")
        return self


class NewDocument(DocumentBody):
    id: Name
    meta: Meta = {}
    """For questions to filter by."""


class AddRequest(Strict):
    model_config = ConfigDict(json_schema_extra=_ADDING)

    documents: list[NewDocument] = Field(min_length=1)
    replace: bool = False
    """Let them take the ids of documents that came from files."""


class CausesRequest(Strict):
    model_config = ConfigDict(json_schema_extra=_ASKING)

    question: Text
    documents: list[DocumentBody] | None = None
    """Without them, the server's index is searched."""
    within: Annotated[list[Name], Field(max_length=MAX_VALUES)] | None = None
    """Of the index, use only the documents with these ids, or in these folders."""
    meta: Meta | None = None
    """Of the index, use only the documents with this meta. A list allows any of its values."""


class SelectRequest(CausesRequest):
    sentences: int | None = Field(default=None, ge=1, le=100)
    """How many to pick. By default the model decides."""


class TurnBody(Strict):
    question: Annotated[str, Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS)]
    """As it was `understood`, if it was a follow-up itself."""
    answer: Annotated[str, Field(max_length=MAX_QUESTION_CHARACTERS)] | None = None


class AnswerRequest(SelectRequest):
    earlier: list[TurnBody] = Field(default=[], max_length=100)
    """The conversation so far, oldest first, from which a follow-up is understood."""
    top: int = Field(default=1, ge=1, le=MAX_TOP)
    """The most answers to give: the best one, and the rest as `alternatives`."""
    depth: int = Field(default=1, ge=1, le=MAX_DEPTH)
    """How many links to follow a why-question back along its `chain` of causes."""


class CausesResponse(BaseModel):
    """Offsets count Unicode code points, so that `document[start:end] == text` in Python."""

    model_config = ConfigDict(use_attribute_docstrings=True)  # For the dataclasses within it.

    question: str
    causes: list[Cause]
    warnings: list[str] = Field(default=[], description="Present only if there are any.")


class SelectResponse(CausesResponse):
    evidence: list[Evidence]


class CorrectedBody(BaseModel):
    question: str = Field(description="The one whose answer was corrected.")
    time: str = Field(description="When an owner accepted it.")


class AnswerResponse(SelectResponse):
    id: str | None = Field(default=None, description="For feedback. Present only if recorded.")
    correction: CorrectedBody | None = Field(
        default=None, description="Present only if the answer is an owner's, and not the reader's."
    )
    answer: str | None
    confidence: float
    alternatives: list[Alternative]
    span: AnswerSpan | None
    chain: list[Cause]
    withheld: str | None = Field(description="The reader's guess, where `answer` is null.")
    disagreement: list[Alternative] = Field(
        description="What each of two documents says, where neither is plainly newer."
    )
    set_aside: list[str] = Field(description="Other versions of the evidence, which were not read.")
    understood: str | None = Field(description="A follow-up, as the whole question answered.")
    explanation: str | None = Field(
        description="What was calculated or listed; or why it is not served, and what can be asked."
    )


class BlockBody(BaseModel):
    kind: Kind
    start: int
    end: int
    headings: list[str] = Field(description="Those above it, from the top down.")
    cells: list[str]
    columns: list[str] = Field(description="A name for each cell, if the table has a header.")


class MarkupBody(BaseModel):
    """A stretch of the text that a person reads as `shown`."""

    start: int
    end: int
    shown: str


class PageBody(BaseModel):
    page: int
    start: int


class _View(BaseModel):
    text: str
    blocks: list[BlockBody]
    markup: list[MarkupBody]
    pages: list[PageBody]


class ExtractResponse(_View):
    handle: str = Field(description="Stands for this document in later requests.")
    layout: str = Field(description="Opaque. With `text`, it serves in place of the handle.")
    warnings: list[str]


class ContextResponse(_View):
    """`text` runs from `start` to `end`. Every offset is the whole document's."""

    document_id: str
    start: int
    end: int
    more_before: bool
    more_after: bool


class WordBody(BaseModel):
    text: str
    box: list[float] = Field(description="Left, top, right and bottom, as shares of the image.")


class PrintedPageResponse(BaseModel):
    pages: int = Field(description="How many the file has.")
    image: str = Field(description="A `data:` URL.")
    words: list[WordBody] = Field(description="A scan has none.")


class DocumentsResponse(BaseModel):
    total: int
    ids: list[str]


class ChangesResponse(BaseModel):
    added: int
    replaced: int
    unchanged: int
    removed: int


class HealthResponse(BaseModel):
    ready: bool
    index: bool
    api_key: bool
    feedback_days: float | None = Field(
        description="How long questions are recorded for, if at all."
    )
    max_upload_bytes: int


class ErrorDetail(BaseModel):
    status: int
    message: str


class ErrorResponse(BaseModel):
    error: ErrorDetail
