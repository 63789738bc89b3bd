"""The documents of a review. They are listed at once, and each is read when its turn comes."""

import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from zoomqa.core.errors import BusyError, IndexUnavailableError, ZoomQAError
from zoomqa.core.files import name_of, read_bytes
from zoomqa.core.tables import JSON_LINES_SUFFIXES
from zoomqa.documents.document import Document
from zoomqa.documents.formats import KINDS_OF_FILE
from zoomqa.documents.reading.folders import Found, Walker
from zoomqa.documents.reading.sources import Source, is_readable_kind, line_documents
from zoomqa.documents.scope import Scope
from zoomqa.index.index import Index


class Unreadable(NamedTuple):
    cause: str


Content = bytes | Document | Unreadable  # A file's bytes are not parsed yet.


class Subject(NamedTuple):
    name: str
    fetch: Callable[[], Content]
    file: Path | None = None

    @classmethod
    def holding(cls, name: str, content: Content, file: Path | None = None) -> "Subject":
        return cls(name, lambda: content, file)


def in_sources(sources: Sequence[Source], exclude: Sequence[str]) -> Iterator[Subject]:
    """In the order in which they are named, and a folder's in the order of their paths."""
    paths = [Path(source) for source in sources if not isinstance(source, Document)]
    walker, seen = Walker(paths, exclude), set()
    for source in sources:
        if isinstance(source, Document):
            yield Subject.holding(source.id, source)
            continue
        if not (os.fspath(source) and (top := Path(source)).exists()):
            raise ZoomQAError(f"{source}: no such file or folder")
        for entry in walker.walk(top):
            if not isinstance(entry, Found):
                if entry.cause:
                    yield Subject.holding(name_of(entry.path), Unreadable(entry.cause))
            elif (real := entry.path.resolve()) not in seen:
                seen.add(real)
                yield from _in_file(entry.path, is_named=entry.path == top)


def _in_file(path: Path, *, is_named: bool) -> list[Subject]:
    name = name_of(path)
    if path.suffix.lower() in JSON_LINES_SUFFIXES:
        try:
            return [Subject.holding(d.id, d, path) for d in line_documents(read_bytes(path), name)]
        except ZoomQAError as error:
            return [Subject.holding(name, Unreadable(str(error)), path)]
    if is_named or is_readable_kind(path):
        return [Subject(name, partial(_bytes_of, path), path)]
    return [Subject.holding(name, Unreadable(f"not a {KINDS_OF_FILE} file"), path)]


def _bytes_of(path: Path) -> Content:
    try:
        return read_bytes(path)
    except ZoomQAError as error:
        return Unreadable(str(error))


def in_index(index: Index, scope: Scope) -> list[Subject]:
    entries = [e for e in index.restricted_to(scope).entries() if e.kind == "document"]
    return [Subject(e.id, partial(_indexed, index, e.id), Path(e.origin)) for e in entries]


def _indexed(index: Index, document_id: str) -> Content:
    """As a document of its own: a search `within` its id would also find those below that id."""
    try:
        return index.document(document_id)
    except (IndexUnavailableError, BusyError):
        raise
    except ZoomQAError as error:
        return Unreadable(str(error))
