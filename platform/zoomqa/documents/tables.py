"""Which of a table's rows are its header, and what they call each column."""

import re
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from zoomqa.text.regions import Span

CELL_SEPARATOR = " | "
_MAX_TITLE_ROWS = 20
_MAX_HEADER_ROWS = 5
_MAX_NAME_CHARACTERS = 200
_MAX_AMOUNT_CHARACTERS = 40
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d\b)[^\w]{0,6}\d[\d.,\s]*[^\w]{0,4}")  # But not a year.


class TableRow(NamedTuple):
    span: Span
    cells: tuple[str, ...]
    is_header: bool | None = None  # None where the format doesn't say.


def title_depth(rows: Sequence[TableRow]) -> int:
    """How many rows, such as a title and a date, stand above the table proper."""
    widths = [max(n for n, cell in enumerate(row.cells, start=1) if cell) for row in rows]
    widest_title = min(median(widths or [0]) - 1, 2)
    for number, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        if row.is_header or not row.cells[0] or widths[number] > widest_title:
            return number
    return 0


def header_depth(rows: Sequence[TableRow]) -> int:
    """How many rows the header takes. It may be several deep."""
    limit = min(len(rows) - 1, _MAX_HEADER_ROWS)
    depth = 0
    while depth < limit and rows[depth].is_header:
        depth += 1
    if depth == 0 and limit > 0 and rows[0].is_header is None and _begins_with_header(rows):
        depth = 1
    if depth and any(map(_has_amounts, rows[depth:])):
        while depth < limit and _goes_on_heading(rows[depth], rows[depth - 1]):
            depth += 1
    return depth


def _begins_with_header(rows: Sequence[TableRow]) -> bool:
    """Two columns are most often names with their values, unless the second holds only figures."""
    first, *rest = rows
    if _has_amounts(first):
        return False
    return len(first.cells) != 2 or all(_has_amounts(row) or not any(row.cells[1:]) for row in rest)


def _goes_on_heading(row: TableRow, above: TableRow) -> bool:
    values = [cell for cell in row.cells[1:] if cell]
    if not values or _has_amounts(row):
        return False
    names = above.cells[1:]
    spans_columns = len(set(names) - {""}) < len(names)
    return not row.cells[0] or spans_columns


def is_amount(cell: str) -> bool:
    return len(cell) < _MAX_AMOUNT_CHARACTERS and _AMOUNT.fullmatch(cell) is not None


def _has_amounts(row: TableRow) -> bool:
    return any(map(is_amount, row.cells[1:]))


def column_names(header: Sequence[TableRow]) -> tuple[str, ...]:
    width = max((len(row.cells) for row in header), default=0)
    names: list[list[str]] = [[] for _ in range(width)]
    for number, row in enumerate(header):
        values = {cell for cell in row.cells[1:] if cell}
        is_last = number == len(header) - 1
        if not values and not is_last:  # A title.
            continue
        if len(values) == 1 and width > 2 and len(header) > 1:  # It is true of every column.
            continue
        spanning = ""
        for column, cell in enumerate(row.cells):
            if column and not is_last:  # A merged cell is saved as its first column's.
                cell = spanning = cell or spanning
            if cell and cell not in names[column]:
                names[column].append(cell)
    return tuple(" ".join(parts)[:_MAX_NAME_CHARACTERS] for parts in names)


def is_subheading(row: TableRow, columns: Sequence[str]) -> bool:
    """A row of one cell, such as "Current assets:", which those below it belong to."""
    return max(len(columns), len(row.cells)) > 1 and not any(row.cells[1:])


def tidy(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(cell.split()) for cell in cells)


def without_margins(rows: Sequence[TableRow]) -> list[TableRow]:
    """Leaves out empty rows, and the empty columns before the first that is used."""
    rows = [row for row in rows if any(row.cells)]
    firsts = (next(n for n, cell in enumerate(row.cells) if cell) for row in rows)
    margin = min(firsts, default=0)
    return [row._replace(cells=row.cells[margin:]) for row in rows]
