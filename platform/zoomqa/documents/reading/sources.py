"""Documents, and how files, folders and standard input become them."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from zoomqa.core.errors import EmptyDocumentError, ZoomQAError
from zoomqa.core.files import decode, name_of, read_bytes, read_stream
from zoomqa.core.tables import JSON_LINES_SUFFIXES, Row, json_lines
from zoomqa.documents.document import STDIN, Document
from zoomqa.documents.formats import KINDS_OF_FILE, format_of
from zoomqa.documents.formats.recognition import read_file_bytes
from zoomqa.documents.reading.cached import read_cached
from zoomqa.documents.reading.folders import Skipped, Walker

logger = logging.getLogger(__name__)

Source = Document | str | PathLike[str]


def read_documents(*sources: str | PathLike[str]) -> list[Document]:
    """Reads files and folders; `-` is standard input. A file's id is its path."""
    return list(stream_documents(sources))


def stream_documents(sources: Iterable[Source]) -> Iterator[Document]:
    return iter(Sources(sources))


def is_readable_kind(path: Path) -> bool:
    return bool(format_of(path.name)) or path.suffix.lower() in JSON_LINES_SUFFIXES


class Sources:
    """Gives each document once, however often and by whichever path it is named.

    One stray file in a folder doesn't stop a whole collection, but each is named as it is skipped.
    A fault in what was named is raised; or if it `goes_on`, added to `failures`.
    """

    def __init__(
        self, named: Iterable[Source], exclude: Sequence[str] = (), *, goes_on: bool = False
    ) -> None:
        self._named, self._goes_on = list(named), goes_on
        self.paths = [Path(s) for s in self._named if not isinstance(s, Document) and s != STDIN]
        self.walker = Walker(self.paths, exclude)
        self.skipped: list[Skipped] = []
        self.failures: list[str] = []

    def __iter__(self) -> Iterator[Document]:
        text_hashes: dict[str, int] = {}
        files: set[str] = set()
        for document in chain.from_iterable(map(self._read_source, self._named)):
            repeated = document.id in text_hashes or document.file in files
            if text_hashes.setdefault(document.id, hash(document.text)) != hash(document.text):
                place = document.landmarks[0][1] if document.landmarks else document.id
                self.fail(f'{place}: another document already has the id "{document.id}"')
            files |= {document.file} - {""}
            if not repeated:
                yield document

    def fail(self, cause: str) -> None:
        if not self._goes_on:
            raise ZoomQAError(cause)
        self.failures.append(cause)

    def read_file(self, path: Path) -> Iterable[Document]:
        data, name, real = read_bytes(path), name_of(path), name_of(path.resolve())
        if path.suffix.lower() not in JSON_LINES_SUFFIXES:
            return [replace(read_cached(data, name), file=real, origin=real, path=name)]
        return line_documents(data, name, real)

    def skip(self, skipped: Skipped) -> None:
        self.skipped.append(skipped)
        if skipped.cause:
            logger.warning("skipped %s", name_of(skipped.cause))

    def give_up(self, path: Path, error: ZoomQAError) -> None:
        """On a file or folder that was named."""
        if not self._goes_on:
            raise error
        self.skipped.append(Skipped(path))
        self.failures.append(str(error))

    def _read_source(self, source: Source) -> Iterator[Document]:
        if isinstance(source, Document):
            yield source
        elif source == STDIN:
            document = read_file_bytes(read_stream(sys.stdin.buffer, "stdin"), "stdin")
            yield replace(document, origin=STDIN)
        elif self.walker.is_excluded(path := Path(source), Path(os.path.realpath(path))):
            self.skip(Skipped(path, is_unwanted=True))
        else:
            try:
                yield from self._read_folder(path) if path.is_dir() else self.read_file(path)
            except ZoomQAError as error:
                self.give_up(path, error)

    def _read_folder(self, folder: Path) -> Iterator[Document]:
        is_empty = True
        for entry in self.walker.walk(folder):
            if isinstance(entry, Skipped):
                self.skip(entry)
                is_empty &= bool(entry.cause)
                continue
            try:
                if not is_readable_kind(entry.path):
                    raise ZoomQAError(f"{entry.path}: not a {KINDS_OF_FILE} file")
                yield from self.read_file(entry.path)
                is_empty = False
            except ZoomQAError as error:
                self.skip(Skipped(entry.path, str(error), isinstance(error, EmptyDocumentError)))
        if is_empty:
            raise ZoomQAError(f"{folder}: holds no readable {KINDS_OF_FILE} file")


def line_documents(data: bytes, name: str, real: str = "") -> Iterator[Document]:
    text = decode(data, name)
    # Read twice: a file with a bad line must give no document, and a large one isn't held whole.
    if not sum(1 for _ in _line_documents(text, name, real)):
        raise EmptyDocumentError(f"{name}: holds no documents")
    return _line_documents(text, name, real)


def _line_documents(text: str, name: str, real: str) -> Iterator[Document]:
    for row in json_lines(text, name):
        own_id = row.optional("id")
        yield Document(
            own_id or row.place,
            row.text("text"),
            meta=_meta(row),
            landmarks=((0, row.place),),
            file="" if own_id else row.place.replace(name, real, 1),
            origin=real,
            path=name,
        )


def _meta(row: Row) -> dict[str, Any]:
    """A line's other fields, and those inside its own `meta`."""
    meta = {name: value for name, value in row.fields.items() if name not in ("id", "text")}
    if isinstance(meta.get("meta"), dict):
        meta |= meta.pop("meta")
    return meta
