"""Reads any flow of text: the body, a note, a header, a cell, a text box."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from zoomqa.documents.formats.flow.blocks import PAGE, Block, Embedded, Label, Table, Unread
from zoomqa.documents.formats.flow.paragraphs import note_text, paragraphs
from zoomqa.documents.formats.flow.tables import (
    MAX_CELLS,
    SpanningCell,
    embedded_and_unread,
    table_of,
)
from zoomqa.documents.formats.office.elements import Element, attributes_of, tag_of
from zoomqa.documents.formats.opendocument.file import File, is_drawn, is_large_picture
from zoomqa.documents.formats.opendocument.numbering import Count, Numbering
from zoomqa.documents.formats.opendocument.runs import Runs
from zoomqa.documents.formats.opendocument.styles import Settings, Styles, is_hidden, kind_of
from zoomqa.documents.formats.writer import PICTURE

_UNSEEN = ("tracked-changes", "annotation", "forms", "title", "desc")
_ROW_GROUPS = ("table-header-rows", "table-rows", "table-row-group")
_OBJECTS = {"object-ole": "an embedded object", "plugin": "a video", "applet": "a program"}


@dataclass
class Story:
    file: File
    styles: Styles
    numbering: Numbering
    inherited: Settings = field(default_factory=dict)  # From the shape that it is in.
    is_running: bool = False  # In a header or a footer.
    is_matter: bool = False

    def blocks(self, parent: Element) -> Iterator[Block]:
        for element in parent:
            yield from self.blocks_of(element)

    def blocks_of(self, element: Element) -> Iterator[Block]:
        tag, own = tag_of(element), attributes_of(element)
        if self.file.follows_change(element) or tag in _UNSEEN or is_hidden(own):
            return
        if tag in ("p", "h"):
            yield from self._paragraph(element, None)
        elif tag in ("list", "numbered-paragraph"):
            first = element.find(".//{*}p")
            settings = {} if first is None else self.styles.of(first, "paragraph")
            style = own.get("style-name") or settings.get("list-style-name", "")
            count = self.numbering.begin(own, style)
            items = list(element) if tag == "list" else [element]
            yield from self._items(items, count, style, int(own.get("level", 1)))
        elif tag == "table":
            yield self._table(element)
        elif tag == "table-of-content" or tag.endswith("-index"):
            for body in element.iterfind("{*}index-body"):
                yield from replace(self, is_matter=True).blocks(body)
        elif is_drawn(element) and tag == "object":
            chart = self.file.chart(element)
            yield Embedded(chart, PAGE) if chart else Unread("an embedded object", PAGE)
        elif is_drawn(element) and tag in _OBJECTS:
            yield Unread(_OBJECTS[tag], PAGE)
        elif is_drawn(element) and tag == "frame" and is_large_picture(element):
            yield Unread(PICTURE, PAGE)
            yield from self.blocks(element)
        elif is_drawn(element) and (text := self.file.in_line(element)) is not None:
            yield from paragraphs(text)
        else:
            yield from self.blocks(element)

    def _items(self, items: list[Element], count: Count, style: str, level: int) -> Iterator[Block]:
        for item in items:
            own, is_counted = attributes_of(item), tag_of(item) == "list-header"
            for element in item:
                if tag_of(element) == "list":
                    inner = attributes_of(element).get("style-name", style)
                    yield from self._items(list(element), count, inner, level + 1)
                    is_counted = True
                elif tag_of(element) in ("p", "h") and not is_counted:
                    is_counted, label = True, None
                    if not is_hidden(self.styles.of(element, "paragraph")):
                        used = own.get("style-override", style)
                        label = self.numbering.of_item(count, used, level, own.get("start-value"))
                    yield from self._paragraph(element, label)
                elif tag_of(element) != "number":
                    yield from self.blocks_of(element)

    def _paragraph(self, element: Element, label: Label | None) -> Iterator[Block]:
        settings, own = self.styles.of(element, "paragraph"), attributes_of(element)
        kind, level = kind_of(settings)
        if tag_of(element) == "h":
            kind, level = "heading", int(own.get("outline-level", 1))
            is_unnumbered = own.get("is-list-header") == "true" or is_hidden(settings)
            if not (label or is_unnumbered or settings.get("list-style-name") == ""):
                label = self.numbering.of_heading(level, own.get("start-value"))
        runs = Runs(self.file, self.styles, self.is_running)
        text = runs.read(element, self.inherited | settings)
        notes = [(note, list(self._note_blocks(note))) for note in runs.notes]
        yield from paragraphs(
            text,
            "matter" if self.is_matter else kind,
            level,
            label=label,
            is_bold=runs.is_bold,
            notes=[note_text(_name_of(note), blocks) for note, blocks in notes],
        )
        for _, blocks in notes:
            yield from embedded_and_unread(blocks)
        for shape in runs.shapes:
            yield from self.blocks_of(shape)

    def _note_blocks(self, note: Element) -> Iterator[Block]:
        for body in note.iterfind("{*}note-body"):
            yield from self.blocks(body)

    def _table(self, table: Element) -> Table:
        rows: list[list[SpanningCell]] = []
        header_rows = int(attributes_of(table).get("use-first-row-styles") == "true")
        for row in _rows(table):
            own, cells = attributes_of(row), list[SpanningCell]()
            for element in row.iterfind("{*}table-cell"):
                settings = attributes_of(element)
                spans = (int(settings.get(f"number-{n}-spanned", 1)) for n in ("columns", "rows"))
                cell = SpanningCell(list(self.blocks(element)), *spans)
                repeats = int(settings.get("number-columns-repeated", 1))
                if cell == SpanningCell([]) and element.getnext() is None:  # They fill the row out.
                    repeats = 1
                self.file.package.count(repeats, "cells", MAX_CELLS)
                cells += [cell] * repeats
            repeats = int(own.get("number-rows-repeated", 1))
            repeats = repeats if any(cell.blocks for cell in cells) else 1
            self.file.package.count((repeats - 1) * len(cells), "cells", MAX_CELLS)
            if own.get("visibility", "visible") == "visible":
                rows += [cells] * repeats
            if tag_of(row.getparent()) == "table-header-rows":
                header_rows = len(rows)
        return table_of(rows, header_rows)


def _rows(parent: Element) -> Iterator[Element]:
    for element in parent:
        if tag_of(element) == "table-row":
            yield element
        elif tag_of(element) in _ROW_GROUPS and attributes_of(element).get("display") != "false":
            yield from _rows(element)


def _name_of(note: Element) -> str:
    kind = attributes_of(note).get("note-class", "footnote")
    return f"{kind} {note.findtext('{*}note-citation', '')}".strip()
