"""A table's rows, and the kinds of cell in them."""

import re
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from zoomqa.documents.structure import Value
from zoomqa.text.regions import Span

CELL_SEPARATOR = " | "
_MAX_REPEATED_CHARACTERS = 200
_MAX_TITLE_ROWS = 20
_MAX_AMOUNT_CHARACTERS = 40
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d\b)[^\w]{0,6}\d[\d.,\s]*[^\w]{0,4}")  # But not a year.
_YEARS = frozenset(range(1900, 2100))
_PLACEHOLDER = re.compile(
    r"\W*|[#\[].*|n[/.]?a\.?|tb[acd]|nil|none|null|nan|unknown", re.IGNORECASE
)


class TableRow(NamedTuple):
    span: Span
    cells: tuple[str, ...]
    is_header: bool | None = None  # None where the format doesn't say.
    values: tuple[Value, ...] = ()
    merged: tuple[str, ...] = ()


class _Repeated(str):
    """It reads as any text, and `merged_figures` can still tell it."""


def title_depth(rows: Sequence[TableRow]) -> int:
    """How many rows, such as a title and a date, stand above the table proper."""
    widths = [max(n for n, cell in enumerate(row.cells, start=1) if cell) for row in rows]
    widest_title = min(median(widths or [0]) - 1, 2)
    for number, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        # A title across the table is often set as its header, which then comes after it.
        is_last = number + 1 == len(rows)
        is_title = widths[number] == 1 and not is_last and rows[number + 1].is_header is None
        if (row.is_header and not is_title) or not row.cells[0] or widths[number] > widest_title:
            return number
    return 0


def is_amount(cell: str) -> bool:
    return len(cell) < _MAX_AMOUNT_CHARACTERS and _AMOUNT.fullmatch(cell) is not None


def is_figure(cell: str, value: Value) -> bool:
    """A spreadsheet knows that "22 kg" is one, and that "1.10.2025" is not. Nor is a year."""
    if value is None:
        return is_amount(cell)
    return isinstance(value, float) and not (value in _YEARS and f"{value:.0f}" in cell)


def is_placeholder(cell: str) -> bool:
    """What stands where a figure is missing."""
    return _PLACEHOLDER.fullmatch(cell) is not None


def is_subheading(row: TableRow, columns: Sequence[str]) -> bool:
    """A row of one cell, such as "Current assets:", which those below it belong to."""
    return max(len(columns), len(row.cells)) > 1 and not any(row.cells[1:])


def repeated(text: str) -> str:
    """A merged cell in its later rows and columns. The whole of it stands in the first."""
    is_short = len(text) <= _MAX_REPEATED_CHARACTERS
    return _Repeated(text) if is_short else f"{text[:_MAX_REPEATED_CHARACTERS]}…"


def merged_figures(cells: Sequence[str]) -> tuple[str, ...]:
    return tidy([c for c in cells if isinstance(c, _Repeated) and any(map(str.isdigit, c))])


def tidy(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(" ".join(cell.split()) for cell in cells)


def without_margins(rows: Sequence[TableRow]) -> list[TableRow]:
    """Leaves out empty rows, and the empty columns before the first that is used."""
    rows = [row for row in rows if any(row.cells)]
    firsts = (next(n for n, cell in enumerate(row.cells) if cell) for row in rows)
    margin = min(firsts, default=0)
    return [row._replace(cells=row.cells[margin:], values=row.values[margin:]) for row in rows]
