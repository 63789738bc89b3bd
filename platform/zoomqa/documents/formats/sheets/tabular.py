"""A sheet's rows as those of one table, with a cell for each of its columns."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from zoomqa.documents.formats.sheets.grid import Cell, Row
from zoomqa.documents.reading.headers import header_depth
from zoomqa.documents.splitting.tables import TableRow, is_figure, repeated, title_depth

_TOP_ROWS = 30  # Enough to hold titles, a header and some of what it names.
_NOWHERE = (0, 0)


def columns_of(rows: Sequence[Row]) -> list[int]:
    return sorted({column for row in rows for column in row.cells})


def is_bold(row: Row) -> bool:
    return all(cell.is_bold for cell in row.cells.values())


def figure_columns(row: Row) -> set[int]:
    """But for the first, which may be an id."""
    first = min(row.cells)
    return {n for n, cell in row.cells.items() if n > first and is_figure(cell.text, cell.value)}


def has_header(rows: Sequence[Row]) -> bool:
    return _header_depth(rows[:_TOP_ROWS], columns_of(rows[:_TOP_ROWS])) > 0


def table_rows(rows: Sequence[Row]) -> Iterator[TableRow]:
    """Under a header, a cell that is merged across columns stands in each of them."""
    columns = columns_of(rows)
    is_named = _header_depth(rows[:_TOP_ROWS], columns) > 0
    marked = _marked_header(rows, columns)
    for number, row in enumerate(rows):
        yield table_row(row, columns, is_named)._replace(is_header=number in marked or None)


def _header_depth(rows: Sequence[Row], columns: list[int]) -> int:
    if _marked_header(rows, columns):
        return 1
    table = [table_row(row, columns) for row in rows]
    return header_depth(table[title_depth(table) :])


def _marked_header(rows: Sequence[Row], columns: list[int]) -> range:
    """The first full row, if it is bold, and the bold ones that divide its merged cells."""
    top = rows[:_TOP_ROWS]
    full = (n for n, row in enumerate(top) if is_full(row, columns))
    first = next(full, None)
    if first is None or not is_bold(top[first]) or all(map(is_bold, top[first:])):
        return range(0)
    if len(figure_columns(top[first])) == 1 and len(top[first].cells) == 2:  # A total.
        return range(0)
    end = first + 1
    while is_bold(top[end]) and len(top[end].cells) > 1 and _is_divided(top[end - 1], top[end]):
        end += 1
    while first and min(top[first - 1].cells) > columns[0]:  # Names for groups of columns.
        first -= 1
    return range(first, end)


def is_full(row: Row, columns: list[int]) -> bool:
    width = sum(len(_spanned(column, cell, columns)) for column, cell in row.cells.items())
    return len(row.cells) > 1 and 2 * width > len(columns)


def _is_divided(above: Row, row: Row) -> bool:
    return any(
        column not in above.cells or above.cells[column].columns > cell.columns
        for column, cell in row.cells.items()
    )


def _spanned(column: int, cell: Cell, columns: list[int]) -> range:
    return range(bisect_left(columns, column), bisect_left(columns, column + cell.columns))


def table_row(row: Row, columns: list[int], spreads: bool = True) -> TableRow:
    cells: dict[int, Cell] = {}
    for column, cell in row.cells.items():
        first, *others = _spanned(column, cell, columns)
        cells[first] = Cell(repeated(cell.text)) if cell.is_carried else cell
        # A label, such as "Total", and a note across the row are said once.
        if others and spreads and (first or (cell.is_bold and not figure_columns(row))):
            cells |= dict.fromkeys(
                others if len(row.cells) > 1 or first else (), Cell(repeated(cell.text))
            )
    filled = [cells.get(number, Cell("")) for number in range(max(cells) + 1)]
    values = tuple(cell.value for cell in filled)
    has_values = any(value is not None for value in values)
    return TableRow(_NOWHERE, tuple(c.text for c in filled), None, values if has_values else ())
