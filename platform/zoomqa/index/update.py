"""Working out what an indexing run adds, replaces and keeps."""

import hashlib
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from zoomqa.causal.recogniser import Recogniser
from zoomqa.core.files import read_bytes
from zoomqa.documents.document import Document
from zoomqa.index.extraction import extract
from zoomqa.index.records import document_source, pair_records
from zoomqa.index.store import Body, Record


@dataclass
class Changes:
    """The first four count documents and files of pairs; the last two, records newly made."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    passages: int = 0
    relations: int = 0


class Update:
    """A source replaces an old one that has its id, or that is the same file by another path."""

    def __init__(self, old: dict[str, Body], recogniser: Recogniser, *, prune: bool) -> None:
        self.changes = Changes()
        self._old = old
        self._by_file = {body["file"]: source for source, body in old.items() if body["file"]}
        self._recogniser = recogniser
        self._prune = prune
        self._unchanged: set[str] = set()
        self._superseded: set[str] = set()
        self._new_sources: dict[str, Record] = {}

    def records(
        self, documents: Iterable[Document], pair_files: Iterable[Path], address: str | None
    ) -> Generator[Record, None, None]:
        for record in self._content(documents, pair_files, address):
            self.changes.passages += record.kind == "passage"
            self.changes.relations += record.kind == "relation"
            yield record
        yield from self._new_sources.values()
        if self._prune:
            self.changes.removed = len(self._old.keys() - self._unchanged - self._superseded)

    def keeps(self, source: str) -> bool:
        return source not in self._superseded and (source in self._unchanged or not self._prune)

    def _content(
        self, documents: Iterable[Document], pair_files: Iterable[Path], address: str | None
    ) -> Iterator[Record]:
        for path in pair_files:
            if self._is_new(f"pairs:{path}", str(path.resolve()), read_bytes(path)):
                yield from pair_records(path, f"pairs:{path}")
        salt = self._recogniser.digest  # Another recogniser finds other relations.
        changed = (
            document
            for document in documents
            if self._is_new(
                document_source(document.id),
                document.file,
                f"{salt}{document.landmarks}{document.text}".encode(),
            )
        )
        yield from extract(changed, self._recogniser, address)

    def _is_new(self, source: str, file: str, content: bytes) -> bool:
        if source in self._new_sources or source in self._unchanged:  # Named twice in this run.
            return False
        body = {"digest": hashlib.sha256(content).hexdigest(), "file": file}
        if self._old.get(source) == body:
            self._unchanged.add(source)
            self.changes.unchanged += 1
            return False
        earlier = {source, self._by_file.get(file, source)} & self._old.keys()
        self._superseded |= earlier
        self.changes.replaced += bool(earlier)
        self.changes.added += not earlier
        self._new_sources[source] = Record.of("source", source, [], body)
        return True
