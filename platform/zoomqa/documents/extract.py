"""The text of HTML and PDF files, with landmarks that lead back to the source."""

import io
import logging
import re
from html.parser import HTMLParser
from itertools import accumulate
from pathlib import Path

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.files import read_bytes, read_text
from zoomqa.documents.landmarks import Landmarks

logger = logging.getLogger(__name__)

_HIDDEN_TAGS = frozenset({"script", "style", "template", "noscript"})
_BLOCK_TAG = re.compile(
    "address|article|aside|blockquote|body|caption|d[dlt]|details|div|figcaption|figure|footer"
    "|form|h[1-6r]|header|li|main|nav|[ou]l|option|p|pre|section|summary|table|title|tr"
)
_GAPS = {"br": "\n", "td": " ", "th": " "}


def extract_html(path: Path) -> tuple[str, Landmarks]:
    page = _VisibleText(path)
    page.feed(read_text(path))
    page.close()
    return "".join(page.pieces), tuple(page.landmarks)


class _VisibleText(HTMLParser):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.landmarks: list[tuple[int, str]] = []
        self._path = path
        self._length = 0
        self._gap = ""  # The white space owed before the next words.
        self._hidden_by: str | None = None
        self._preformatted = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _HIDDEN_TAGS:
            self._hidden_by = self._hidden_by or tag
        self._preformatted |= tag == "pre"
        self._separate(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag == self._hidden_by:
            self._hidden_by = None
        self._preformatted &= tag != "pre"
        self._separate(tag)

    def handle_data(self, data: str) -> None:
        if self._hidden_by:
            return
        for number, line in enumerate(data.split("\n")):
            if number or line[:1].isspace():
                self._owe("\n" if number and self._preformatted else " ")
            if line.strip():
                self._add(" ".join(line.split()), self.getpos()[0] + number)
            if line[-1:].isspace():
                self._owe(" ")

    def _separate(self, tag: str) -> None:
        self._owe("\n\n" if _BLOCK_TAG.fullmatch(tag) else _GAPS.get(tag, ""))

    def _owe(self, gap: str) -> None:
        self._gap = max(self._gap, gap, key=["", " ", "\n", "\n\n"].index)

    def _add(self, words: str, line: int) -> None:
        piece = self._gap + words if self.pieces else words
        self.pieces.append(piece)
        self._length += len(piece)
        self.landmarks.append((self._length - len(words), f"{self._path}:{line}"))
        self._gap = ""


def extract_pdf(path: Path) -> tuple[str, Landmarks]:
    import pypdf

    data = read_bytes(path)
    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages]
    except pypdf.errors.FileNotDecryptedError as error:
        raise ZoomQAError(f"{path}: this PDF needs a password") from error
    except Exception as error:  # A damaged file raises almost anything inside pypdf.
        raise ZoomQAError(f"{path}: not a readable PDF ({first_line(error)})") from error
    blank = [str(number) for number, page in enumerate(pages, start=1) if not page.strip()]
    if len(blank) == len(pages):
        raise ZoomQAError(f"{path}: this PDF holds no text; if it is a scan, run OCR on it first")
    if blank:
        logger.warning("%s: no text on page %s (blank, or a scan)", path, ", ".join(blank))
    starts = accumulate((len(page) + 1 for page in pages[:-1]), initial=0)
    landmarks = tuple((start, f"{path}, page {n}") for n, start in enumerate(starts, start=1))
    return "\n".join(pages), landmarks
