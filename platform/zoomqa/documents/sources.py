"""Documents, and how files, folders and standard input become them."""

import logging
import sys
from collections.abc import Iterable, Iterator
from itertools import chain
from os import PathLike
from pathlib import Path

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import decode, read_text
from zoomqa.core.tables import JSON_LINES_SUFFIXES, read_json_lines
from zoomqa.documents.document import STDIN, Document
from zoomqa.documents.extract import extract_html, extract_pdf
from zoomqa.documents.folders import files_below

logger = logging.getLogger(__name__)

_EXTRACTORS = {".html": extract_html, ".htm": extract_html, ".pdf": extract_pdf}
_SUFFIXES = (".txt", ".md", ".markdown", *_EXTRACTORS, *JSON_LINES_SUFFIXES)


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


def _read_source(source: Document | str | PathLike[str], skipped: set[Path]) -> Iterable[Document]:
    if isinstance(source, Document):
        return [source]
    if source == STDIN:
        text = decode(sys.stdin.buffer.read(), "stdin")
        return [_with_text(Document("stdin", text, origin=STDIN))]
    path = Path(source)
    return _read_folder(path, skipped) if path.is_dir() else _read_file(path)


def _read_folder(folder: Path, skipped: set[Path]) -> Iterator[Document]:
    """One stray file doesn't stop a whole collection, but each is named as it is skipped."""

    def skip(path: Path, cause: object) -> None:
        logger.warning("skipped %s", cause)
        skipped.add(path)

    found = False
    for path in files_below(folder, skip):
        try:
            if path.suffix.lower() not in _SUFFIXES:
                raise ZoomQAError(f"{path}: not a .txt, .md, .html, .pdf or .jsonl file")
            yield from _read_file(path)
            found = True
        except ZoomQAError as error:
            skip(path, error)
    if not found:
        raise ZoomQAError(f"{folder}: holds no readable .txt, .md, .html, .pdf or .jsonl file")


def _read_file(path: Path) -> list[Document]:
    suffix = path.suffix.lower()
    if suffix in JSON_LINES_SUFFIXES:
        return _read_json_documents(path)
    text, landmarks = _EXTRACTORS[suffix](path) if suffix in _EXTRACTORS else (read_text(path), ())
    real = str(path.resolve())
    return [_with_text(Document(str(path), text, landmarks=landmarks, file=real, origin=real))]


def _read_json_documents(path: Path) -> list[Document]:
    documents, real = [], str(path.resolve())
    for row in read_json_lines(path):
        name = row.optional("id")
        file = "" if name else row.place.replace(str(path), real, 1)
        landmarks = ((0, row.place),)
        documents.append(
            Document(
                name or row.place, row.text("text"), landmarks=landmarks, file=file, origin=real
            )
        )
    if not documents:
        raise ZoomQAError(f"{path}: holds no documents")
    return documents


def _with_text(document: Document) -> Document:
    if not document.text.strip():
        raise ZoomQAError(f"{document.id}: the document is empty")
    return document
