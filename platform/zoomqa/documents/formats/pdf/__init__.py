"""PDF, through PDFium: from glyphs to lines, and from lines to blocks."""

import json
from pathlib import Path
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.limits import Child, Limits
from zoomqa.documents.document import Document
from zoomqa.documents.formats.ocr.scan import Scan
from zoomqa.documents.formats.pdf.layout import Page, laid_out
from zoomqa.documents.formats.pdf.lines import fragment_of
from zoomqa.documents.formats.pdf.scans import in_points
from zoomqa.documents.formats.writer import check_length

MAX_MEMORY = 1 << 30
MAX_PAGE_SECONDS = 20
OCR_LIMITS = Limits(memory=2 << 30, seconds=180)  # From a file's first scanned page on.

_WORKER_PATH = [str(Path(__file__).parent)]


def read(data: bytes, name: str) -> Document:
    details, *contents = _extracted(data, name)
    writer = laid_out(name, list(map(_page, contents)), details["outline"])
    return writer.document(title=details["title"])


def page_printer(number: int, memory: int) -> Child:
    """Given a PDF, it prints its count of `pages`, and that page's `image` and `words`, if any."""
    return Child("worker.printing", [str(number)], Limits(memory), path=_WORKER_PATH)


def _page(content: dict[str, Any]) -> Page:
    return Page(
        list(map(fragment_of, content["fragments"])),
        list(map(fragment_of, content["fields"])),
        in_points(Scan(*content["scan"]), content["scale"]) if "scan" in content else None,
        content["label"],
        content.get("has_unread_print", False),
    )


def _extracted(data: bytes, name: str) -> list[dict[str, Any]]:
    limits = Limits(MAX_MEMORY, MAX_PAGE_SECONDS)
    parts, characters = [], 0
    with Child("worker", [], limits, path=_WORKER_PATH) as worker:
        worker.allow(limits._replace(memory=limits.memory + len(data)))
        for line in worker.lines(data):
            part = _checked(json.loads(line), name)
            if "ocr_begins" in part:
                limits = OCR_LIMITS
            else:
                parts.append(part)
            worker.allow(limits._replace(memory=limits.memory + len(data)))
            characters += sum(len(each["text"]) + 1 for each in part.get("fragments", []))
            check_length(characters, name)
    if worker.exceeded == "time":
        raise ZoomQAError(f"{name}: a page is over the limit of {limits.seconds:g} s to read")
    if worker.exceeded:
        raise ZoomQAError(
            f"{name}: a page unpacks to over the limit of {limits.memory >> 20:,} MiB"
        )
    if not worker.succeeded:
        raise ZoomQAError(f"{name}: not a readable PDF (it is damaged)")
    return parts


def _checked(part: dict[str, Any], name: str) -> dict[str, Any]:
    if "no_ocr" in part:
        raise ZoomQAError(f"{name}: needs OCR, which can't be loaded ({part['no_ocr']})")
    if "error" not in part:
        return part
    if "password" in part["error"].lower():
        raise ZoomQAError(f"{name}: this PDF needs a password")
    raise ZoomQAError(f"{name}: not a readable PDF ({part['error']})")
