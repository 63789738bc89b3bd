"""From pages of placed text, real or read by OCR, to a document."""

import logging
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats.ocr.scan import Scan
from zoomqa.documents.formats.pdf.blocks import add_blocks
from zoomqa.documents.formats.pdf.columns import with_columns_apart
from zoomqa.documents.formats.pdf.furniture import furniture_of, places_of, without_furniture
from zoomqa.documents.formats.pdf.headings import mark_headings
from zoomqa.documents.formats.pdf.lines import Line, body_size, lines_of
from zoomqa.documents.formats.pdf.scans import fragments_of_scans
from zoomqa.documents.formats.pdf.worker.cells import Fragment
from zoomqa.documents.formats.writer import Writer

logger = logging.getLogger(__name__)


class Page(NamedTuple):
    fragments: Sequence[Fragment] = ()
    fields: Sequence[Fragment] = ()
    scan: Scan | None = None  # In points.
    label: str = ""
    has_unread_print: bool = False


def laid_out(
    name: str, pages: Sequence[Page], outline: Sequence[tuple[int, str, int]] = ()
) -> Writer:
    scanned = fragments_of_scans({n: page.scan for n, page in enumerate(pages, 1) if page.scan})
    lines = [_lines(n, page, scanned.get(n, [])) for n, page in enumerate(pages, 1)]
    if not any(lines):
        raise ZoomQAError(f"{name}: holds no text, or none that OCR can read")
    _warn(name, pages)
    size, writer = body_size(lines), Writer(name)
    furniture = furniture_of(lines, size)
    lines = [with_columns_apart(each) for each in without_furniture(lines, furniture)]
    mark_headings(lines, outline, size)
    add_blocks(writer, lines, size, places_of([page.label for page in pages], furniture))
    return writer


def _lines(number: int, page: Page, scanned: Sequence[Fragment]) -> list[Line]:
    """What OCR read stands between the real text above it and the rest."""
    real = lines_of(number, page.fragments, page.fields)
    if not scanned:
        return real
    top = max(fragment.baseline for fragment in scanned)
    above = [line for line in real if line.baseline > top and not line.main.angle]
    for line in real:
        line.is_aside = line.is_aside or line.main.angle % 90 != 0  # A watermark.
    return above + lines_of(number, scanned, []) + [line for line in real if line not in above]


def _warn(name: str, pages: Sequence[Page]) -> None:
    faults = {
        "no text on page %s (blank, or a scan)": lambda page: (
            not (page.fragments or page.fields or page.scan)
        ),
        "OCR found no text on page %s": lambda page: page.scan and not page.scan.phrases,
        "OCR is unsure of some text on page %s, which may be misread or missing": lambda page: (
            page.scan and page.scan.phrases and page.scan.is_unsure
        ),
        "any text in the pictures on page %s is not read": lambda page: page.has_unread_print,
        "some characters on page %s can't be read, as their font doesn't name them": lambda page: (
            any("\ufffd" in fragment.text for fragment in page.fragments)
        ),
    }
    for message, has_fault in faults.items():
        if numbers := [number for number, page in enumerate(pages, 1) if has_fault(page)]:
            logger.warning("%s: %s", name, message % _ranges(numbers))


def _ranges(numbers: Iterable[int]) -> str:
    runs = groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    spans = ([number for _, number in run] for _, run in runs)
    return ", ".join(f"{span[0]}-{span[-1]}" if span[1:] else str(span[0]) for span in spans)
