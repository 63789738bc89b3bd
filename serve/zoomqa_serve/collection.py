"""Reading the index's documents and changing them, on behalf of a caller."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from threading import Lock
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.scope import EVERYTHING, tags_of
from zoomqa.documents.showing.view import Stretch, view_around
from zoomqa.documents.splitting.passage import Passage
from zoomqa.index.changes import Changes
from zoomqa.index.index import Index
from zoomqa_serve.access import Caller
from zoomqa_serve.errors import ForbiddenError
from zoomqa_serve.layout import SentDocument, document_of
from zoomqa_serve.printing import Pdf, indexed_pdf
from zoomqa_serve.settings import ServiceSettings
from zoomqa_serve.stages import index_of


class Collection:
    """A stage of the `bulk` deployment. A job is one of its methods, with the arguments."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._opened, self._most_file_bytes = index_of(settings), settings.max_upload_bytes
        self._changing = Lock()  # The index would refuse the second of two changes at once.

    def __call__(self, jobs: Sequence[tuple[Callable[..., Any], Sequence[Any]]]) -> list[Any]:
        return [method(self, *arguments) for method, arguments in jobs]

    def listing(self, caller: Caller, contains: str, offset: int, limit: int) -> dict[str, Any]:
        return self._seen_by(caller).listing(contains, offset, limit)

    def context(self, caller: Caller, document: SentDocument | str, stretch: Stretch) -> Any:
        """`document` is an upload, or an id in the index."""
        if isinstance(document, SentDocument):
            return view_around([Passage.whole(document_of(document))], stretch)
        return view_around(self._seen_by(caller).text_of(document), stretch)

    def pdf(self, caller: Caller, document_id: str) -> Pdf:
        return indexed_pdf(self._seen_by(caller), document_id, self._most_file_bytes)

    def add(
        self,
        caller: Caller,
        documents: Sequence[tuple[SentDocument, Mapping[str, Any]]],
        over_files: bool,
    ) -> Changes:
        """Each has its meta. With `over_files`, it may take the id of one that came from a file."""
        with self._changing:
            for sent, _ in documents:
                self._require_right(caller, sent.id, is_written=True)
            new = (replace(document_of(sent), meta=meta) for sent, meta in documents)
            return self._index.update(*new, replace=over_files)

    def remove(self, caller: Caller, document_id: str) -> Changes:
        with self._changing:
            self._seen_by(caller).require(document_id)  # Or it could be taken for a folder.
            self._require_right(caller, document_id, is_written=False)
            return self._index.remove(document_id)

    @property
    def _index(self) -> Index:
        if self._opened is None:
            raise ZoomQAError("this service has no index")
        return self._opened

    def _seen_by(self, caller: Caller) -> Index:
        return self._index.restricted_to(caller.readable)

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
