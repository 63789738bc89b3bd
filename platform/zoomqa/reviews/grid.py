"""A review's grid: a row for each document, and in it a cell for each question."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

# A person should check an answer of less confidence, in a sheet or on the page. From there up,
# nine in ten of the default reader's answers are right.
DOUBTFUL_BELOW = 0.8
MAX_QUESTIONS = 200


@dataclass(frozen=True)
class Quotation:
    text: str
    place: str  # Within its document: "page 3 (Termination)".


@dataclass(frozen=True)
class Cell:
    """What a reviewer needs of an `Answer`, whose fields these are."""

    answer: str | None
    confidence: float
    quotations: tuple[Quotation, ...] = ()  # The evidence that supports it.
    withheld: str | None = None
    explanation: str | None = None

    @classmethod
    def of(cls, answer: Mapping[str, Any]) -> "Cell":
        """From `Answer.to_dict()`, which is also what the service gives."""
        quotations = (Quotation(e["text"], _place(e)) for e in answer["evidence"] if e["supports"])
        return cls(
            answer["answer"],
            answer["confidence"],
            tuple(quotations),
            answer["withheld"],
            answer["explanation"],
        )

    @property
    def text(self) -> str:
        """A request that was refused for a reason says nothing of what the document states."""
        return self.answer or ("not answered" if self.explanation else "not stated")

    @property
    def shown_confidence(self) -> float:
        """Rounded down, so that no doubtful answer shows the threshold's own figure."""
        return math.floor(round(self.confidence * 100, 6)) / 100

    @property
    def doubt(self) -> str | None:
        """Why a person should check it, if they should."""
        if self.answer:
            is_low = self.confidence < DOUBTFUL_BELOW
            return f"confidence is below {DOUBTFUL_BELOW}" if is_low else None
        if self.withheld:
            return f'withheld the guess "{self.withheld}" (confidence {self.shown_confidence:.2f})'
        return "the question was not answered" if self.explanation else None


@dataclass(frozen=True)
class Row:
    document: str
    cells: Sequence[Cell | None] = ()  # None where the question has not been asked.
    error: str | None = None  # Why the document could not be read.
    warnings: Sequence[str] = ()  # Such as that some of its pages could not be.


def _place(evidence: Mapping[str, Any]) -> str:
    location, name = evidence["location"], evidence["document_id"]
    if location.startswith(f"{name}:"):
        location = f"line {location.removeprefix(f'{name}:')}"
    place = "" if location == name else location.removeprefix(f"{name}, ")
    return f"{place} ({evidence['headings'][-1]})".strip() if evidence["headings"] else place
