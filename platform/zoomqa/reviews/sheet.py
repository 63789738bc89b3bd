"""A review's grid as an Excel or CSV file, in which all text stays text."""

import csv
import io
import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import cycle, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from zoomqa.core.cancellation import until_cancelled
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import read_bytes
from zoomqa.core.tables import BEFORE_A_FORMULA, csv_text
from zoomqa.data.exports import excel_sheets
from zoomqa.reviews.grid import Cell, Row

# Excel takes 32,767, counts some characters twice, and spills the rest of a CSV's into new cells.
MAX_CELL_CHARACTERS = 16_000

_ABOUT_THE_DOCUMENT = {"Document": 32, "Problem": 24}  # Columns, with their widths.
_DETAILS = {"note": 24, "quotation": 56, "place": 20, "confidence": 15}
_ANSWER_WIDTH = 36
_HEADER_COLOUR, _DOUBT_COLOUR = "FFD9E1F2", "FFFFEB9C"

_UNWRITABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel reads "_x0041_" as "A".


class _Field(NamedTuple):
    value: str | float = ""
    colour: str | None = None


def as_csv(questions: Sequence[str], rows: Iterable[Row]) -> bytes:
    text = io.StringIO()
    lines = ([_escaped(field.value) for field in line] for line in _lines(questions, rows))
    csv.writer(text).writerows(lines)
    return text.getvalue().encode("utf-8-sig")  # Without the mark, Excel takes it for Latin-1.


def as_xlsx(questions: Sequence[str], rows: Iterable[Row]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font, PatternFill

    book = Workbook()
    sheet, wrapped = book.active, Alignment(wrap_text=True, vertical="top")
    for number, line in enumerate(_lines(questions, rows), start=1):
        for column, field in enumerate(line, start=1):
            cell = sheet.cell(number, column)
            _set_value(cell, field.value)
            cell.alignment = wrapped
            if field.colour:
                cell.fill = PatternFill("solid", fgColor=field.colour)
    for cell in sheet[1]:
        cell.font = Font(name=cell.font.name, size=cell.font.size, bold=True)
    _lay_out(sheet)
    book.save(file := io.BytesIO())
    return file.getvalue()


WRITERS: dict[str, Callable[[Sequence[str], Iterable[Row]], bytes]] = {
    "xlsx": as_xlsx,
    "csv": as_csv,
}


def is_sheet(path: Path) -> bool:
    """Whether a file is an earlier review's, and so not a document."""
    if path.suffix.lower() == ".csv":
        header = read_bytes(path).removeprefix(BOM_UTF8).partition(b"\n")[0].decode("latin-1")
    else:
        try:
            header = ",".join(excel_sheets(path)[0][1][0][1])
        except (ZoomQAError, IndexError):
            return False
    return bool(re.match(r"\W+".join([*_ABOUT_THE_DOCUMENT, r"Q1\. "]), header))


def _lines(questions: Sequence[str], rows: Iterable[Row]) -> Iterator[list[_Field]]:
    header = list(_ABOUT_THE_DOCUMENT)
    for number, question in enumerate(questions, start=1):
        header += [f"Q{number}. {question}", *(f"Q{number} {name}" for name in _DETAILS)]
    yield [_Field(_text(name), _HEADER_COLOUR) for name in header]
    for row in until_cancelled(rows):
        problem = _text(row.error, *row.warnings)
        line = [_Field(_text(row.document)), _Field(problem, _DOUBT_COLOUR if problem else None)]
        missing = [_Field("not read" if row.error else "not asked"), *[_Field()] * len(_DETAILS)]
        for _, cell in zip_longest(questions, row.cells):
            line += _fields(cell) if cell else missing
        yield line


def _fields(cell: Cell) -> list[_Field]:
    colour = _DOUBT_COLOUR if cell.doubt else None
    return [
        _Field(_text(cell.text), colour),
        _Field(_text(cell.doubt and f"Check: {cell.doubt}", cell.explanation), colour),
        _Field(_text(*(quotation.text for quotation in cell.quotations))),
        _Field(_text(*(quotation.place for quotation in cell.quotations))),
        # Beside "not stated", a guess's confidence would be taken for that of the refusal.
        _Field(cell.shown_confidence if cell.answer else ""),
    ]


def _text(*lines: str | None) -> str:
    text = "\n".join(_UNWRITABLE.sub("\ufffd", " ".join(line.split())) for line in lines if line)
    if (excess := len(text) - MAX_CELL_CHARACTERS) > 0:
        return f"{text[:MAX_CELL_CHARACTERS]} [cut: {excess:,} more characters]"
    return text


def _escaped(value: str | float) -> str:
    return csv_text(value) if isinstance(value, str) else f"{value:.2f}"


def _set_value(cell: Any, value: str | float) -> None:
    if not isinstance(value, str):
        cell.value, cell.number_format = value, "0.00"
    elif value:
        cell.value = _LIKE_AN_ESCAPE.sub("_x005F_", value)
        cell.data_type = "s"  # Not what openpyxl makes of "=A1" or "#N/A".
        cell.quotePrefix = bool(BEFORE_A_FORMULA.match(value))  # Nor Excel, after an edit.


def _lay_out(sheet: Any) -> None:
    sheet.title, sheet.freeze_panes, sheet.auto_filter.ref = "Review", "B2", sheet.dimensions
    columns = [sheet.column_dimensions[cell.column_letter] for cell in sheet[1]]
    for column, width in zip(columns, _ABOUT_THE_DOCUMENT.values(), strict=False):
        column.width = width
    # The details are grouped, so that one click folds them away and leaves the answers.
    shapes = [(_ANSWER_WIDTH, 0), *((width, 1) for width in _DETAILS.values())]
    for column, (width, level) in zip(columns[len(_ABOUT_THE_DOCUMENT) :], cycle(shapes)):
        column.width, column.outlineLevel = width, level
    sheet.column_dimensions.max_outline = 1
    sheet.sheet_properties.outlinePr.summaryRight = False
