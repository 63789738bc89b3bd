"""What a graphic frame holds: a table, a chart, SmartArt, or an object from another program."""

from functools import partial

from zoomqa.documents.formats.drawings.graphics import graphic_in
from zoomqa.documents.formats.drawings.text import styled_paragraphs
from zoomqa.documents.formats.flow.blocks import BULLET, Block, Table
from zoomqa.documents.formats.flow.paragraphs import paragraphs
from zoomqa.documents.formats.flow.tables import SpanningCell, table_of
from zoomqa.documents.formats.office.elements import Element, is_on, tag_of
from zoomqa.documents.formats.office.package import Part
from zoomqa.documents.formats.slides.writing import add_table
from zoomqa.documents.formats.writer import Adder


def content_of(frame: Element, part: Part) -> Adder | str:
    """What writes it, or else what to call it in a warning."""
    content = frame.find("{*}graphic/{*}graphicData/*")
    kind = "" if content is None else tag_of(content)
    if kind == "tbl":
        return partial(add_table, _table(content))
    if graphic := graphic_in(frame, part):
        return graphic.add
    if (embedded := frame.find(".//{*}oleObj")) is not None:
        return f"an embedded object ({embedded.get('progId') or embedded.get('name', 'unnamed')})"
    # A zoom is a small picture of another slide.
    return "" if kind.endswith("Zm") else "an object of an unknown kind"


def _table(table: Element) -> Table:
    has_header = any(is_on(own.get("firstRow")) for own in table.iterfind("{*}tblPr"))
    rows = [
        [
            SpanningCell(_blocks(cell), int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1)))
            for cell in row.iterfind("{*}tc")
            # One that is covered may keep text, which isn't shown.
            if not (is_on(cell.get("hMerge")) or is_on(cell.get("vMerge")))
        ]
        for row in table.iterfind("{*}tr")
    ]
    return table_of(rows, header_rows=int(has_header))


def _blocks(cell: Element) -> list[Block]:
    return [
        block
        for own in styled_paragraphs(cell)
        for block in paragraphs(
            own.text, label=BULLET if own.is_listed else None, is_bold=own.is_bold
        )
    ]
