"""Documents, and how files, folders and standard input become them."""

import logging
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import decode, name_of, read_bytes, read_stream
from zoomqa.core.tables import JSON_LINES_SUFFIXES, Row, json_lines
from zoomqa.documents.document import STDIN, Document
from zoomqa.documents.folders import files_below
from zoomqa.documents.formats import KINDS_OF_FILE, format_of
from zoomqa.documents.formats.recognition import read_file_bytes
from zoomqa.documents.remembered import read_or_recall

logger = logging.getLogger(__name__)


def read_documents(*sources: str | PathLike[str]) -> list[Document]:
    """Reads files and folders; `-` is standard input. A file's id is its path."""
    return list(stream_documents(sources))


def stream_documents(
    sources: Iterable[Document | str | PathLike[str]], skipped: set[Path] | None = None
) -> Iterator[Document]:
    """Gives each document once, however often and by whichever path it is named.

    What can't be read inside a folder is added to `skipped`.
    """
    skipped = set() if skipped is None else skipped
    text_hashes: dict[str, int] = {}
    files: set[str] = set()
    for document in chain.from_iterable(_read_source(s, skipped) for s in sources):
        repeated = document.id in text_hashes or document.file in files
        if text_hashes.setdefault(document.id, hash(document.text)) != hash(document.text):
            place = document.landmarks[0][1] if document.landmarks else document.id
            raise ZoomQAError(f'{place}: another document already has the id "{document.id}"')
        files |= {document.file} - {""}
        if not repeated:
            yield document


def is_readable_kind(path: Path) -> bool:
    return bool(format_of(path.name)) or path.suffix.lower() in JSON_LINES_SUFFIXES


def _read_source(source: Document | str | PathLike[str], skipped: set[Path]) -> Iterable[Document]:
    if isinstance(source, Document):
        return [source]
    if source == STDIN:
        document = read_file_bytes(read_stream(sys.stdin.buffer, "stdin"), "stdin")
        return [replace(document, origin=STDIN)]
    path = Path(source)
    return _read_folder(path, skipped) if path.is_dir() else _read_file(path)


def _read_folder(folder: Path, skipped: set[Path]) -> Iterator[Document]:
    """One stray file doesn't stop a whole collection, but each is named as it is skipped."""

    def skip(path: Path, cause: object) -> None:
        logger.warning("skipped %s", name_of(str(cause)))
        skipped.add(path)

    found = False
    for path in files_below(folder, skip):
        try:
            if not is_readable_kind(path):
                raise ZoomQAError(f"{path}: not a {KINDS_OF_FILE} file")
            yield from _read_file(path)
            found = True
        except ZoomQAError as error:
            skip(path, error)
    if not found:
        raise ZoomQAError(f"{folder}: holds no readable {KINDS_OF_FILE} file")


def _read_file(path: Path) -> Iterable[Document]:
    data, name, real = read_bytes(path), name_of(path), name_of(path.resolve())
    if path.suffix.lower() not in JSON_LINES_SUFFIXES:
        return [replace(read_or_recall(data, name), file=real, origin=real)]
    return line_documents(data, name, real)


def line_documents(data: bytes, name: str, real: str = "") -> Iterator[Document]:
    text = decode(data, name)
    # Read twice: a file with a bad line must give no document, and a large one isn't held whole.
    if not sum(1 for _ in _line_documents(text, name, real)):
        raise ZoomQAError(f"{name}: holds no documents")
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
        )


def _meta(row: Row) -> dict[str, Any]:
    """A line's other fields, and those inside its own `meta`."""
    meta = {name: value for name, value in row.fields.items() if name not in ("id", "text")}
    if isinstance(meta.get("meta"), dict):
        meta |= meta.pop("meta")
    return meta
