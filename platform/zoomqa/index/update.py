"""Working out what an indexing run adds, replaces and keeps."""

import hashlib
import logging
import os
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from zoomqa.causal.recogniser import Recogniser
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import name_of, read_bytes
from zoomqa.documents.document import STDIN, Document
from zoomqa.documents.sources import stream_documents
from zoomqa.index.extraction import extract
from zoomqa.index.records import document_source, pair_records
from zoomqa.index.store import Body, Record, Store

logger = logging.getLogger(__name__)

Source = Document | str | os.PathLike[str]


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
    """A source replaces an old one that is the same file, or has its id and its origin."""

    def __init__(
        self,
        store: Store,
        old: dict[str, Body],
        recogniser: Recogniser,
        *,
        prune: bool,
        replace: bool,
    ) -> None:
        self.changes = Changes()
        self._store, self._old, self._recogniser = store, old, recogniser
        self._by_file = {body["file"]: source for source, body in old.items() if body["file"]}
        self._prune = prune
        self._replace = replace or prune  # Pruning would remove the old one anyway.
        self._unchanged: set[str] = set()
        self._superseded: set[str] = set()
        self._removed: set[str] = set()
        self._new_sources: dict[str, Record] = {}

    def records(
        self, sources: Iterable[Source], pair_files: Iterable[Path], address: str | None
    ) -> Generator[Record, None, None]:
        skipped: set[Path] = set()
        for record in self._content(stream_documents(sources, skipped), pair_files, address):
            if record.kind == "passage":
                self.changes.passages += 1
            else:
                self.changes.relations += 1
            yield record
        yield from self._new_sources.values()
        unnamed = self._old.keys() - self._unchanged - self._superseded
        unreadable = self._among(unnamed, skipped)
        for source in sorted(unreadable):
            logger.warning("kept the old version of %s, which can't be read now", _name(source))
        if self._prune:
            self._removed = unnamed - unreadable
            self.changes.removed = len(self._removed)

    def keeps(self, source: str) -> bool:
        return source not in self._superseded and source not in self._removed

    def _content(
        self, documents: Iterable[Document], pair_files: Iterable[Path], address: str | None
    ) -> Iterator[Record]:
        for path in pair_files:
            source, real = f"pairs:{name_of(path)}", name_of(path.resolve())
            if self._is_new(source, read_bytes(path), file=real, origin=real):
                yield from pair_records(path, source)
        yield from extract(filter(self._has_changed, documents), self._recogniser, address)

    def _has_changed(self, document: Document) -> bool:
        salt = self._recogniser.digest  # Another recogniser finds other relations.
        content = f"{salt}{document.landmarks}{document.text}".encode()
        source = document_source(document.id)
        return self._is_new(source, content, file=document.file, origin=document.origin)

    def _is_new(self, source: str, content: bytes, *, file: str, origin: str) -> bool:
        if source in self._new_sources or source in self._unchanged:  # Named twice in this run.
            return False
        body = {"digest": hashlib.sha256(content).hexdigest(), "file": file, "origin": origin}
        if source in self._old:
            if self._old[source] == body:
                self._unchanged.add(source)
                self.changes.unchanged += 1
                return False
            if self._old[source]["digest"] != body["digest"]:
                self._refuse_clash(source, origin)
        earlier = {source, self._by_file.get(file, source)} & self._old.keys()
        self._superseded |= earlier
        if earlier:
            self.changes.replaced += 1
        else:
            self.changes.added += 1
        self._new_sources[source] = Record.of("source", source, [], body)
        return True

    def _refuse_clash(self, source: str, origin: str) -> None:
        """A document that a program made has no origin: its id was given on purpose."""
        if self._replace or not origin:
            return
        before = self._origin(source)
        if before != origin or origin == STDIN:
            where = {STDIN: "standard input", "": "elsewhere"}
            raise ZoomQAError(
                f'{where.get(origin, origin)}: the index holds another "{_name(source)}", from '
                f"{where.get(before, before)}; to keep both, give this one another path or id, "
                "or else add --replace"
            )

    def _among(self, sources: set[str], skipped: set[Path]) -> set[str]:
        """Those that came from a skipped file or from below a skipped folder, links included."""
        if not skipped:
            return set()
        places = {Path(name_of(p)) for path in skipped for p in (path, os.path.realpath(path))}
        found = set()
        for source in sources:
            for path in (Path(self._origin(source)), Path(_name(source))):
                if path in places or not places.isdisjoint(path.parents):
                    found.add(source)
        return found

    def _origin(self, source: str) -> str:
        body = self._old[source]
        if "origin" in body:
            return body["origin"]
        return self._lines_of_version_1.get(source) or body["file"]

    @cached_property
    def _lines_of_version_1(self) -> dict[str, str]:
        """There, only its passages say which JSON Lines file a document came from."""
        origins = {}
        for body in self._store.bodies("passage"):
            for _, place in body.get("landmarks", [])[:1]:
                path, found, _ = place.rpartition(", line ")
                if found:
                    origins[document_source(body["document_id"])] = os.path.realpath(path)
        return origins


def _name(source: str) -> str:
    return source.partition(":")[2]
