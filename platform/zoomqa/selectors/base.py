"""The selection stage's interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from zoomqa.core.answer import Cause, Evidence
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.documents import Document
from zoomqa.data.landmarks import Landmarks, line_landmarks, locate
from zoomqa.text.regions import split_regions

MAX_TOP = 20
MAX_QUESTION_CHARACTERS = 20_000
MAX_DOCUMENT_CHARACTERS = 5_000_000
_FEWEST_PICKS = 3  # Even a sure pick may need the sentences that say who "she" is.


@dataclass(frozen=True)
class Passage:
    """A stretch of a document, from character `start`: all of it, an excerpt or one region."""

    document_id: str
    start: int
    text: str
    landmarks: Landmarks = field(default=(), compare=False)

    @classmethod
    def whole(cls, document: Document) -> "Passage":
        return cls(document.id, 0, document.text, document.landmarks)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def regions(self, chunk_words: int) -> list["Passage"]:
        landmarks = self.landmarks or line_landmarks(self.document_id, self.text)
        regions = []
        for start, end in split_regions(self.text, chunk_words):
            offset = self.start + start
            place = ((offset, locate(landmarks, offset)),)
            regions.append(Passage(self.document_id, offset, self.text[start:end], place))
        return regions


@dataclass(frozen=True)
class Query:
    """A question, where to look for its answer, and what is known of its causes."""

    question: str
    passages: tuple[Passage, ...]
    causes: tuple[Cause, ...] = ()
    top: int = 1  # The most answers wanted.
    sentences: int | None = None  # In place of the selector's own sample size.

    @classmethod
    def about(
        cls,
        question: str,
        documents: Sequence[Document],
        *,
        top: int = 1,
        sentences: int | None = None,
    ) -> "Query":
        check_question(question)
        if not 1 <= top <= MAX_TOP:
            raise ZoomQAError(f"top must be from 1 to {MAX_TOP}")
        if (size := sum(len(document.text) for document in documents)) > MAX_DOCUMENT_CHARACTERS:
            raise ZoomQAError(
                f"the documents hold {size:,} characters, over the limit of "
                f"{MAX_DOCUMENT_CHARACTERS:,} for one question; search them with an index"
            )
        for document in documents:
            if not any(map(str.isalnum, document.text)):
                raise ZoomQAError(f"{document.id}: the document holds no words")
        return cls(question, tuple(map(Passage.whole, documents)), top=top, sentences=sentences)


def check_question(question: str) -> None:
    if not any(map(str.isalnum, question)):
        raise ZoomQAError("the question is blank")
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise ZoomQAError(
            f"the question has {len(question):,} characters, "
            f"over the limit of {MAX_QUESTION_CHARACTERS:,}"
        )
    if question.encode(errors="replace").decode() != question:
        raise ZoomQAError("the question is not valid Unicode")


@dataclass(frozen=True)
class Ranking:
    """Every region, in document order, with its score."""

    regions: Sequence[Passage]
    scores: np.ndarray
    # Signs that the question is about these regions at all, for `confidence`.
    support: Mapping[str, float] = field(default_factory=dict)

    def best(self, count: int | None) -> list[int]:
        return np.argsort(-self.scores, kind="stable")[:count].tolist()

    def enough(self, most: int, probability: float) -> int:
        """How many of the best regions hold this much of a policy's probability, up to `most`."""
        if probability == 1:  # Rounding can bring the sum to one too soon.
            return most
        needed = 1 + int(np.sum(self.scores[self.best(most)].cumsum() < probability))
        return min(max(needed, _FEWEST_PICKS), most)

    def evidence(self, picks: Iterable[int]) -> list[Evidence]:
        """In document order, which is how the reader gets them."""
        scored = ((self.regions[pick], float(self.scores[pick])) for pick in sorted(picks))
        return [
            Evidence(r.document_id, r.start, r.end, r.text, round(s, 4), r.landmarks[0][1])
            for r, s in scored
        ]


class Selector(ABC):
    sample_size: int | None  # The most regions that the reader gets; None is all of them.

    @abstractmethod
    def rank(self, queries: Sequence[Query]) -> list[Ranking]: ...

    def count(self, ranking: Ranking) -> int | None:
        """How many the reader gets for this question."""
        return self.sample_size
