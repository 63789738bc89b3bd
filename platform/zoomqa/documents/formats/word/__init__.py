"""Word, as it is shown with every tracked change accepted."""

from collections.abc import Iterator, Sequence
from email import message_from_bytes, policy
from functools import partial
from pathlib import PurePosixPath

from zoomqa.core.files import decode
from zoomqa.documents.document import Document
from zoomqa.documents.formats.flow.blocks import Block
from zoomqa.documents.formats.flow.writing import CountingWriter, remove_page_numbers, write_flow
from zoomqa.documents.formats.html import add_html
from zoomqa.documents.formats.html.source import source_of
from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.office.package import Part
from zoomqa.documents.formats.word.fields import Fields
from zoomqa.documents.formats.word.markup import W, integer, is_on
from zoomqa.documents.formats.word.numbering import Counters, Lists
from zoomqa.documents.formats.word.package import WordPackage
from zoomqa.documents.formats.word.pages import Pages
from zoomqa.documents.formats.word.story import Notes, Story
from zoomqa.documents.formats.word.styles import Styles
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
        for part in _shown_margins(kind, document, sections):
            story = Story(part, styles, Counters(lists), add_file, fields=Fields(is_running=True))
            own += story.blocks(part.root)
        pages.are_printed |= remove_page_numbers(own)
    write_flow(writer, blocks, running, pages.place)


def _shown_margins(kind: str, document: Part, sections: Sequence[Element]) -> Iterator[Part]:
    """`kind` is "header" or "footer". A section that names none keeps those of the one before."""
    has_even = is_on(document.root_of("settings"), "evenAndOddHeaders")
    current: dict[str, str] = {}
    paths: dict[str, None] = {}
    for section in sections:
        for reference in section.iterchildren(f"{W}{kind}Reference"):
            current[reference.get(f"{W}type", "default")] = document.path_of(reference)
        uses = {"first": is_on(section, "titlePg"), "default": True, "even": has_even}
        paths |= {current[use]: None for use in uses if uses[use] and use in current}
    return filter(None, map(document.package.part, paths))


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
