"""A PDF's page as it is printed, from an upload's bytes or from an indexed document's file."""

import asyncio
import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from cachetools import LRUCache

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats.pdf import page_printer
from zoomqa.documents.splitting.passage import Passage
from zoomqa.index.index import Index
from zoomqa_serve.extraction import Extracted, Upload, extract, output_of
from zoomqa_serve.layout import SentDocument, document_of
from zoomqa_serve.settings import ServiceSettings

_REMEMBERED_FILES = 1000
_CHANGED = "the document's file has changed or gone since it was indexed"


class Pdf(NamedTuple):
    content: bytes
    indexed: str | None = None  # The digest of the text that the index has for it.


class PageRequest(NamedTuple):
    pdf: Pdf
    number: int


def indexed_pdf(index: Index, document_id: str, most_bytes: int) -> Pdf:
    """No message says where the file is."""
    file = index.origin(document_id)
    if not file.lower().endswith(".pdf"):
        raise ZoomQAError("the document did not come from a PDF file")
    # A link in its place could lead to what the caller may not read.
    if os.path.realpath(file) != file or not os.path.isfile(file):  # noqa: PTH113 (never raises)
        raise ZoomQAError(_CHANGED)
    try:
        with Path(file).open("rb") as stream:
            content = stream.read(most_bytes + 1)
    except OSError as error:
        raise ZoomQAError(f"the document's file can't be read ({error.strerror})") from error
    if len(content) > most_bytes:
        raise ZoomQAError(f"the document's file is over the limit of {most_bytes:,} bytes")
    return Pdf(content, _digest("".join(each.text for each in index.text_of(document_id))))


class Printer:
    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        self._digests = LRUCache[bytes, str](_REMEMBERED_FILES)

    async def page(self, request: PageRequest) -> bytes:
        """Gives the response, which is JSON already."""
        pdf, number = request
        if pdf.indexed and pdf.indexed != await self._text_digest(pdf.content):
            raise ZoomQAError(_CHANGED)
        printer = page_printer(number, self._settings.extraction_memory_mb << 20)
        (response,) = await output_of(printer, pdf.content, self._settings)
        if "image" not in (printed := json.loads(response)):
            raise ZoomQAError(f"the file ends at page {printed['pages']:,}")
        return response

    async def _text_digest(self, content: bytes) -> str:
        """What `Pdf.indexed` would be, if this file were indexed now."""
        key = hashlib.sha256(content).digest()
        if key not in self._digests:
            extracted = await extract(Upload(content, "pdf"), self._settings)
            self._digests[key] = _digest(await asyncio.to_thread(_indexed_text, extracted))
        return self._digests[key]


def _indexed_text(extracted: Extracted) -> str:
    """An index keeps the text from the first region to the last."""
    document = document_of(SentDocument("", extracted.text, extracted.layout))
    regions = Passage.whole(document).regions()
    return extracted.text[regions[0].start : regions[-1].end] if regions else ""


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
