"""Excel, through openpyxl: each sheet is a heading over its tables."""

import datetime
import io
import logging
import re
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

import openpyxl

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.document import Document
from zoomqa.documents.formats.office import checked_archive
from zoomqa.documents.formats.writer import Writer
from zoomqa.documents.tables import TableRow

logger = logging.getLogger(__name__)

MAX_CELLS = 10_000_000  # With the empty ones before the last of each row.
_NO_VALUE = re.compile(rb'(?<!t="str")><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_DECIMALS = re.compile(r"0\.(0+)")
_CURRENCY = re.compile(r"[$€£¥₹]")

SheetRows = Iterator[tuple[int, list[str]]]  # The rows that aren't empty, with their numbers.


def read(data: bytes, name: str) -> Document:
    writer = Writer(name)
    for title, rows in read_sheets(data, name):
        table: list[TableRow] = []
        last = 0
        for number, cells in rows:
            marks = [(0, f", {title}, row {number}")]
            if not last:
                writer.add("heading", title, marks)
            elif number > last + 1 and len(cells) != len(table[-1].cells):  # Another table.
                writer.outline.table(table)
                table = []
            table.append(writer.row(cells, marks))
            last = number
        writer.outline.table(table)
    return writer.document()


def read_sheets(data: bytes, name: str) -> Iterator[tuple[str, SheetRows]]:
    """The visible sheets. A formula gives the value that it had when the file was saved."""
    file = checked_archive(data, name)
    if _has_formula_without_value(file):
        logger.warning("%s: left out formulas with no saved value; save it again in Excel", name)
    with warnings.catch_warnings(action="ignore"):  # Of features that it would drop on saving.
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, _rows(sheet, name)


def _has_formula_without_value(file: io.BytesIO) -> bool:
    """As a program that can't calculate leaves them. Openpyxl gives them as empty cells."""
    with zipfile.ZipFile(file) as archive:
        sheets = (part for part in archive.namelist() if part.startswith("xl/worksheets/sheet"))
        return any(_NO_VALUE.search(archive.read(part)) for part in sheets)


def _rows(sheet: Any, name: str) -> SheetRows:
    sheet.reset_dimensions()  # Programs state them wrongly, which would cut rows off.
    seen = 0
    for number, row in enumerate(sheet.iter_rows(), start=1):
        if (seen := seen + len(row) + 1) > MAX_CELLS:
            raise ZoomQAError(f"{name}: a sheet is over the limit of {MAX_CELLS:,} cells")
        cells = [_as_displayed(cell) for cell in row]
        filled = [column for column, cell in enumerate(cells) if cell]
        if filled:
            yield number, cells[: filled[-1] + 1]


def _as_displayed(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).strip()
    style = (cell.number_format or "").partition(";")[0]
    if re.fullmatch("0{2,}", style):  # A postcode or the like.
        return f"{value:0{len(style)}.0f}"
    decimals = _DECIMALS.search(style)
    digits = f".{len(decimals[1])}f" if decimals else ".15g"
    if "%" in style:
        return f"{100 * value:{digits}}%"
    currency = _CURRENCY.search(style.replace("[$", "["))
    grouping = "," if "#,#" in style else ""
    sign = "-" if value < 0 else ""
    return f"{sign}{currency[0] if currency else ''}{abs(value):{grouping}{digits}}"
