"""What a graphic frame holds: a table, a chart, SmartArt, or an object from another program."""

from collections.abc import Callable
from functools import partial

from lxml import etree

from zoomqa.documents.formats.drawings.charts import add_chart
from zoomqa.documents.formats.drawings.diagrams import add_diagram
from zoomqa.documents.formats.drawings.parts import Element, is_on, tag_of, warn
from zoomqa.documents.formats.drawings.text import styled_paragraphs
from zoomqa.documents.formats.flows import BULLET, Spanning, paragraphs, table_of
from zoomqa.documents.formats.slides.boxes import Adder
from zoomqa.documents.formats.slides.writing import add_table
from zoomqa.documents.formats.word.blocks import Block, Table
from zoomqa.documents.formats.word.package import Link, Package
from zoomqa.documents.formats.writer import Marks, Writer


def content_of(frame: Element, package: Package, links: dict[str, Link]) -> Adder | str:
    """What writes it, or else what to call it in a warning."""
    content = frame.find("{*}graphic/{*}graphicData/*")
    kind = "" if content is None else tag_of(content)
    if kind == "tbl":
        return partial(add_table, _table(content))
    if kind == "chart":
        path = linked(content, links)
        drawn = [
            link.path for link in package.links(path).values() if link.kind == "chartUserShapes"
        ]
        add = partial(add_chart, shapes=package.read(drawn[0]) if drawn else None)
        return partial(_add_part, add, package.read(path), "a chart")
    if kind == "relIds":
        return partial(
            _add_part, add_diagram, package.read(linked(content, links, "dm")), "SmartArt"
        )
    if (embedded := frame.find(".//{*}oleObj")) is not None:
        return f"an embedded object ({embedded.get('progId') or embedded.get('name', 'unnamed')})"
    # A zoom is a small picture of another slide.
    return "" if kind.endswith("Zm") else "an object of an unknown kind"


def linked(reference: Element, links: dict[str, Link], attribute: str = "id") -> str:
    """The path of the part that it refers to."""
    keys = (key for name, key in reference.items() if name.endswith(f"}}{attribute}"))
    return next((links[key].path for key in keys if key in links), "")


def _add_part(
    add: Callable[[Writer, bytes, Marks], None],
    xml: bytes | None,
    what: str,
    writer: Writer,
    marks: Marks,
) -> None:
    try:
        add(writer, xml or b"", marks)
    except (etree.XMLSyntaxError, ValueError):
        warn(writer, marks, f"{what} that is missing or damaged")


def _table(table: Element) -> Table:
    has_header = any(is_on(own.get("firstRow")) for own in table.iterfind("{*}tblPr"))
    rows = [
        [
            Spanning(_blocks(cell), int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1)))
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
