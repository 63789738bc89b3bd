"""An index that follows some folders, and holds nothing from outside them."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from zoomqa.causal.recogniser import shipped_recogniser
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import name_of
from zoomqa.documents.folders import files_below
from zoomqa.documents.formats import KINDS_OF_FILE
from zoomqa.documents.sources import is_readable_kind, read_documents
from zoomqa.index.index import Index

logger = logging.getLogger(__name__)


class _Read(NamedTuple):
    stamp: tuple[int, int]
    ids: Sequence[str] = ()
    fault: str = ""


class WatchedFolders:
    def __init__(self, places: Sequence[Path], index: Index) -> None:
        self._roots = [place.resolve(strict=True) for place in places]
        self._index = index
        self._read: dict[Path, _Read] = {}
        self._passed_over: list[str] = []

    @property
    def skipped(self) -> list[str]:
        """Each names a file, and why it can't be asked about."""
        return [*self._passed_over, *(each.fault for each in self._read.values() if each.fault)]

    def refresh(self) -> None:
        stamps = dict(self._stamps())
        for path in [path for path, old in self._read.items() if old.stamp != stamps.get(path)]:
            if ids := self._read[path].ids:
                self._index.remove(*ids)
            del self._read[path]
        for path in sorted(stamps.keys() - self._read.keys()):
            self._read[path] = self._add(path, stamps[path])
        if not any(each.ids for each in self._read.values()):
            raise ZoomQAError(f"the folders hold no readable {KINDS_OF_FILE} file")

    def _add(self, path: Path, stamp: tuple[int, int]) -> _Read:
        try:
            documents = read_documents(path)
            self._index.update(*documents, recogniser=shipped_recogniser())
        except ZoomQAError as error:
            logger.warning("skipped %s", error)
            return _Read(stamp, fault=str(error))
        return _Read(stamp, [document.id for document in documents])

    def _stamps(self) -> Iterator[tuple[Path, tuple[int, int]]]:
        self._passed_over = []

        def skip(path: Path, cause: str) -> None:
            self._passed_over.append(name_of(cause))

        for root in self._roots:
            for path in files_below(root, skip, confined_to=self._roots):
                if path == root or is_readable_kind(path):
                    status = path.stat()
                    yield path.resolve(), (status.st_mtime_ns, status.st_size)
                else:
                    skip(path, f"{path}: not a {KINDS_OF_FILE} file")
