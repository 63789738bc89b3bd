"""A question, and where to look for its answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoomqa.core.answer import Cause
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.document import Document
from zoomqa.documents.scope import EVERYTHING, Scope
from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.splitting.regions import Region
from zoomqa.text.intents import PLAIN, Intent

MAX_TOP = 20
MAX_DEPTH = 10
MAX_QUESTION_CHARACTERS = 20_000
MAX_DOCUMENT_CHARACTERS = 10_000_000


@dataclass(frozen=True)
class Query:
    """A question, where to look for its answer, and what is known of its causes."""

    question: str
    passages: tuple[Passage, ...]
    causes: tuple[Cause, ...] = ()
    top: int = 1  # The most answers wanted.
    sentences: int | None = None  # In place of the selector's own sample size.
    scope: Scope = EVERYTHING  # The part of the index that may be used.
    depth: int = 1  # How many links of a chain of causes are wanted.
    reasons: tuple[tuple[Cause, ...], ...] = ()  # Chains that may explain a why-question.
    words: int = 0  # Without `sentences`, about how many the reader wants, in whole passages.
    intent: Intent = PLAIN
    parts: tuple["Query", ...] = ()  # What the plan for its intent has retrieved besides.

    @classmethod
    def about(
        cls,
        question: str,
        documents: Sequence[Document],
        *,
        top: int = 1,
        sentences: int | None = None,
        depth: int = 1,
        words: int = 0,
        intent: Intent = PLAIN,
    ) -> "Query":
        check_question(question)
        if not 1 <= top <= MAX_TOP:
            raise ZoomQAError(f"top must be from 1 to {MAX_TOP}")
        if not 1 <= depth <= MAX_DEPTH:
            raise ZoomQAError(f"depth must be from 1 to {MAX_DEPTH}")
        if (size := sum(len(document.text) for document in documents)) > MAX_DOCUMENT_CHARACTERS:
            raise ZoomQAError(
                f"the documents hold {size:,} characters, over the limit of "
                f"{MAX_DOCUMENT_CHARACTERS:,} for one question; search them with an index"
            )
        for document in documents:
            if not any(map(str.isalnum, document.text)):
                raise ZoomQAError(f"{document.id}: the document holds no words")
        passages = tuple(map(Passage.whole, documents))
        return cls(
            question,
            passages,
            top=top,
            sentences=sentences,
            words=words,
            depth=depth,
            intent=intent,
        )

    def regions(self) -> list[Region]:
        """What a selector chooses among, in document order."""
        return [region for passage in self.passages for region in passage.regions()]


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
