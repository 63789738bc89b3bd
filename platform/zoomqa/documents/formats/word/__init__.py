"""Word, as it is shown with every tracked change accepted."""

from email import message_from_bytes, policy
from functools import partial
from pathlib import PurePosixPath

from zoomqa.core.files import decode
from zoomqa.documents.document import Document
from zoomqa.documents.formats.html import add_html
from zoomqa.documents.formats.html.source import source_of
from zoomqa.documents.formats.office.package import Part
from zoomqa.documents.formats.word import margins
from zoomqa.documents.formats.word.blocks import Block
from zoomqa.documents.formats.word.fields import Fields
from zoomqa.documents.formats.word.markup import W, integer
from zoomqa.documents.formats.word.notes import Notes
from zoomqa.documents.formats.word.numbering import Counters, Lists
from zoomqa.documents.formats.word.package import WordPackage
from zoomqa.documents.formats.word.pages import Pages
from zoomqa.documents.formats.word.story import Story
from zoomqa.documents.formats.word.styles import Styles
from zoomqa.documents.formats.word.writing import CountingWriter, write_flow
from zoomqa.documents.formats.writer import Marks, Writer


def read(data: bytes, name: str) -> Document:
    writer = CountingWriter(name)
    _add_document(writer, WordPackage(data, name), is_merged=False)
    return writer.document()


def _add_document(writer: CountingWriter, package: WordPackage, is_merged: bool) -> None:
    """One that is merged into another has neither pages nor headers of its own."""
    document = package.main("word/document.xml")
    body = document.root.find(f"{W}body")
    if body is None:
        raise ValueError("it holds no Word document")
    styles = Styles(document.root_of("styles"))
    lists = Lists(document.root_of("numbering"), styles)
    sections = list(body.iter(f"{W}sectPr"))
    pages, add_file = Pages(sections), partial(_add_file, package)
    notes = {
        f"{W}{kind}Reference": Notes(kind, document, lists) for kind in ("footnote", "endnote")
    }
    story = Story(document, styles, Counters(lists), add_file, pages, notes=notes)
    blocks = list(story.blocks(body))
    if is_merged:
        write_flow(writer, blocks, {})
        return
    pages.finish(_saved_page_count(document))
    running: dict[str, list[Block]] = {"header": [], "footer": []}
    for kind, own in running.items():
        for part in margins.shown_parts(kind, document, sections):
            story = Story(part, styles, Counters(lists), add_file, fields=Fields(is_running=True))
            own += story.blocks(part.root)
        pages.are_printed |= margins.remove_page_numbers(own)
    write_flow(writer, blocks, running, pages.place)


def _saved_page_count(document: Part) -> int:
    """Other programs leave their template's figures, which the count of characters gives away."""
    statistics = document.package.root("docProps/app.xml")
    if statistics is None:
        return 0
    pages = integer(statistics.findtext("{*}Pages"), 0)
    saved = integer(statistics.findtext("{*}Characters"), 0)
    characters = sum(len(text.text or "") for text in document.root.iter(f"{W}t"))
    return pages if pages > 1 or characters / 2 < saved < characters * 2 else 0


def _add_file(package: WordPackage, path: str, writer: Writer, marks: Marks) -> None:
    assert isinstance(writer, CountingWriter)
    data, suffix = package.read(path), PurePosixPath(path).suffix.lower()
    if not data:
        writer.leave_out("a file that Word merges in, which is missing", marks)
    elif data.startswith(b"PK"):
        _add_document(writer, WordPackage(data, package.name, package), is_merged=True)
    elif suffix in (".htm", ".html", ".xhtml"):
        add_html(source_of(data, package.name), writer)
    elif suffix in (".mht", ".mhtml") and (page := _page_in_archive(data)):
        add_html(page, writer)
    elif suffix == ".txt":
        for line in decode(data, package.name).splitlines():
            writer.add("paragraph", line, marks)
    else:
        writer.leave_out(f"a file that Word merges in ({PurePosixPath(path).name})", marks)


def _page_in_archive(data: bytes) -> str:
    page = message_from_bytes(data, policy=policy.default).get_body(("html",))
    return page.get_content() if page else ""
