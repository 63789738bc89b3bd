"""Word, as it is shown with every tracked change accepted."""

import logging
from email import message_from_bytes, policy
from functools import partial
from pathlib import PurePosixPath

from lxml import etree

from zoomqa.core.files import decode
from zoomqa.documents.document import Document
from zoomqa.documents.formats.drawings.charts import add_chart
from zoomqa.documents.formats.drawings.diagrams import add_diagram
from zoomqa.documents.formats.html import add_html
from zoomqa.documents.formats.html.source import source_of
from zoomqa.documents.formats.word import margins
from zoomqa.documents.formats.word.blocks import Block, Embedded
from zoomqa.documents.formats.word.fields import Fields
from zoomqa.documents.formats.word.markup import W, integer
from zoomqa.documents.formats.word.notes import Notes
from zoomqa.documents.formats.word.numbering import Counters, Lists
from zoomqa.documents.formats.word.package import Package, Part, Size
from zoomqa.documents.formats.word.pages import Pages
from zoomqa.documents.formats.word.simplify import NOT_FILLED_IN
from zoomqa.documents.formats.word.story import Story
from zoomqa.documents.formats.word.styles import Styles
from zoomqa.documents.formats.word.writing import CountingWriter, Writing

logger = logging.getLogger(__name__)


def read(data: bytes, name: str) -> Document:
    writer = CountingWriter(name)
    _add_document(writer, Package(data, name, Size()), is_merged=False)
    for what, places in writer.unread.items():
        more = f", and {len(places) - 1:,} more after it" if len(places) > 1 else ""
        logger.warning("%s%s: left out %s%s", name, places[0], what, more)
    return writer.document()


def _add_document(writer: CountingWriter, package: Package, is_merged: bool) -> None:
    """One that is merged into another has neither pages nor headers of its own."""
    document = package.main()
    body = document.root.find(f"{W}body")
    styles = Styles(document.root_of("styles"))
    lists = Lists(document.root_of("numbering"), styles)
    sections = list(body.iter(f"{W}sectPr"))
    pages = Pages(sections)
    notes = {
        f"{W}{kind}Reference": Notes(kind, document, lists) for kind in ("footnote", "endnote")
    }
    blocks = list(Story(document, styles, Counters(lists), pages, notes=notes).blocks(body))
    pages.finish(_saved_page_count(document))

    embed = partial(_embed, writer, package)
    said: set[object] = {NOT_FILLED_IN}
    for kind in () if is_merged else ("header", "footer"):
        running: list[Block] = []
        for part in margins.shown_parts(kind, document, sections):
            story = Story(part, styles, Counters(lists), fields=Fields(is_running=True))
            running += story.blocks(part.root)
        pages.are_printed |= margins.remove_page_numbers(running)
        writer.margin = kind
        Writing(writer, pages.place, embed).write(list(margins.without_repeats(running, said)))
        writer.margin = ""
    Writing(writer, (lambda page: "") if is_merged else pages.place, embed).write(blocks)


def _saved_page_count(document: Part) -> int:
    """Other programs leave their template's figures, which the count of characters gives away."""
    statistics = document.package.part("docProps/app.xml")
    if statistics is None:
        return 0
    pages = integer(statistics.root.findtext("{*}Pages"), 0)
    saved = integer(statistics.root.findtext("{*}Characters"), 0)
    characters = sum(len(text.text or "") for text in document.root.iter(f"{W}t"))
    return pages if pages > 1 or characters / 2 < saved < characters * 2 else 0


def _embed(writer: CountingWriter, package: Package, embedded: Embedded, place: str) -> None:
    data, suffix = package.read(embedded.path), PurePosixPath(embedded.path).suffix.lower()
    marks = [(0, place)]
    if not data:
        writer.leave_out(f"a {embedded.kind} that is missing, or kept in another file", place)
    elif embedded.kind != "file":
        try:
            (add_chart if embedded.kind == "chart" else add_diagram)(writer, data, marks)
        except etree.XMLSyntaxError:
            writer.leave_out(f"a damaged {embedded.kind}", place)
    elif data.startswith(b"PK"):
        _add_document(writer, Package(data, package.name, package.size), is_merged=True)
    elif suffix in (".htm", ".html", ".xhtml"):
        add_html(source_of(data, package.name), writer)
    elif suffix in (".mht", ".mhtml") and (page := _page_in_archive(data)):
        add_html(page, writer)
    elif suffix == ".txt":
        for line in decode(data, package.name).splitlines():
            writer.add("paragraph", line, marks)
    else:
        writer.leave_out(f"a file that Word merges in ({PurePosixPath(embedded.path).name})", place)


def _page_in_archive(data: bytes) -> str:
    page = message_from_bytes(data, policy=policy.default).get_body(("html",))
    return page.get_content() if page else ""
