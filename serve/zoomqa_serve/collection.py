"""Reading the index's documents and changing them, on behalf of a caller."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from threading import Lock
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.scope import EVERYTHING, tags_of
from zoomqa.index.changes import Changes
from zoomqa.index.index import Index
from zoomqa_serve.access import Caller
from zoomqa_serve.errors import ForbiddenError
from zoomqa_serve.layout import Sent, document_of
from zoomqa_serve.settings import ServiceSettings
from zoomqa_serve.stages import index_of

Job = Callable[["Collection"], Any]


class Collection:
    """A stage of the `bulk` deployment. The ingress sends it functions to run there."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._opened = index_of(settings)
        self._changing = Lock()  # The index would refuse the second of two changes at once.

    def __call__(self, jobs: Sequence[Job]) -> list[Any]:
        return [job(self) for job in jobs]

    def seen_by(self, caller: Caller) -> Index:
        return self._index.restricted_to(caller.readable)

    def add(
        self, caller: Caller, documents: Sequence[tuple[Sent, Mapping[str, Any]]], over_files: bool
    ) -> dict[str, int]:
        """Each has its meta. With `over_files`, it may take the id of one that came from a file."""
        with self._changing:
            for sent, _ in documents:
                self._require_right(caller, sent.id, is_written=True)
            new = (replace(document_of(sent), meta=meta) for sent, meta in documents)
            return _counts(self._index.update(*new, replace=over_files))

    def remove(self, caller: Caller, document_id: str) -> dict[str, int]:
        with self._changing:
            self.seen_by(caller).require(document_id)  # Or it could be taken for a folder.
            self._require_right(caller, document_id, is_written=False)
            return _counts(self._index.remove(document_id))

    @property
    def _index(self) -> Index:
        if self._opened is None:
            raise ZoomQAError("this service has no index")
        return self._opened

    def _require_right(self, caller: Caller, id_: str, *, is_written: bool) -> None:
        """The caller needs the folder that the id names, and that of any document that has it."""
        if caller.changeable == EVERYTHING:
            return
        is_own_place = ".." not in PurePath(id_).parts and caller.changeable.holds(
            tags_of(id_, "", {})
        )
        own = self._index.restricted_to(caller.changeable)
        if (is_written and not is_own_place) or (self._index.holds(id_) and not own.holds(id_)):
            raise ForbiddenError(f'you may not change "{id_[:200]}"')


def _counts(changes: Changes) -> dict[str, int]:
    return {name: getattr(changes, name) for name in ("added", "replaced", "unchanged", "removed")}
