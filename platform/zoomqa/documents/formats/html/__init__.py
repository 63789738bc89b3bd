"""HTML and XHTML, through Lexbor's HTML5 parser."""

import logging

from zoomqa.documents.document import Document
from zoomqa.documents.formats import suffix_of
from zoomqa.documents.formats.aligner import Aligner
from zoomqa.documents.formats.html.css import Linked
from zoomqa.documents.formats.html.source import SourceLines, as_html, parsed, source_of
from zoomqa.documents.formats.html.walker import Walker
from zoomqa.documents.formats.writer import Writer

logger = logging.getLogger(__name__)

_EMBEDDING = "frame[src], iframe[src], iframe[srcdoc], embed[src], object[data]"


def read(data: bytes, name: str) -> Document:
    writer = Writer(name)
    title = add_page(data, writer, name, is_xml=suffix_of(name) == "xhtml")
    return writer.document(title=title)


def add_html(source: str, target: Writer | Aligner) -> None:
    """For HTML that is part of another format, which says where it is."""
    Walker(parsed(as_html(source)), target).walk()


def add_page(
    data: bytes,
    writer: Writer,
    name: str,
    *,
    is_xml: bool,
    part: str = "",
    linked: Linked | None = None,
) -> str:
    """Its text is placed by the file's `name`, the `part` and the line. It returns the title."""
    source = as_html(source_of(data, name + part), is_xml)
    page = parsed(source)
    walker = Walker(page, writer, SourceLines(source, part), linked)
    walker.walk()
    if walker.has_script and walker.hidden_characters > walker.seen_characters:
        logger.warning(
            "%s: most of its text is hidden and is left out, though a script may show it",
            name + part,
        )
    if frames := page.css(_EMBEDDING):
        logger.warning("%s: %d framed or embedded pages are not read", name + part, len(frames))
    if part and not walker.seen_characters and page.css_first("img, image"):
        logger.warning("%s: holds only pictures, which are not read", name + part)
    title = page.css_first("head > title")
    return " ".join(title.text().split()) if title else ""
