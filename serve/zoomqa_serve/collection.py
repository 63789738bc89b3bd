"""Looking into the index and changing it; and the text around a piece of evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from threading import Lock
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.scope import tags_of
from zoomqa.documents.showing.view import Stretch, view_around
from zoomqa.documents.splitting.passage import Passage
from zoomqa.index.changes import Changes
from zoomqa.index.index import Index
from zoomqa_serve.access import Caller
from zoomqa_serve.errors import ForbiddenError
from zoomqa_serve.layout import Sent, document_of
from zoomqa_serve.printing import Pdf, indexed_pdf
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
class Original:
    """The PDF that a document came from."""

    id: str


@dataclass(frozen=True)
class Addition:
    documents: list[tuple[Sent, Mapping[str, Any]]]  # Each with its meta.
    replace: bool  # Even those that came from a file.


@dataclass(frozen=True)
class Removal:
    id: str


Job = Listing | Context | Original | Addition | Removal


class Collection:
    def __init__(self, settings: ServiceSettings) -> None:
        self._opened = index_of(settings)
        self._most_file_bytes = settings.max_upload_bytes
        self._changing = Lock()  # The index would refuse the second of two changes at once.

    def __call__(self, jobs: Sequence[tuple[Caller, Job]]) -> list[dict[str, Any] | Pdf]:
        return [self._do(caller, job) for caller, job in jobs]

    @property
    def _index(self) -> Index:
        if self._opened is None:
            raise ZoomQAError("this service has no index")
        return self._opened

    def _do(self, caller: Caller, job: Job) -> dict[str, Any] | Pdf:
        match job:
            case Listing():
                return self._seen_by(caller).listing(job.contains, job.offset, job.limit)
            case Context(Sent() as sent, stretch):
                return view_around([Passage.whole(document_of(sent))], stretch)
            case Context(document_id, stretch):
                return view_around(self._seen_by(caller).text_of(str(document_id)), stretch)
            case Original(document_id):
                return indexed_pdf(self._seen_by(caller), document_id, self._most_file_bytes)
            case Addition(documents):
                with self._changing:
                    for sent, _ in documents:
                        self._require_right(caller, sent.id, is_written=True)
                    new = (replace(document_of(sent), meta=meta) for sent, meta in documents)
                    return _counts(self._index.update(*new, replace=job.replace))
            case Removal(document_id):
                with self._changing:
                    self._seen_by(caller).require(document_id)  # Or it could be taken for a folder.
                    self._require_right(caller, document_id, is_written=False)
                    return _counts(self._index.remove(document_id))

    def _seen_by(self, caller: Caller) -> Index:
        return self._index.restricted_to(caller.readable)

    def _require_right(self, caller: Caller, id_: str, *, is_written: bool) -> None:
        """To the place that the id names, and to any document that has it now."""
        if not caller.changeable:  # It has no condition.
            return
        is_own_place = ".." not in PurePath(id_).parts and caller.changeable.holds(
            tags_of(id_, "", {})
        )
        own = self._index.restricted_to(caller.changeable)
        if (is_written and not is_own_place) or (self._index.holds(id_) and not own.holds(id_)):
            raise ForbiddenError(f'you may not change "{id_[:200]}"')


def _counts(changes: Changes) -> dict[str, int]:
    return {name: getattr(changes, name) for name in ("added", "replaced", "unchanged", "removed")}
