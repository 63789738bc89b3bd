"""PDFium, as a program: a PDF on standard input, and a line of JSON for each page on the output.

In a process of its own it can be held to limits and can crash alone, and it is not thread-safe.
It imports nothing of ZoomQA's, so that it starts quickly.
"""

import json
import resource
import signal
import sys
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium

from .forms import fields_of
from .fragments import fragments_of
from .glyphs import glyphs_of
from .rules import Rules


def main(memory: int, page_seconds: int) -> None:
    data = sys.stdin.buffer.read()
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if ceiling == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (memory + len(data), ceiling))
    signal.setitimer(signal.ITIMER_PROF, page_seconds)  # Unhandled, its signal ends the process.
    try:
        pdf = pdfium.PdfDocument(data)
        pdf.init_forms()
        _emit(outline=list(_outline(pdf)), title=pdf.get_metadata_value("Title"))
        for number in range(len(pdf)):
            signal.setitimer(signal.ITIMER_PROF, page_seconds)
            page = pdf[number]
            fragments = fragments_of(glyphs_of(page.get_textpage()), Rules(page))
            _emit(
                fragments=[vars(each) for each in fragments],
                fields=[vars(each) for each in fields_of(pdf, page)],
            )
            page.close()
    except pdfium.PdfiumError as error:
        _emit(error=str(error))


def _emit(**content: Any) -> None:
    print(json.dumps(content), flush=True)


def _outline(pdf: Any) -> Iterator[tuple[int, str, int]]:
    for bookmark in pdf.get_toc():
        destination = bookmark.get_dest()
        if destination and (page := destination.get_index()) is not None:
            try:
                yield page, bookmark.get_title(), bookmark.level + 1
            except UnicodeDecodeError:  # Its heading is still found by its font.
                continue


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
