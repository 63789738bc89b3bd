"""PDFium, as a program: a PDF on standard input, and a line of JSON for each page on the output.

In a process of its own it can be held to limits and can crash alone, and it is not thread-safe.
It imports little of ZoomQA's, so that it starts quickly.
"""

import json
import sys
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium

from zoomqa.core.errors import first_line
from zoomqa.core.limits import end_with_parent

from .forms import fields_of
from .fragments import fragments_of
from .glyphs import glyphs_of
from .paths import strokes_of
from .pictures import is_empty, is_garbled, is_stamped_scan, picture_of, unread_area
from .rules import Rules


def main() -> None:
    end_with_parent()
    try:
        pdf = pdfium.PdfDocument(sys.stdin.buffer.read())
        pdf.init_forms()
        _emit(outline=list(_outline(pdf)), title=pdf.get_metadata_value("Title"))
        for number in range(len(pdf)):
            page = pdf[number]
            _emit(label=_label(pdf, number), **_content(pdf, page))
            page.close()
    except pdfium.PdfiumError as error:
        _emit(error=str(error))
    except ImportError as error:
        _emit(no_ocr=first_line(error))


def _content(pdf: Any, page: Any) -> dict[str, Any]:
    fragments = fragments_of(glyphs_of(page.get_textpage()), Rules(strokes_of(page)))
    fields = list(fields_of(pdf, page))
    if is_garbled(fragments) or not (fragments or fields or is_empty(page)):
        return {"fragments": [], "fields": []} | _by_ocr(page, with_text=True)
    content = {"fragments": list(map(vars, fragments)), "fields": list(map(vars, fields))}
    if (area := unread_area(page)) and _has_print_in_pictures(page):
        if is_stamped_scan(page, fragments, area):
            return content | _by_ocr(page, with_text=False)
        return content | {"has_unread_print": True}
    return content


def _has_print_in_pictures(page: Any) -> bool:
    from zoomqa.documents.formats.ocr import precheck

    return precheck.may_hold_print(picture_of(page, with_text=False, pixels=precheck.PIXELS)[0])


def _by_ocr(page: Any, *, with_text: bool) -> dict[str, Any]:
    _emit(ocr_begins=True)
    picture, scale = picture_of(page, with_text=with_text)
    darkest, lightest = picture.convert("L").getextrema()
    if darkest == lightest:
        return {}
    from zoomqa.documents.formats.ocr.reading import scan_of

    return {"scan": scan_of(picture), "scale": scale}


def _emit(**content: Any) -> None:
    sys.stdout.buffer.write(json.dumps(content).encode() + b"\n")
    sys.stdout.buffer.flush()


def _label(pdf: Any, number: int) -> str:
    try:
        return pdf.get_page_label(number)
    except UnicodeDecodeError:
        return ""


def _outline(pdf: Any) -> Iterator[tuple[int, str, int]]:
    for bookmark in pdf.get_toc():
        destination = bookmark.get_dest()
        if destination and (page := destination.get_index()) is not None:
            try:
                yield page, bookmark.get_title(), bookmark.level + 1
            except UnicodeDecodeError:  # Its heading is still found by its font.
                continue


if __name__ == "__main__":
    main()
