"""PDF, through PDFium: from glyphs to lines, and from lines to blocks."""

import json
import logging
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.document import Document
from zoomqa.documents.formats.pdf.blocks import add_blocks
from zoomqa.documents.formats.pdf.furniture import without_furniture
from zoomqa.documents.formats.pdf.headings import mark_headings
from zoomqa.documents.formats.pdf.lines import Fragment, body_size, lines_of, with_columns_apart
from zoomqa.documents.formats.writer import MAX_CHARACTERS, Writer

logger = logging.getLogger(__name__)

MAX_MEMORY = 1 << 30
MAX_PAGE_SECONDS = 20


def read(data: bytes, name: str) -> Document:
    details, *contents = _extracted(data, name)
    pages = [
        lines_of(number, map(Fragment.of, page["fragments"]), map(Fragment.of, page["fields"]))
        for number, page in enumerate(contents, start=1)
    ]
    blank = [str(number) for number, lines in enumerate(pages, start=1) if not lines]
    if len(blank) == len(pages):
        raise ZoomQAError(f"{name}: this PDF holds no text; if it is a scan, run OCR on it first")
    if blank:
        logger.warning("%s: no text on page %s (blank, or a scan)", name, ", ".join(blank))
    size, writer = body_size(pages), Writer(name)
    pages = [with_columns_apart(lines) for lines in without_furniture(pages, size)]
    mark_headings(pages, details["outline"], size)
    add_blocks(writer, pages, size)
    return writer.document(title=details["title"])


def _extracted(data: bytes, name: str) -> list[dict[str, Any]]:
    command = [sys.executable, "-P", "-m", "worker", str(MAX_MEMORY), str(MAX_PAGE_SECONDS)]
    environment = os.environ | {
        "PYTHONPATH": os.pathsep.join(filter(None, [str(Path(__file__).parent), *sys.path]))
    }
    pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    parts, characters = [], 0
    with subprocess.Popen(command, env=environment, **pipes) as worker:
        try:
            assert worker.stdin and worker.stdout
            with worker.stdin:
                worker.stdin.write(data)
            for line in worker.stdout:
                parts.append(_checked(json.loads(line), name))
                characters += sum(len(each["text"]) + 1 for each in parts[-1].get("fragments", []))
                if characters > MAX_CHARACTERS:
                    raise ZoomQAError(
                        f"{name}: unpacks to over the limit of {MAX_CHARACTERS:,} characters"
                    )
            worker.wait()
        finally:
            worker.kill()
    if worker.returncode == -signal.SIGPROF:
        raise ZoomQAError(f"{name}: a page is over the limit of {MAX_PAGE_SECONDS} s to read")
    if worker.returncode:
        raise ZoomQAError(
            f"{name}: not a readable PDF (it is damaged, or a page unpacks to over the limit of "
            f"{MAX_MEMORY >> 20:,} MiB)"
        )
    return parts


def _checked(part: dict[str, Any], name: str) -> dict[str, Any]:
    if "error" not in part:
        return part
    if "password" in part["error"].lower():
        raise ZoomQAError(f"{name}: this PDF needs a password")
    raise ZoomQAError(f"{name}: not a readable PDF ({part['error']})")
