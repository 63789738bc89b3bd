"""Looking into the index and changing it; and the text around a piece of evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.passage import Passage
from zoomqa.documents.view import Stretch, view_around
from zoomqa.index.index import Index
from zoomqa.index.update import Changes
from zoomqa_serve.layout import Sent, document_of
from zoomqa_serve.settings import ServiceSettings
from zoomqa_serve.stages import index_of


@dataclass(frozen=True)
class Listing:
    contains: str
    offset: int
    limit: int


@dataclass(frozen=True)
class Context:
    document: Sent | str  # Or its id in the index.
    stretch: Stretch


@dataclass(frozen=True)
class Addition:
    documents: list[tuple[Sent, Mapping[str, Any]]]  # Each with its meta.


@dataclass(frozen=True)
class Removal:
    id: str


Job = Listing | Context | Addition | Removal


class Collection:
    def __init__(self, settings: ServiceSettings) -> None:
        self._opened = index_of(settings)
        self._changing = Lock()  # The index would refuse the second of two changes at once.

    def __call__(self, jobs: Sequence[Job]) -> list[dict[str, Any]]:
        return [self._do(job) for job in jobs]

    @property
    def _index(self) -> Index:
        if self._opened is None:
            raise ZoomQAError("this service has no index")
        return self._opened

    def _do(self, job: Job) -> dict[str, Any]:
        match job:
            case Listing():
                return self._index.listing(job.contains, job.offset, job.limit)
            case Context(Sent() as sent, stretch):
                return view_around([Passage.whole(document_of(sent))], stretch)
            case Context(document_id, stretch):
                return view_around(self._index.text_of(str(document_id)), stretch)
            case Addition(documents):
                with self._changing:
                    new = (replace(document_of(sent), meta=meta) for sent, meta in documents)
                    return _counts(self._index.update(*new))
            case Removal(document_id):
                with self._changing:
                    self._index.require(document_id)  # Or it could be taken for a folder.
                    return _counts(self._index.remove(document_id))


def _counts(changes: Changes) -> dict[str, int]:
    return {name: getattr(changes, name) for name in ("added", "replaced", "unchanged", "removed")}
