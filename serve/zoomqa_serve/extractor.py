"""The program that reads one upload from standard input.

It prints a refusal, as a JSON string; or a line of the handle, the text and the layout, and then
the response. If it runs out of memory, it fails.
"""

import hashlib
import json
import math
import resource
import signal
import sys
from dataclasses import replace

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.tables import JSON_LINES_SUFFIXES
from zoomqa.core.warnings import recording_warnings
from zoomqa.documents.document import Document
from zoomqa.documents.formats.recognition import read_file_bytes
from zoomqa.documents.formats.writer import Writer
from zoomqa.documents.passage import Passage
from zoomqa.documents.query import MAX_DOCUMENT_CHARACTERS
from zoomqa.documents.sources import line_documents
from zoomqa.documents.view import view_of
from zoomqa_serve.layout import layout_of


def main(suffix: str, seconds: str, memory_mb: str, max_characters: str) -> None:
    signal.alarm(math.ceil(float(seconds)) + 1)  # In case the replica dies, and can't stop us.
    resource.setrlimit(resource.RLIMIT_DATA, (int(memory_mb) << 20,) * 2)
    name = f"upload.{suffix}"
    try:
        with recording_warnings() as warnings:
            document = _read(sys.stdin.buffer.read(), name)
    except ZoomQAError as error:
        # A parser that is refused memory may only say that it failed.
        was_hungry = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10 > int(memory_mb) // 2
        if isinstance(error.__cause__, MemoryError) or (error.__cause__ and was_hungry):
            raise
        print(json.dumps(str(error).replace(name, "the file")))
        return
    warnings = [warning.replace(name, "the file") for warning in warnings]
    if len(document.text) > int(max_characters):
        warnings.append(
            f"the file is over the limit of {int(max_characters):,} characters to ask about"
        )
    layout = layout_of(document)
    handle = hashlib.sha256(json.dumps([document.text, layout]).encode()).hexdigest()
    print(json.dumps([handle, document.text, layout]))
    more = {"layout": layout, "handle": handle, "warnings": warnings}
    print(json.dumps(view_of(Passage.whole(document)) | more))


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
