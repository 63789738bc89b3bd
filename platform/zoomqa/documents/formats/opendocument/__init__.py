"""OpenDocument texts and presentations, with every tracked change accepted."""

from collections.abc import Iterator
from dataclasses import replace

from zoomqa.documents.document import Document
from zoomqa.documents.formats.flow.writing import CountingWriter, write_flow
from zoomqa.documents.formats.office.elements import Element, attributes_of, tag_of
from zoomqa.documents.formats.office.package import Package
from zoomqa.documents.formats.opendocument.file import File
from zoomqa.documents.formats.opendocument.numbering import Numbering
from zoomqa.documents.formats.opendocument.presentation import Presentation
from zoomqa.documents.formats.opendocument.story import Story
from zoomqa.documents.formats.slides.writing import slides_document


def read(data: bytes, name: str) -> Document:
    file = File(Package(data, name))
    if tag_of(file.body) == "text":
        return _text(file, CountingWriter(name))
    if tag_of(file.body) != "presentation":
        raise ValueError("it holds neither a text nor a presentation")
    return slides_document(name, Presentation(file).slides(), file.title())


def _text(file: File, writer: CountingWriter) -> Document:
    story = Story(file, file.styles, Numbering(file.styles))
    body = list(story.blocks(file.body))
    margin = replace(story, styles=file.master_styles, is_running=True)
    parts = [part for master in _used_masters(file) for part in master]
    shown = [part for part in parts if attributes_of(part).get("display") != "false"]
    running = {
        kind: [b for part in shown if tag_of(part).startswith(kind) for b in margin.blocks(part)]
        for kind in ("header", "footer")
    }
    write_flow(writer, body, running)
    return writer.document(title=file.title())


def _used_masters(file: File) -> Iterator[Element]:
    """A template has styles for pages, with headers, that a document may never use."""
    pages = (each for each in file.masters if tag_of(each) == "master-page")
    masters = {attributes_of(page).get("name", ""): page for page in pages}
    styles = (
        file.styles.of(each, "table" if tag_of(each) == "table" else "paragraph")
        for each in file.body.iter("{*}p", "{*}h", "{*}table")
    )
    names = [style.get("master-page-name", "") for style in styles]
    usual = "Standard" if "Standard" in masters else next(iter(masters), "")
    for name in names if names and names[0] else [usual, *names]:
        while (master := masters.pop(name, None)) is not None:
            yield master
            name = attributes_of(master).get("next-style-name", "")
