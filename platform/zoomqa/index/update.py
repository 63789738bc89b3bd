"""Working out what an indexing run adds, replaces and keeps."""

import hashlib
import logging
import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zoomqa.causal.recogniser import Recogniser
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import name_of, read_bytes
from zoomqa.documents.document import STDIN, Document
from zoomqa.documents.sources import stream_documents
from zoomqa.index.extraction import extract
from zoomqa.index.holdings import Holdings
from zoomqa.index.records import (
    document_source,
    id_of,
    is_document,
    pair_records,
    pairs_source,
    source_record,
    tagged,
)
from zoomqa.index.store import Record

logger = logging.getLogger(__name__)

Source = Document | str | os.PathLike[str]


@dataclass
class Changes:
    """The first four count documents and files of pairs; the next two, records newly made."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    passages: int = 0
    relations: int = 0
    removed_ids: list[str] = field(default_factory=list, compare=False)

    def note_removal(self, sources: set[str]) -> None:
        self.removed, self.removed_ids = len(sources), sorted(map(id_of, sources))


class Update:
    """A source replaces an old one that is the same file, or has its id and its origin."""

    def __init__(
        self,
        old: Holdings,
        sources: Sequence[Source],
        pair_files: Sequence[Path],
        recogniser: Recogniser,
        *,
        prune: bool,
        sync: bool,
        replace: bool,
    ) -> None:
        self.changes = Changes()
        self._old, self._recogniser = old, recogniser
        self._sources, self._pair_files = sources, pair_files
        self._prune = prune
        self._replace = replace or prune  # Pruning would remove the old one anyway.
        paths = [s for s in sources if not isinstance(s, Document) and s != STDIN]
        self._synced = old.below(paths) if sync else set()
        self._files_read: set[str] = set()
        self._skipped: set[Path] = set()
        self._named: set[str] = set()
        self._superseded: set[str] = set()
        self._removed: set[str] = set()
        self._new_sources: list[Record] = []  # Those that have yet to be given out.

    def records(self, address: str | None) -> Generator[Record, None, None]:
        for record in self._content(address):
            if record.kind == "passage":
                self.changes.passages += 1
            else:
                self.changes.relations += 1
            yield record
            while self._new_sources:
                yield self._new_sources.pop()
        yield from self._new_sources
        self._settle_removals()

    def rehearse(self) -> None:
        """Fills in `changes`, but makes no records."""
        list(filter(self._has_other_pairs, self._pair_files))
        for document in stream_documents(self._sources, self._skipped):
            self._has_changed(document)
        self._settle_removals()

    def dropped(self) -> set[str]:
        """The sources whose old records go. They are known once `records` has run out."""
        return self._superseded | self._removed

    def _content(self, address: str | None) -> Iterator[Record]:
        for path in filter(self._has_other_pairs, self._pair_files):
            yield from pair_records(path, pairs_source(path))
        documents = stream_documents(self._sources, self._skipped)
        yield from extract(filter(self._has_changed, documents), self._recogniser, address)

    def _settle_removals(self) -> None:
        if not (self._prune or self._synced or self._skipped):
            return
        unnamed = self._old.bodies.keys() - self._named - self._superseded
        unreadable = unnamed & self._old.perhaps_below(self._skipped) if self._skipped else set()
        for source in sorted(unreadable):
            logger.warning("kept the old version of %s, which can't be read now", id_of(source))
        self._removed = {s for s in unnamed - unreadable if self._prune or self._has_left(s)}
        self.changes.note_removal(self._removed)

    def _has_left(self, source: str) -> bool:
        """Its file is gone, or was read and lacks it. A hidden file that is still there stays."""
        if source not in self._synced:
            return False
        origin = self._old.origin(source)
        return _is_gone(origin) or (is_document(source) and origin in self._files_read)

    def _has_other_pairs(self, path: Path) -> bool:
        real = name_of(path.resolve())
        return self._is_new(pairs_source(path), read_bytes(path), real, real, {})

    def _has_changed(self, document: Document) -> bool:
        salt = self._recogniser.digest  # Another recogniser finds other relations.
        meta = tagged("", "", document.meta) if document.meta else ""
        content = f"{salt}{document.landmarks}{document.text}{meta}".encode()
        source = document_source(document.id)
        self._files_read.add(document.origin)
        return self._is_new(source, content, document.file, document.origin, document.meta)

    def _is_new(
        self, source: str, content: bytes, file: str, origin: str, meta: Mapping[str, Any]
    ) -> bool:
        if source in self._named:
            return False
        self._named.add(source)
        old = self._old.find(source, file)
        body = {"digest": hashlib.sha256(content).hexdigest(), "file": file, "origin": origin}
        if source in old:
            if old[source] == body:
                self.changes.unchanged += 1
                return False
            if old[source]["digest"] != body["digest"]:
                self._refuse_clash(source, origin)
        self._superseded |= old.keys()
        if old:
            self.changes.replaced += 1
        else:
            self.changes.added += 1
        self._new_sources.append(source_record(source, body, tagged(source, origin, meta)))
        return True

    def _refuse_clash(self, source: str, origin: str) -> None:
        """A document that a program made has no origin: its id was given on purpose."""
        if self._replace or not origin or self._has_left(source):
            return
        before = self._old.origin(source)
        if before != origin or origin == STDIN:
            where = {STDIN: "standard input", "": "elsewhere"}
            raise ZoomQAError(
                f'{where.get(origin, origin)}: the index holds another "{id_of(source)}", from '
                f"{where.get(before, before)}; to keep both, give this one another path or id, "
                "or else add --replace"
            )


def _is_gone(path: str) -> bool:
    """Not `exists`, which is also false where we merely may not look."""
    try:
        Path(path).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
