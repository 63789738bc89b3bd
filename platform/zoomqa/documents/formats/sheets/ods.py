"""OpenDocument spreadsheets, through lxml. A cell is saved with the text that it shows."""

import math
import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from functools import partial

from openpyxl.utils.datetime import to_excel

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats.drawings.parts import Element, tag_of
from zoomqa.documents.formats.opendocument.charts import add_chart
from zoomqa.documents.formats.sheets.grid import Area, Book, Cell, Drawing, Font, Place, Sheet
from zoomqa.documents.formats.sheets.numbers import DAY_SECONDS, GENERAL, SHORT_DATE
from zoomqa.documents.formats.sheets.ods_styles import Styles, settings_of
from zoomqa.documents.formats.sheets.package import Package

_CALCULATES = re.compile(rb"generator>[^<]*(?:Office|Collabora|Gnumeric|Calligra)")
_DURATION = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_USUAL_CODES = {"percentage": "0.00%", "date": SHORT_DATE, "time": "[hh]:mm:ss"}
_PARAGRAPHS = ("{*}p", "{*}h")
_LONG_RUN = 1024  # Of rows or columns that are alike. A longer one only fills the sheet out.


def visible_sheets(data: bytes, name: str) -> Iterator[Sheet]:
    package, book = Package(data, name), Book(name)

    def part(path: str) -> bytes:
        return package.read(path) if path in package else b""

    if b"encryption-data" in part("META-INF/manifest.xml"):
        raise ZoomQAError(f"{name}: needs a password; save a plain copy")
    content = package.root("content.xml")
    styles = Styles([*(package.root(p) for p in ["styles.xml"] if p in package), content])
    was_calculated = bool(_CALCULATES.search(part("meta.xml")))
    for table in content.iterfind("{*}body/{*}spreadsheet/{*}table"):
        settings = settings_of(table)
        if styles.settings(settings.get("style-name")).get("display") != "false":
            sheet = Sheet(book, settings.get("name", ""))
            _Loader(sheet, package, styles, was_calculated).load(table)
            yield sheet


class _Loader:
    def __init__(
        self, sheet: Sheet, package: Package, styles: Styles, was_calculated: bool
    ) -> None:
        self._sheet, self._package, self._styles = sheet, package, styles
        self._was_calculated = was_calculated
        self._columns, self._column_styles = [0], list[str | None]([None])

    def load(self, table: Element) -> None:
        for _, settings, columns in _runs(table.iter("{*}table-column"), "columns"):
            self._columns.append(columns.start)
            self._column_styles.append(settings.get("default-cell-style-name"))
            if settings.get("visibility", "visible") != "visible":
                self._hide(self._sheet.hidden_columns, columns[:_LONG_RUN])
        for shape in table.iterfind("{*}shapes/*"):
            self._add_shape(shape, None)
        for row, settings, numbers in _runs(table.iter("{*}table-row"), "rows"):
            if settings.get("visibility", "visible") != "visible":
                self._hide(self._sheet.hidden_rows, numbers[:_LONG_RUN])
            self._sheet.book.count(len(row) + 1)
            for cell, own, columns in _runs(iter(row), "columns"):
                if len(cell) or own.keys() & {"value-type", "formula"}:
                    style = own.get("style-name") or settings.get("default-cell-style-name")
                    self._sheet.book.count(len(numbers) * len(columns))
                    self._load_cell(cell, own, style, [(r, c) for r in numbers for c in columns])

    def _hide(self, hidden: set[int], numbers: range) -> None:
        self._sheet.book.count(len(numbers))
        hidden.update(numbers)

    def _load_cell(
        self, cell: Element, settings: dict[str, str], style: str | None, places: list[Place]
    ) -> None:
        sheet, (row, column) = self._sheet, places[0]
        style = style or self._column_styles[bisect_right(self._columns, column) - 1]
        font, number = self._styles.font(style, Font()), _number(settings)
        saved = "\n".join(self._text(each, font) for each in cell.iterchildren(*_PARAGRAPHS))
        rows, columns = (int(settings.get(f"number-{n}-spanned", 1)) for n in ("rows", "columns"))
        if rows * columns > 1:
            sheet.merges += [Area(c, r, c + columns - 1, r + rows - 1) for r, c in places]
        code = self._styles.code(style)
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

    def _text(self, element: Element, outer: Font) -> str:
        if tag_of(element) in ("s", "tab", "line-break"):
            return "\n" if tag_of(element) == "line-break" else " "
        font = self._styles.font(settings_of(element).get("style-name"), outer)
        inner = (self._text(child, font) + font.shown(child.tail or "") for child in element)
        return font.shown(element.text or "") + "".join(inner)

    def _add_shape(self, shape: Element, row: int | None) -> None:
        sheet, display = self._sheet, settings_of(shape).get("display")
        if display == "none" or (tag_of(shape) == "annotation" and display != "true"):
            return
        texts = (self._text(each, Font()).strip() for each in shape.iter(*_PARAGRAPHS))
        if paragraphs := list(filter(None, texts)):
            sheet.drawings.append(Drawing.of_text(row, paragraphs))
        for frame in shape.iter("{*}frame", "{*}control"):
            if (chart := self._chart(frame)) is not None:
                sheet.drawings.append(Drawing(row, partial(add_chart, chart)))
            elif frame.find("{*}text-box") is None:
                where = f" at row {row}" if row else ""
                sheet.warn(f"left out a picture or other object{where}")

    def _chart(self, frame: Element) -> Element | None:
        for holder in frame.iterchildren("{*}object"):
            path = posixpath.normpath(f"{settings_of(holder).get('href')}/content.xml")
            content = self._package.root(path) if path in self._package else None
            if content is not None and content.find("{*}body/{*}chart") is not None:
                return content
        return None


def _runs(
    elements: Iterator[Element], axis: str
) -> Iterator[tuple[Element, dict[str, str], range]]:
    """Each with its attributes, and the rows or the columns that it stands for."""
    start = 1
    for element in elements:
        settings = settings_of(element)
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
