"""The bodies of the routes for feedback and corrections."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StringConstraints, model_validator

from zoomqa.data.feedback.records import Cited, Verdict
from zoomqa_serve.schemas import Name, Strict

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
ListName = Literal["asked", "refused", "wrong", "right"]


class PassageBody(Strict):
    """It is widened to whole sentences, items or rows."""

    document_id: Name
    start: int = Field(ge=0)
    end: int = Field(ge=1)
    text: str | None = None
    """If it is given, the document must still have it there."""


class MarkRequest(Strict):
    id: Name
    """The answer's."""
    verdict: Verdict
    answer: Words | None = None
    """The right one."""
    evidence: PassageBody | None = None
    """Where the right answer stands."""

    @model_validator(mode="after")
    def _check_verdict(self) -> Self:
        if self.verdict == "right" and (self.answer or self.evidence):
            raise ValueError("another answer or other evidence goes with the verdict `wrong`")
        return self


class CorrectionRequest(Strict):
    question: Words
    answer: Words
    evidence: PassageBody
    id: Name | None = None
    """Of the record that it settles, if there is one."""


class MarkBody(BaseModel):
    verdict: Verdict
    answer: str | None
    evidence: Cited | None = Field(description="Null too if that passage has changed since.")


class RecordBody(BaseModel):
    ids: list[str] = Field(description="One for each time that it was asked, the newest first.")
    time: str = Field(description="This and the rest are of the newest.")
    question: str
    answer: str | None
    explanation: str | None = Field(description="What was worked out, or why it was declined.")
    evidence: list[Cited]
    mark: MarkBody | None


class RecordsResponse(BaseModel):
    total: int
    records: list[RecordBody]


class CorrectionBody(BaseModel):
    id: str
    time: str
    question: str
    answer: str
    document_id: str
    evidence: Cited | None = Field(description="Null while the correction has lapsed.")


class CorrectionsResponse(BaseModel):
    total: int
    corrections: list[CorrectionBody]


class DeletedResponse(BaseModel):
    deleted: int
