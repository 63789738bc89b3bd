"""A table's rows and cells, with the columns that each cell covers and the page of each row."""

from collections.abc import Callable, Iterable
from itertools import accumulate

from zoomqa.documents.formats.flow.blocks import Block, Cell, Paragraph, Row, Table
from zoomqa.documents.formats.flow.tables import MAX_COLUMNS, SLIVER
from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.word.markup import W, child, integer, is_on, value
from zoomqa.documents.formats.word.pages import Pages, Position

Reader = Callable[[Element], Iterable[Block]]


def read_table(table: Element, read: Reader, pages: Pages) -> Table:
    columns = table.iterfind(f"{W}tblGrid/{W}gridCol")
    widths = (integer(column.get(f"{W}w"), SLIVER) for column in columns)
    slivers = list(accumulate((0 < width < SLIVER for width in widths), initial=0))

    def column_at(edge: int) -> int:
        return min(edge - slivers[min(edge, len(slivers) - 1)], MAX_COLUMNS)

    was_in_table, pages.in_table = pages.in_table, True
    rows = [
        _row(row, read, pages, column_at)
        for row in table.iterchildren(f"{W}tr")
        if not is_on(row, "trPr", "hidden")
    ]
    pages.in_table = was_in_table
    return Table(rows)


def _row(row: Element, read: Reader, pages: Pages, column_at: Callable[[int], int]) -> Row:
    cells: list[Cell] = []
    edge = integer(value(row, "trPr", "gridBefore"), 0)
    top = bottom = pages.position
    page = 0
    for cell in row.iterchildren(f"{W}tc"):
        pages.position = top  # A break across the row may be saved in each of its cells.
        blocks = list(read(cell))
        bottom = max(bottom, pages.position)
        page = page or next((b.pages[0] for b in blocks if isinstance(b, Paragraph) and b.pages), 0)
        if page > top.page:
            top = Position(page)
        properties = child(cell, "tcPr")
        start, edge = edge, edge + integer(value(properties, "gridSpan"), 1)
        if cells and _goes_on(properties, "hMerge"):
            cells[-1] = cells[-1]._replace(end=column_at(edge))
        else:
            continues = _goes_on(properties, "vMerge")
            cells.append(Cell(blocks, column_at(start), column_at(edge), continues))
    pages.position = bottom._replace(is_fresh=False)
    return Row(cells, is_on(row, "trPr", "tblHeader"), page or top.page)


def _goes_on(properties: Element | None, merge: str) -> bool:
    return child(properties, merge) is not None and value(properties, merge) != "restart"
