"""The program that reads one upload from standard input.

It prints a refusal, as a JSON string; or a line of the handle, the text and the layout, and then
the response.
"""

import hashlib
import json
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.limits import end_with_parent
from zoomqa.core.tables import JSON_LINES_SUFFIXES
from zoomqa.core.warnings import recording_warnings
from zoomqa.documents.document import Document
from zoomqa.documents.formats.recognition import read_file_bytes
from zoomqa.documents.formats.writer import Writer
from zoomqa.documents.query import MAX_DOCUMENT_CHARACTERS
from zoomqa.documents.reading.sources import line_documents
from zoomqa.documents.showing.view import view_of
from zoomqa.documents.splitting.passage import Passage
from zoomqa_serve.layout import layout_of


def main(suffix: str, max_characters: str) -> None:
    end_with_parent()
    name = f"upload.{suffix}"
    lines: Sequence[object]
    try:
        lines = _parsed(sys.stdin.buffer.read(), name, int(max_characters))
    except ZoomQAError as error:
        lines = [str(error).replace(name, "the file")]
    sys.stdout.buffer.writelines(json.dumps(line).encode() + b"\n" for line in lines)


def _parsed(content: bytes, name: str, max_characters: int) -> tuple[list[str], dict[str, Any]]:
    with recording_warnings() as warnings:
        document = _read(content, name)
    warnings = [warning.replace(name, "the file") for warning in warnings]
    if len(document.text) > max_characters:
        warnings.append(f"the file is over the limit of {max_characters:,} characters to ask about")
    layout = layout_of(document)
    handle = hashlib.sha256(json.dumps([document.text, layout]).encode()).hexdigest()
    more = {"layout": layout, "handle": handle, "warnings": warnings}
    return [handle, document.text, layout], view_of(Passage.whole(document)) | more


def _read(content: bytes, name: str) -> Document:
    if name.lower().endswith(tuple(JSON_LINES_SUFFIXES)):
        document = _joined(content, name)
    else:
        document = read_file_bytes(content, name)
    if len(document.text) > MAX_DOCUMENT_CHARACTERS:
        raise ZoomQAError(f"{name}: holds over the limit of {MAX_DOCUMENT_CHARACTERS:,} characters")
    places = tuple((offset, place.removeprefix(name)) for offset, place in document.landmarks)
    return replace(document, landmarks=places)


def _joined(content: bytes, name: str) -> Document:
    """Each line's document is a section, under its id if it has one."""
    writer = Writer(name)
    for document in line_documents(content, name):
        ((_, place),) = document.landmarks
        marks = [(0, place.removeprefix(name))]
        writer.add("heading", document.id.removeprefix(f"{name}, "), marks)
        for paragraph in document.text.split("\n\n"):
            writer.add("paragraph", paragraph, marks)
    return writer.document()


if __name__ == "__main__":
    main(*sys.argv[1:])
