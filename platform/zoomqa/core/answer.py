"""The answer object: the same in Python, in `--json` and in a line of `predict`."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Evidence:
    """A region of a document: `document.text[start:end] == text`."""

    document_id: str
    start: int
    end: int
    text: str
    score: float
    location: str = field(default="", compare=False)
    """For people to read: `file:12`, or `file, page 3`."""
    page: int | None = field(default=None, compare=False)
    line: int | None = field(default=None, compare=False)
    headings: tuple[str, ...] = field(default=(), compare=False)  # From the top down.
    supports: bool = field(default=False, compare=False)
    """Whether the answer rests on it, or it was merely read."""
    title: str = field(default="", compare=False)
    """This and the next three are what its document says of itself."""
    date: str | None = field(default=None, compare=False)
    """`2025-03-01`, `2025-03` or `2025`."""
    version: str | None = field(default=None, compare=False)
    status: str | None = field(default=None, compare=False)
    """`current`, `superseded`, `archived`, `expired`, `draft` or `upcoming`."""


@dataclass(frozen=True)
class AnswerSpan:
    """Where an answer stands in a document: `document.text[start:end] == text`."""

    document_id: str
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Cause:
    """A causal relation whose effect matches the question."""

    cause: str
    effect: str
    score: float
    document_id: str = field(default="", compare=False)
    """The document whose `text` states it, or the name of a file of pairs, which has no offsets."""
    start: int | None = field(default=None, compare=False)
    end: int | None = field(default=None, compare=False)
    text: str = field(default="", compare=False)
    location: str = field(default="", compare=False)
    elsewhere: bool = field(default=False, compare=False)
    """Whether its document is none of those that the answer's evidence comes from."""


@dataclass(frozen=True)
class Alternative:
    answer: str
    confidence: float
    evidence: list[Evidence]
    span: AnswerSpan | None = None


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str | None
    confidence: float
    evidence: list[Evidence]
    causes: list[Cause] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)
    span: AnswerSpan | None = None
    withheld: str | None = None  # The reader's guess, if it was too unlikely to be the answer.
    chain: list[Cause] = field(default_factory=list)  # From the first of `causes`, backwards.
    # What each of two documents says, where neither is plainly newer. `answer` then gives both.
    disagreement: list[Alternative] = field(default_factory=list)
    # Other versions of the evidence, which were not read: ids, or the headings of sections.
    set_aside: list[str] = field(default_factory=list)
    understood: str | None = None  # A follow-up, as the whole question that was answered.
    # What was calculated or listed; or why the request is not served, and what can be asked.
    explanation: str | None = None

    def as_reply_to(self, asked: str) -> "Answer":
        """If `asked` was a follow-up, the whole question that was answered becomes `understood`."""
        if asked == self.question:
            return self
        return replace(self, question=asked, understood=self.question)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self, dict_factory=_as_json)


def _as_json(items: list[tuple[str, Any]]) -> dict[str, Any]:
    return {name: list(value) if isinstance(value, tuple) else value for name, value in items}


class Turn(NamedTuple):
    """An earlier question of a conversation, as it was understood."""

    question: str
    answer: str | None = None


@dataclass(frozen=True)
class Reading:
    text: str
    confidence: float = 1.0  # In this text, if the context answers the question.
    doubt: float = 0.0  # The probability that it doesn't.
    log_probabilities: tuple[float, ...] = ()  # Of a chat model's tokens.
    check: float | None = None  # The log-odds that it stands by its answer, when asked again.
