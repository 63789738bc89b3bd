"""The library's stages as deployments. A request's own fault comes back as its result."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from ray import serve

from zoomqa.core.answer import Answer
from zoomqa.core.errors import IndexUnavailableError, ReaderUnavailableError, ZoomQAError
from zoomqa.documents.document import Document
from zoomqa.documents.formats.recognition import read_file_bytes
from zoomqa.documents.query import Query
from zoomqa.index.index import Index
from zoomqa.pipeline import select
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.selectors import load_selector
from zoomqa.settings.saved import SavedModel
from zoomqa_serve.listening import keep_replica_on_node_address
from zoomqa_serve.settings import ServiceSettings, StageSettings

logger = logging.getLogger("ray.serve")

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Retrieved:
    query: Query
    index_missing: bool = False


class _Stage:
    def __init__(self, stage: StageSettings) -> None:
        keep_replica_on_node_address()
        self.run.set_max_batch_size(stage.batch_size)

    async def ready(self) -> bool:
        return True

    # No wait: a lone request goes at once, and a batch forms while the one before it runs.
    @serve.batch(batch_wait_timeout_s=0)
    async def run(self, items: list[Any]) -> list[Any]:
        return await asyncio.to_thread(isolated, self.process, items)

    def process(self, items: Sequence[Any]) -> Sequence[Any]:
        raise NotImplementedError


def isolated(
    process: Callable[[Sequence[Item]], Sequence[Result]], items: Sequence[Item]
) -> list[Result | Exception]:
    """If a batch fails, each item goes again alone, so that only the bad one fails."""
    try:
        return list(process(items))
    except Exception as error:
        if isinstance(error, ReaderUnavailableError):  # No request's fault, and slow to repeat.
            logger.warning("%s", error)
            return [error] * len(items)
        if len(items) > 1:
            return [isolated(process, [item])[0] for item in items]
        if isinstance(error, ZoomQAError):
            return [error]
        logger.exception("a request failed")
        return [RuntimeError(type(error).__name__)]  # Unlike some errors, this one pickles.


class Retrieval(_Stage):
    def __init__(self, settings: ServiceSettings) -> None:
        super().__init__(settings.retrieval)
        # Not checked here: a replica must be able to start while OpenSearch is down.
        index = Index(settings.index, timeout=settings.index_timeout_s) if settings.index else None
        model = SavedModel.load(settings.model)
        self._retriever = Retriever(
            model.settings.but(theta=settings.theta), index, settings.selector
        )

    def process(self, items: Sequence[Query]) -> list[Retrieved | IndexUnavailableError]:
        try:
            return [Retrieved(query) for query in self._retriever.retrieve(items)]
        except IndexUnavailableError as error:
            logger.warning("%s", error)
            return [Retrieved(q, index_missing=True) if q.passages else error for q in items]

    async def extract(self, upload: tuple[bytes, str]) -> Document | Exception:
        return (await asyncio.to_thread(isolated, _extract, [upload]))[0]


def _extract(uploads: Sequence[tuple[bytes, str]]) -> list[Document]:
    ((content, suffix),) = uploads
    name = f"upload.{suffix}"
    try:
        document = read_file_bytes(content, name)
    except ZoomQAError as error:
        raise ZoomQAError(str(error).replace(name, "the file")) from error
    places = tuple((offset, place.removeprefix(name)) for offset, place in document.landmarks)
    return [replace(document, landmarks=places)]


class Selection(_Stage):
    def __init__(self, settings: ServiceSettings) -> None:
        super().__init__(settings.selection)
        self._selector = load_selector(
            settings.selector,
            SavedModel.load(settings.model),
            settings.sentences,
            threads=settings.selection.threads,
            cache_mb=settings.cache_mb,
        )

    def process(self, items: Sequence[Query]) -> list[select.Selection]:
        return select.select(self._selector, items)


class Generation(_Stage):
    def __init__(self, settings: ServiceSettings) -> None:
        super().__init__(settings.generation)
        self._answerer = Answerer(
            SavedModel.load(settings.model),
            settings.reader,
            min_confidence=settings.min_confidence,
            threads=settings.generation.threads,
        )

    def process(self, items: Sequence[select.Selection]) -> list[Answer]:
        return self._answerer.read(items)
