"""The answer object: the same in Python, in `--json` and in a line of `predict`."""

from dataclasses import asdict, dataclass, field
from typing import Any


@dataclass(frozen=True)
class Evidence:
    """A region of a document: `document.text[start:end] == text`."""

    document_id: str
    start: int
    end: int
    text: str
    score: float
    # For people: "file:line", or a PDF's page. It is not part of the JSON form.
    location: str = field(default="", compare=False)


@dataclass(frozen=True)
class Cause:
    """A causal relation whose effect matches the question."""

    cause: str
    effect: str
    score: float


@dataclass(frozen=True)
class Alternative:
    answer: str
    confidence: float
    evidence: list[Evidence]


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str | None
    confidence: float
    evidence: list[Evidence]
    causes: list[Cause] = field(default_factory=list)
    alternatives: list[Alternative] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self, dict_factory=lambda items: {k: v for k, v in items if k != "location"})


@dataclass(frozen=True)
class Reading:
    text: str
    confidence: float = 1.0
