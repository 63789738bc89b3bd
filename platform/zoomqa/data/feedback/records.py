"""What a folder of feedback holds. A `place` is a document's real path, or else its id."""

from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict

Verdict = Literal["right", "wrong"]


class _Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Stored(_Frozen):
    """A record, its mark and the correction that is made from them share one id."""

    folder: ClassVar[str]

    id: str
    time: float  # In seconds since 1970.


class Cited(_Frozen):
    """Evidence, as it was when the question was asked."""

    document_id: str
    start: int
    end: int
    text: str
    location: str
    supports: bool


class Source(_Frozen):
    """A passage, which is known by what it says, and so can be found again after an edit."""

    document_id: str
    origin: str  # Its file's real path. Empty if a program made it.
    start: int  # Only to choose among equal passages.
    digests: tuple[str, ...]  # One for each of its regions.
    rows: str = ""  # For a calculation, a digest of every row in the document.

    @property
    def place(self) -> str:
        return self.origin or self.document_id


class Record(Stored):
    folder = "questions"

    asker: str  # A digest of the person's name and the record's id.
    question: str
    answer: str | None
    evidence: tuple[Cited, ...]
    places: tuple[str, ...]  # Of the evidence. An unknown one is empty.
    searched: tuple[str, ...] = ()  # For a refusal, the asker's folders. An empty one is all.
    explanation: str | None = None  # What a plan did, or why it declined.


class Mark(Stored):
    folder = "marks"

    verdict: Verdict
    answer: str | None = None  # The right one.
    source: Source | None = None


class Correction(Stored):
    folder = "corrections"

    question: str
    answer: str
    source: Source
