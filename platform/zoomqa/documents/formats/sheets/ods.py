"""OpenDocument spreadsheets, through lxml. A cell is saved with the text that it shows."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from functools import cache

from openpyxl.utils.datetime import to_excel

from zoomqa.documents.formats.number_formats import DAY_SECONDS, GENERAL, SHORT_DATE
from zoomqa.documents.formats.office.elements import Element, attributes_of, tag_of
from zoomqa.documents.formats.office.package import Package
from zoomqa.documents.formats.opendocument.file import File, is_large_picture
from zoomqa.documents.formats.opendocument.runs import Runs
from zoomqa.documents.formats.opendocument.styles import Settings, code_of, is_bold, is_seen
from zoomqa.documents.formats.sheets.grid import Area, Book, Cell, Drawing, Font, Place, Sheet
from zoomqa.documents.formats.writer import PICTURE

_CALCULATES = re.compile(rb"generator>[^<]*(?:Office|Collabora|Gnumeric|Calligra)")
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_USUAL_CODES = {"percentage": "0.00%", "date": SHORT_DATE, "time": "[hh]:mm:ss"}
_PARAGRAPHS = ("{*}p", "{*}h")
_LONG_RUN = 1024  # Of rows or columns that are alike. A longer one only fills the sheet out.


def visible_sheets(data: bytes, name: str) -> Iterator[Sheet]:
    file, book = File(Package(data, name, limits_elements=False)), Book(name)
    was_calculated = bool(_CALCULATES.search(file.package.read("meta.xml")))
    for table in file.body.iterfind("{*}table"):
        if file.styles.of(table, "table").get("display") != "false":
            sheet = Sheet(book, attributes_of(table).get("name", ""))
            _Loader(sheet, file, was_calculated).load(table)
            yield sheet


class _Loader:
    def __init__(self, sheet: Sheet, file: File, was_calculated: bool) -> None:
        self._sheet, self._file, self._was_calculated = sheet, file, was_calculated
        self._columns, self._column_styles = [0], list[str | None]([None])
        self._style = cache(self._read_style)

    def load(self, table: Element) -> None:
        for _, settings, columns in _repeats(table.iter("{*}table-column"), "columns"):
            self._columns.append(columns.start)
            self._column_styles.append(settings.get("default-cell-style-name"))
            if settings.get("visibility", "visible") != "visible":
                self._hide(self._sheet.hidden_columns, columns[:_LONG_RUN])
        for shape in table.iterfind("{*}shapes/*"):
            self._add_shape(shape, None)
        for row, settings, numbers in _repeats(table.iter("{*}table-row"), "rows"):
            if settings.get("visibility", "visible") != "visible":
                self._hide(self._sheet.hidden_rows, numbers[:_LONG_RUN])
            self._sheet.book.count_cells(len(row) + 1)
            for cell, own, columns in _repeats(iter(row), "columns"):
                if len(cell) or own.keys() & {"value-type", "formula"}:
                    style = own.get("style-name") or settings.get("default-cell-style-name")
                    self._sheet.book.count_cells(len(numbers) * len(columns))
                    self._load_cell(cell, own, style, [(r, c) for r in numbers for c in columns])

    def _hide(self, hidden: set[int], numbers: range) -> None:
        self._sheet.book.count_cells(len(numbers))
        hidden.update(numbers)

    def _load_cell(
        self, cell: Element, settings: dict[str, str], style: str | None, places: list[Place]
    ) -> None:
        sheet, (row, column) = self._sheet, places[0]
        style = style or self._column_styles[bisect_right(self._columns, column) - 1]
        cell_style, font, code = self._style(style or "")
        number = _number(settings)
        saved = "\n".join(self._text(each, cell_style) for each in cell.iterchildren(*_PARAGRAPHS))
        rows, columns = (int(settings.get(f"number-{n}-spanned", 1)) for n in ("rows", "columns"))
        if rows * columns > 1:
            sheet.merges += [Area(c, r, c + columns - 1, r + rows - 1) for r, c in places]
        # Libraries write a bare value or nothing, where a spreadsheet program writes what is shown.
        is_bare = not self._was_calculated and (not saved or (code and _is_bare(saved, settings)))
        for place in places:
            if "formula" in settings and not (self._was_calculated or number or saved.strip("0.")):
                sheet.put_unknown(place)
            elif number is not None and is_bare:
                usual = _USUAL_CODES.get(settings.get("value-type", ""), GENERAL)
                sheet.put(place, number, code or usual, font)
            elif text := (saved or settings.get("string-value", "")).strip():
                value = settings.get("date-value", "").removesuffix("T00:00:00") or number
                sheet.cells[place] = Cell(text, value, font.is_bold)
        for shape in cell:
            if tag_of(shape) not in ("p", "h") and sheet.is_seen((row, column)):
                self._add_shape(shape, row)

    def _read_style(self, style: str) -> tuple[Settings, Font, str]:
        """A cell style's settings, its font and its number format."""
        cell_style = self._file.styles.settings("table-cell", style)
        font = Font(is_bold=is_bold(cell_style), is_struck=not is_seen(cell_style))
        return cell_style, font, code_of(cell_style, self._file.styles)

    def _text(self, paragraph: Element, cell_style: Settings) -> str:
        return Runs(self._file, self._file.styles, is_running=False).read(paragraph, cell_style)

    def _add_shape(self, shape: Element, row: int | None) -> None:
        sheet, display = self._sheet, attributes_of(shape).get("display")
        if display == "none" or (tag_of(shape) == "annotation" and display != "true"):
            return
        texts = (self._text(each, {}).strip() for each in shape.iter(*_PARAGRAPHS))
        if paragraphs := list(filter(None, texts)):
            sheet.drawings.append(Drawing.of_text(row, paragraphs))
        for frame in shape.iter("{*}frame", "{*}control"):
            holder = frame.find("{*}object")
            if holder is not None and (chart := self._file.chart(holder)):
                sheet.drawings.append(Drawing(row, chart))
            elif is_large_picture(frame):
                sheet.drawings.append(Drawing.left_out(row, PICTURE))
            elif not len(frame) or tag_of(frame[0]) not in ("text-box", "image"):
                sheet.drawings.append(Drawing.left_out(row, "a control or an embedded object"))


def _repeats(
    elements: Iterator[Element], axis: str
) -> Iterator[tuple[Element, dict[str, str], range]]:
    """Each with its attributes, and the rows or the columns that it stands for."""
    start = 1
    for element in elements:
        settings = attributes_of(element)
        end = start + max(int(settings.get(f"number-{axis}-repeated", 1)), 1)
        yield element, settings, range(start, end)
        start = end


def _number(settings: dict[str, str]) -> float | None:
    """A date or a time is in days, as in Excel."""
    if "date-value" in settings:
        return float(to_excel(datetime.fromisoformat(settings["date-value"]).replace(tzinfo=None)))
    if found := _DURATION.fullmatch(settings.get("time-value", "")):
        days, hours, minutes, seconds = (float(each or 0) for each in found.groups()[1:])
        return (days + (3600 * hours + 60 * minutes + seconds) / DAY_SECONDS) * int(f"{found[1]}1")
    number = float(settings.get("value") or "nan")
    return number if math.isfinite(number) and settings.get("value-type") != "error" else None


def _is_bare(text: str, settings: dict[str, str]) -> bool:
    return text in (settings.get(name) for name in ("value", "date-value", "time-value"))
