"""Workbooks: each sheet is a heading over its tables, its text boxes and its charts.

A module for each kind of file gives its sheets as `grid` has them, and the rest is shared.
"""

import io
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pkgutil import resolve_name

from zoomqa.documents.document import Document
from zoomqa.documents.formats import COMPOUND_FILE
from zoomqa.documents.formats.sheets.grid import Cell, Row, Sheet, visible_rows
from zoomqa.documents.formats.sheets.layout import Section, sections
from zoomqa.documents.formats.sheets.tabular import has_header, table_rows
from zoomqa.documents.formats.tick_boxes import in_table, in_words
from zoomqa.documents.formats.writer import Marks, Writer
from zoomqa.documents.splitting.tables import is_figure

SheetRows = list[tuple[int, list[str]]]  # The rows that aren't empty, with their numbers.
_SHEET_TITLE, _TABLE_TITLE = 2, 3  # Levels of heading, under the sheet's name.
_MAX_TITLE_WORDS = 10


def read(data: bytes, name: str) -> Document:
    writer = Writer(name)
    for sheet in _visible_sheets(data, name):
        sheet.warn_of_problems()
        rows = visible_rows(sheet)
        if rows or sheet.drawings:
            writer.add("heading", sheet.title, _marks(sheet, rows[0].number if rows else None))
        for number, section in enumerate(sections(rows)):
            _add_section(writer, sheet, section, is_first=number == 0)
        for drawing in sheet.drawings:
            writer.outline.close(_SHEET_TITLE)
            drawing.add(writer, _marks(sheet, drawing.row))
    return writer.document()


def read_sheets(data: bytes, name: str) -> Iterator[tuple[str, SheetRows]]:
    """For a data set, whose rows all count, even while a filter hides them."""
    for sheet in _visible_sheets(data, name):
        sheet.warn_of_problems()
        rows: dict[int, list[str]] = {}
        for (number, column), cell in sorted(sheet.cells.items()):
            row = rows.setdefault(number, [])
            sheet.book.count_cells(column - len(row))
            row += [""] * (column - len(row) - 1) + [cell.text]
        yield sheet.title, list(rows.items())


def _visible_sheets(data: bytes, name: str) -> Iterable[Sheet]:
    if data.startswith(COMPOUND_FILE):
        module = "xls"
    else:
        module = "ods" if "content.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist() else "xlsx"
    return resolve_name(f"{__name__}.{module}:visible_sheets")(data, name)


def _marks(sheet: Sheet, row: int | None) -> Marks:
    return [(0, f", {sheet.title}, row {row}" if row else f", {sheet.title}")]


def _add_section(writer: Writer, sheet: Sheet, section: Section, is_first: bool) -> None:
    lines, table = section
    if not table and _is_column_of_values(lines):
        lines, table = [], lines
    titles = _titles(lines, table)
    writer.outline.close(_TABLE_TITLE)
    for line in lines:
        text, marks = _cell(line).text, _marks(sheet, line.number)
        if (worded := in_words(text)) != text:
            writer.add("item", worded, marks)
        elif line.number in titles:
            is_over_all = is_first and line is lines[0] and len(titles) > 1
            writer.add("heading", text, marks, _SHEET_TITLE if is_over_all else _TABLE_TITLE)
        else:
            writer.add("paragraph", text, marks)
    rows, written = list(table_rows(table)), []
    for row, own, cells in zip(table, rows, in_table([each.cells for each in rows]), strict=True):
        sheet.book.count_cells(cells.count(""))
        is_header = own.is_header if tuple(cells) == own.cells else False
        written.append(writer.row(cells, _marks(sheet, row.number), is_header, own.values))
    writer.outline.table(written)


def _cell(line: Row) -> Cell:
    (cell,) = line.cells.values()
    return cell


def _is_column_of_values(lines: Sequence[Row]) -> bool:
    is_column = len(lines) > 1 and len({min(line.cells) for line in lines}) == 1
    texts = [line for line in lines if _cell(line).value is None]
    return is_column and texts == lines[:1]


def _titles(lines: Sequence[Row], table: Sequence[Row]) -> set[int]:
    """The numbers of the short lines that are bold, or that come first and have more under them."""
    titles = set()
    for above, line, below in zip([None, *lines], lines, [*lines[1:], None], strict=False):
        cell = _cell(line)
        is_first = above is None or line.is_apart_from(above)
        leads = not below.is_apart_from(line) if below else bool(table)
        if _is_short(cell) and (cell.is_bold or (is_first and leads and ": " not in cell.text)):
            titles.add(line.number)
    # In a table with no header, it may be only the first of the subheadings.
    peers = {_cell(row).is_bold for row in table if len(row.cells) == 1}
    if lines and _cell(lines[-1]).is_bold in peers and not has_header(table):
        titles.discard(lines[-1].number)
    return titles


def _is_short(cell: Cell) -> bool:
    text = cell.text
    is_sentence = text.endswith((".", "!", "?", "。")) or "\n" in text
    is_value = is_figure(text, cell.value) or text.startswith(("[", "#"))
    return len(text.split(maxsplit=_MAX_TITLE_WORDS)) <= _MAX_TITLE_WORDS and not (
        is_sentence or is_value
    )
