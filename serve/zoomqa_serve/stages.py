"""The library's stages, as the service runs them. A request's error is returned, not raised."""

import logging
import pickle
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, TypeVar

from zoomqa.core.answer import Cause
from zoomqa.core.errors import IndexUnavailableError, ReaderUnavailableError, ZoomQAError
from zoomqa.documents.query import Query
from zoomqa.documents.reading.sources import stream_documents
from zoomqa.documents.scope import EVERYTHING, Scope
from zoomqa.index.index import Index
from zoomqa.pipeline import plans, select
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.readers import class_of
from zoomqa.readers.base import Reader
from zoomqa.selectors import load_selector
from zoomqa.settings.saved import SavedModel
from zoomqa_serve.layout import SentDocument, document_of
from zoomqa_serve.settings import ServiceSettings

logger = logging.getLogger("ray.serve")

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class QueryRequest:
    question: str
    documents: list[SentDocument]
    scope: Scope
    readable: Scope  # All of the index that its caller may see.
    options: dict[str, Any]  # Those of `Query.about`.

    def query(self) -> Query:
        documents = list(stream_documents(map(document_of, self.documents)))
        return replace(Query.about(self.question, documents, **self.options), scope=self.scope)


@dataclass(frozen=True)
class Retrieved:
    query: bytes  # Pickled, as the ingress would spend its time on a long document's blocks.
    characters: int
    causes: tuple[Cause, ...]
    index_missing: bool

    @classmethod
    def of(cls, query: Query, *, index_missing: bool = False) -> "Retrieved":
        characters = max(sum(len(p.text) for p in q.passages) for q in (query, *query.parts))
        return cls(pickle.dumps(query), characters, query.causes, index_missing)


def isolated(
    process: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item]
) -> list[Result | Exception]:
    """If a batch fails, each item goes again alone, so that only the bad one fails."""
    try:
        return list(process(items))
    except Exception as error:
        # No request's fault, and slow to repeat.
        if isinstance(error, ReaderUnavailableError | IndexUnavailableError):
            logger.warning("%s", error)
            return [error] * len(items)
        if len(items) > 1:
            return [isolated(process, [item])[0] for item in items]
        if isinstance(error, ZoomQAError):
            return [error]
        logger.exception("a request failed")
        return [RuntimeError(type(error).__name__)]  # Unlike some errors, this one pickles.


def index_of(settings: ServiceSettings) -> Index | None:
    """It is not opened yet, as a replica must be able to start while OpenSearch is down."""
    return Index(settings.index, timeout=settings.index_timeout_s) if settings.index else None


def context_words(settings: ServiceSettings) -> int:
    """How many words of context the reader wants. It is 0 for any but a chat reader."""
    return class_of(settings.reader or SavedModel.load(settings.model).reader).context_words


class Retrieval:
    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = SavedModel.load(settings.model).settings.with_changes(theta=settings.theta)
        self._index, self._selector = index_of(settings), settings.selector

    def __call__(self, items: Sequence[QueryRequest]) -> list[Retrieved | IndexUnavailableError]:
        runs = groupby(items, lambda item: item.readable)
        return [each for readable, run in runs for each in self._retrieve(readable, run)]

    def _retrieve(
        self, readable: Scope, items: Iterable[QueryRequest]
    ) -> list[Retrieved | IndexUnavailableError]:
        index = self._index and self._index.restricted_to(readable)
        queries = [item.query() for item in items]
        try:
            retrieved = plans.retrieve(Retriever(self._settings, index, self._selector), queries)
            return [Retrieved.of(query) for query in retrieved]
        except IndexUnavailableError as error:
            logger.warning("%s", error)
            return [
                Retrieved.of(self._without_index(q), index_missing=True) if q.passages else error
                for q in queries
            ]

    def _without_index(self, query: Query) -> Query:
        retriever = Retriever(self._settings, None, self._selector)
        (found,) = plans.retrieve(retriever, [replace(query, scope=EVERYTHING)])
        return replace(found, causes=(), reasons=())


class Selection:
    def __init__(self, settings: ServiceSettings) -> None:
        self._selector = load_selector(
            settings.selector,
            SavedModel.load(settings.model),
            settings.sentences,
            threads=settings.selection.threads,
            cache_mb=settings.cache_mb,
        )
        if context_words(settings):
            self._selector.warm_up()

    def __call__(self, items: Sequence[Retrieved]) -> list[select.Selection]:
        return plans.select(self._selector, [pickle.loads(item.query) for item in items])


class Generation:
    def __init__(self, settings: ServiceSettings) -> None:
        model = SavedModel.load(settings.model)
        self._answerer = Answerer(
            model,
            settings.reader,
            min_confidence=settings.min_confidence,
            threads=settings.generation.threads,
        )
        self._answerer.reader.warm_up()

    def __call__(self, items: Sequence[select.Selection | Callable[[Reader], Any]]) -> list[Any]:
        """An item may be other work for the reader, such as rewriting a follow-up."""
        selections = [item for item in items if isinstance(item, select.Selection)]
        answers, reader = iter(plans.read(self._answerer, selections)), self._answerer.reader
        return [next(answers) if isinstance(i, select.Selection) else i(reader) for i in items]
