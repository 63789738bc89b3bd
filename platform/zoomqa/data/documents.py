"""Documents, and how files, folders and standard input become them."""

import logging
import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

from zoomqa.data.extract import Landmarks, extract_html, extract_pdf
from zoomqa.data.tables import JSON_LINES_SUFFIXES, read_json_lines
from zoomqa.errors import ZoomQAError
from zoomqa.files import decode, read_text

logger = logging.getLogger(__name__)

_EXTRACTORS = {".html": extract_html, ".htm": extract_html, ".pdf": extract_pdf}
_SUFFIXES = (".txt", ".md", ".markdown", *_EXTRACTORS, *JSON_LINES_SUFFIXES)


@dataclass(frozen=True)
class Document:
    id: str
    text: str
    landmarks: Landmarks = field(default=(), compare=False, repr=False)

    def locate(self, offset: int) -> str:
        """Where a person finds this character: a file with its line, or a PDF's page."""
        if self.landmarks:
            passed = bisect_right(self.landmarks, offset, key=lambda landmark: landmark[0])
            return self.landmarks[passed - 1][1]
        line = self.text.count("\n", 0, offset) + 1
        return f"{self.id}:{line}"


def read_documents(*sources: str | PathLike[str]) -> list[Document]:
    """Reads files and folders; `-` is standard input. A file's id is its path."""
    return list(stream_documents(sources))


def stream_documents(sources: Iterable[str | PathLike[str]]) -> Iterator[Document]:
    text_hashes: dict[str, int] = {}
    for source in sources:
        for document in _read_source(source):
            if document.id not in text_hashes:
                text_hashes[document.id] = hash(document.text)
                yield document
            elif text_hashes[document.id] != hash(document.text):
                place = document.locate(0)
                raise ZoomQAError(f'{place}: another document already has the id "{document.id}"')


def _read_source(source: str | PathLike[str]) -> Iterable[Document]:
    if source == "-":
        return [_with_text(Document("stdin", decode(sys.stdin.buffer.read(), "stdin")))]
    path = Path(source)
    return _read_folder(path) if path.is_dir() else _read_file(path)


def _read_folder(folder: Path) -> Iterator[Document]:
    """One stray file doesn't stop a whole collection, but each is named as it is skipped."""
    found = False
    for path in sorted(folder.rglob("*")):
        if not path.is_file() or any(p.startswith(".") for p in path.relative_to(folder).parts):
            continue
        try:
            if path.suffix.lower() not in _SUFFIXES:
                raise ZoomQAError(f"{path}: not a .txt, .md, .html, .pdf or .jsonl file")
            yield from _read_file(path)
            found = True
        except ZoomQAError as error:
            logger.warning("skipped %s", error)
    if not found:
        raise ZoomQAError(f"{folder}: holds no readable .txt, .md, .html, .pdf or .jsonl file")


def _read_file(path: Path) -> list[Document]:
    suffix = path.suffix.lower()
    if suffix in JSON_LINES_SUFFIXES:
        return read_json_documents(path)
    if suffix in _EXTRACTORS:
        return [_with_text(Document(str(path), *_EXTRACTORS[suffix](path)))]
    return [_with_text(Document(str(path), read_text(path)))]


def read_json_documents(path: Path) -> list[Document]:
    documents = [
        Document(row.optional("id") or row.place, row.text("text"), ((0, row.place),))
        for row in read_json_lines(path)
    ]
    if not documents:
        raise ZoomQAError(f"{path}: holds no documents")
    return documents


def _with_text(document: Document) -> Document:
    if not document.text.strip():
        raise ZoomQAError(f"{document.id}: the document is empty")
    return document
