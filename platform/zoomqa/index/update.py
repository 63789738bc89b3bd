"""Working out what an indexing run adds, replaces and keeps."""

import dataclasses
import hashlib
import logging
import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from zoomqa.causal.recogniser import Recogniser
from zoomqa.core.files import name_of, read_bytes
from zoomqa.documents.document import STDIN, Document
from zoomqa.documents.reading.sources import Sources
from zoomqa.index.catalog import Catalog, is_within
from zoomqa.index.changes import Changes
from zoomqa.index.extraction import Extractor
from zoomqa.index.records import (
    document_source,
    id_of,
    is_document,
    pair_records,
    pairs_source,
    source_record,
    tagged,
)
from zoomqa.index.store import Body, Record

logger = logging.getLogger(__name__)

_MOST_NAMED = 5


class Update:
    """A source replaces an old one that is the same file, or has its id and its origin."""

    def __init__(
        self,
        old: Catalog,
        sources: Sources,
        pair_files: Sequence[Path],
        recogniser: Recogniser,
        *,
        prune: bool = False,
        sync: bool = False,
        replace: bool = False,
    ) -> None:
        self.changes = Changes()
        self._old, self._recogniser = old, recogniser
        self._sources, self._pair_files = sources, pair_files
        self._prune = prune
        self._replace = replace or prune  # Pruning would remove the old one anyway.
        self._synced = old.below(sources.paths) if sync else set()
        self._roots = {Path(name_of(root)) for root in sources.walker.roots}
        self._files_read: set[str] = set()
        self._added_digests: set[str] = set()
        self._named: set[str] = set()
        self._superseded: set[str] = set()
        self._removed: set[str] = set()
        self._new_sources: list[Record] = []  # Those that have yet to be given out.

    def records(self, extract: Extractor) -> Generator[Record, None, None]:
        for record in self._content(extract):
            if record.kind == "passage":
                self.changes.passages += 1
            else:
                self.changes.relations += 1
            yield record
            while self._new_sources:
                yield self._new_sources.pop()
        yield from self._new_sources
        self._settle_removals()

    def dry_run(self) -> None:
        """Fills in `changes`, but makes no records."""
        list(filter(self._has_other_pairs, self._pair_files))
        for _ in self._changed_documents():
            pass
        self._settle_removals()

    def dropped(self) -> set[str]:
        """The sources whose old records go. They are known once `records` has run out."""
        return self._superseded | self._removed

    def _content(self, extract: Extractor) -> Iterator[Record]:
        for path in filter(self._has_other_pairs, self._pair_files):
            yield from pair_records(path, pairs_source(path))
        yield from extract(self._changed_documents(), self._recogniser)

    def _settle_removals(self) -> None:
        skipped = self._sources.skipped
        if not (self._prune or self._synced or skipped):
            return
        unnamed = self._old.bodies.keys() - self._named - self._superseded
        unwanted = self._old.below(each.path for each in skipped if each.is_unwanted)
        unreadable = self._old.below(s.path for s in skipped if not (s.is_unwanted or s.is_link))
        kept = {s for s in (unnamed & unreadable) - unwanted if not self._has_moved(s)}
        if kept:
            names = ", ".join(map(id_of, sorted(kept)[:_MOST_NAMED]))
            logger.warning(
                "kept the old version of %d that can't be read now: %s", len(kept), names
            )
        self._removed = {s for s in unnamed - kept if self._prune or self._has_left(s)}
        self._removed |= unnamed & unwanted & self._synced
        self.changes.note_removal(self._removed)

    def _has_left(self, source: str) -> bool:
        """Its file is gone, or was read and lacks it, or is now beyond a link.

        A hidden file that is still there stays.
        """
        if source not in self._synced:
            return False
        origin = self._old.origin(source)
        is_dropped = is_document(source) and origin in self._files_read
        return is_dropped or not is_within(origin, self._roots) or _is_gone(origin)

    def _has_moved(self, source: str) -> bool:
        """That shows an empty folder to have been emptied, and not just unmounted."""
        is_elsewhere = self._old.bodies[source]["digest"] in self._added_digests
        return is_elsewhere and _is_gone(self._old.origin(source))

    def _has_other_pairs(self, path: Path) -> bool:
        source, real = pairs_source(path), name_of(path.resolve())
        body = {"digest": _digest(read_bytes(path)), "file": real, "origin": real}
        return self._is_new(source, body, self._old.find(source, real), {})

    def _changed_documents(self) -> Iterator[Document]:
        for found in self._sources:
            self._files_read.add(found.origin)
            old = self._old.find(document_source(found.id), found.file)
            document = _under_its_old_id(found, old)
            source = document_source(document.id)
            if document is not found:
                old = {source: old[source]}
            if self._is_new(source, self._body(found), old, document.meta):
                yield document

    def _body(self, document: Document) -> Body:
        salt = self._recogniser.digest  # Another recogniser finds other relations.
        meta = tagged("", "", document.meta) if document.meta else ""
        places = tuple((at, place.removeprefix(document.path)) for at, place in document.landmarks)
        # The text doesn't show which figures are merged. Without any, the digest is as it was.
        blocks = document.structure.blocks if document.structure else ()
        merged = [(block.start, block.merged) for block in blocks if block.merged] or ""
        digest = _digest(f"{salt}{places}{document.text}{meta}{merged}".encode())
        route = os.path.abspath(document.path) if document.path else ""  # noqa: PTH100
        body = {"digest": digest, "file": document.file, "origin": document.origin}
        return body | {"route": "" if route == document.origin else route}

    def _is_new(
        self, source: str, body: Body, old: Mapping[str, Body], meta: Mapping[str, Any]
    ) -> bool:
        if source in self._named:
            return False
        self._named.add(source)
        if source in old:
            if _is_up_to_date(old[source], body):
                self.changes.unchanged += 1
                return False
            if clash := self._clash(source, old[source], body):
                self._sources.fail(clash)
                return False
        self._superseded |= old.keys()
        if old:
            self.changes.replaced += 1
        else:
            self.changes.added += 1
            self._added_digests.add(body["digest"])
        self._new_sources.append(source_record(source, body, tagged(source, body["origin"], meta)))
        return True

    def _clash(self, source: str, old: Body, new: Body) -> str | None:
        """A document that a program made has no origin. It may replace only another such."""
        before, origin = self._old.origin(source), new["origin"]
        has_moved = bool(origin) and old["digest"] == new["digest"]
        if self._replace or has_moved or before == origin != STDIN or self._has_left(source):
            return None
        where = {STDIN: "standard input", "": "a program"}
        return (
            f"{where.get(origin, origin) if origin else id_of(source)}: the index holds another "
            f'"{id_of(source)}", from {where.get(before, before)}; to keep both, give this one '
            f"another path or id, or else {'add --replace' if origin else 'set replace'}"
        )


def _under_its_old_id(document: Document, old: Mapping[str, Body]) -> Document:
    """A file keeps the id that others know it by, however its path is spelt now."""
    if not (document.file and document.path and document.id.startswith(document.path)):
        return document
    ids = [id_of(s) for s, body in old.items() if body["file"] == document.file and is_document(s)]
    if not ids or document.id in ids:
        return document
    places = ((at, ids[0] + place.removeprefix(document.id)) for at, place in document.landmarks)
    return dataclasses.replace(document, id=ids[0], landmarks=tuple(places))


def _is_up_to_date(old: Body, new: Body) -> bool:
    # Before routes were kept, a program's document lacked the tags that folders are granted by.
    has_tags = bool(new["origin"]) or "route" in old
    return has_tags and all(old.get(name) == new[name] for name in ("digest", "file", "origin"))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_gone(path: str) -> bool:
    """Not `exists`, which is also false where we merely may not look."""
    try:
        Path(path).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
