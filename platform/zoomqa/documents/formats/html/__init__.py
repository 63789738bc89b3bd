"""HTML and XHTML, through Lexbor's HTML5 parser."""

import re

from selectolax.lexbor import LexborHTMLParser

from zoomqa.core.files import decode
from zoomqa.documents.document import Document
from zoomqa.documents.formats.aligner import Aligner
from zoomqa.documents.formats.html.lines import SourceLines
from zoomqa.documents.formats.html.visibility import apply_style_sheets
from zoomqa.documents.formats.html.walker import Walker
from zoomqa.documents.formats.writer import Writer

# XHTML may close these at once. HTML would take the rest of the page for their content.
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe|a)\b([^<>]*)/>", re.IGNORECASE)


def read(data: bytes, name: str) -> Document:
    # The parser applies a BOM or a declared charset, and leaves other bytes as they are.
    source = decode(LexborHTMLParser(data, encoding=True).raw_html, name)
    writer = Writer(name)
    title = add_html(source, writer, SourceLines(source))
    return writer.document(title=title)


def add_html(source: str, target: Writer | Aligner, lines: SourceLines | None = None) -> str:
    """Adds the blocks of a page or a fragment, and returns its title."""
    page = LexborHTMLParser(_SELF_CLOSED.sub(_opened_and_closed, source))
    title = page.css_first("head > title")
    apply_style_sheets(page)
    if page.body:
        Walker(target, lines).walk(page.body)
    return " ".join(title.text().split()) if title else ""


def _opened_and_closed(tag: re.Match[str]) -> str:
    is_part_of_address = not tag[2].rstrip().endswith(("'", '"')) and "=" in tag[2]
    return tag[0] if is_part_of_address else f"<{tag[1]}{tag[2]}></{tag[1]}>"
