"""The Python API: the stages, loaded and joined."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from zoomqa.core.answer import Answer, Evidence, Turn
from zoomqa.core.batches import batched
from zoomqa.core.registry import OWN_SELECTOR
from zoomqa.data.examples import Example, queries_of
from zoomqa.documents.document import Document
from zoomqa.documents.query import Query
from zoomqa.documents.reading.sources import stream_documents
from zoomqa.documents.scope import EVERYTHING, Places, Scope
from zoomqa.index.index import Index, open_index
from zoomqa.pipeline import plans
from zoomqa.pipeline.plans.choosing import intent_of
from zoomqa.pipeline.plans.following import Request
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.pipeline.select import Selection
from zoomqa.readers.base import Reader
from zoomqa.selectors import load_selector
from zoomqa.selectors.base import Selector
from zoomqa.settings.saved import SavedModel

BATCH_QUESTIONS = 32


class EvidenceSelector:
    """Picks the sentences that answer a question, for a reader of your own. It loads no reader.

    The arguments are those of `ZoomQA`.
    """

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        selector: str | Selector = OWN_SELECTOR,
        sentences: int | None = None,
        index: Index | str | PathLike[str] | None = None,
        theta: float | None = None,
    ) -> None:
        self._model = SavedModel.load(model)
        settings = self._model.settings.with_changes(theta=theta)
        self._retriever = Retriever(settings, open_index(index), selector)
        self._selector = load_selector(selector, self._model, sentences)
        # A selector that is loaded by name already keeps to `sentences`.
        self._sentences = sentences if isinstance(selector, Selector) else None

    def select(
        self,
        question: str,
        *documents: Document | str | PathLike[str],
        within: Places = (),
        meta: Mapping[str, Any] | None = None,
    ) -> list[Evidence]:
        """In reading order. The arguments are those of `ZoomQA.ask`."""
        query = Query.about(question, list(stream_documents(documents)))
        return self._select([query], Scope.of(within, meta))[0].evidence

    def _select(
        self, queries: Sequence[Query], scope: Scope = EVERYTHING, words: int = 0
    ) -> list[Selection]:
        queries = [
            replace(query, sentences=self._sentences, words=words, scope=scope) for query in queries
        ]
        return plans.select(self._selector, plans.retrieve(self._retriever, queries))


class ZoomQA(EvidenceSelector):
    """Answers questions about documents.

    >>> ZoomQA().ask("Why did the dam fail?", "report.pdf").answer

    `model` is a folder made by training; the default ships with the package. `selector`
    (a name or a `Selector`), `reader` (`fast`, a hub name, a folder, an endpoint or a `Reader`)
    and `sentences` each replace that part of the model, as `theta` does its threshold for causal
    relations. Below `min_confidence`, the answer is None.
    `index` supplies the relations, and the passages for questions that name no document.
    """

    def __init__(
        self,
        model: str | PathLike[str] | None = None,
        *,
        selector: str | Selector = OWN_SELECTOR,
        reader: str | Reader | None = None,
        sentences: int | None = None,
        index: Index | str | PathLike[str] | None = None,
        theta: float | None = None,
        min_confidence: float | None = None,
    ) -> None:
        super().__init__(model, selector=selector, sentences=sentences, index=index, theta=theta)
        self._answerer = Answerer(self._model, reader, min_confidence=min_confidence)
        is_fixed = sentences or isinstance(selector, Selector)  # The user has said what to read.
        self._words = 0 if is_fixed else self._answerer.reader.context_words

    @property
    def reader(self) -> Reader:
        return self._answerer.reader

    def ask(
        self,
        question: str,
        *documents: Document | str | PathLike[str],
        top: int = 1,
        depth: int = 1,
        within: Places = (),
        meta: Mapping[str, Any] | None = None,
        on_evidence: Callable[[list[Evidence]], None] | None = None,
        earlier: Sequence[Answer | str] = (),
    ) -> Answer:
        """Each of `documents` is a `Document`, or the path of a file or folder.

        `top` is the most answers to give: the best one, and the rest as `alternatives`.
        `depth` is how many links to follow a why-question back along its `chain` of causes.
        Of the index, only the documents `within` these folders and with this `meta` are used.
        `on_evidence` gets what was picked, before the reader starts on it.
        A follow-up is understood from the `earlier` answers or questions, the oldest first.
        """
        query = Query.about(question, list(stream_documents(documents)), top=top, depth=depth)
        turns = list(map(_turn, [earlier] if isinstance(earlier, Answer | str) else earlier))
        request = Request.of(question, turns).understood_by(self._answerer.reader)
        query = replace(query, question=request.question, intent=request.intent)
        selections = self._select([query], Scope.of(within, meta), self._words)
        if on_evidence:
            on_evidence(selections[0].evidence)
        return plans.read(self._answerer, selections)[0].as_reply_to(question)

    def predict(
        self,
        examples: Sequence[Example],
        *,
        within: Places = (),
        meta: Mapping[str, Any] | None = None,
    ) -> Iterator[Answer]:
        """Answers a data set's questions in order, in batches."""
        queries, scope = queries_of(examples), Scope.of(within, meta)
        for batch in batched(queries, BATCH_QUESTIONS):
            yield from self.answer_batch(batch, scope)

    def answer_batch(self, queries: Sequence[Query], scope: Scope) -> list[Answer]:
        """One batch of `predict`, which may be on a worker."""
        queries = [replace(query, intent=intent_of(query.question)) for query in queries]
        return plans.read(self._answerer, self._select(queries, scope, self._words))


def _turn(earlier: Answer | str) -> Turn:
    if isinstance(earlier, str):
        return Turn(earlier)
    return Turn(earlier.understood or earlier.question, earlier.answer)
