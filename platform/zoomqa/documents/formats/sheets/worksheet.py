"""One worksheet of an .xlsx file, as it was saved.

No library gives hidden rows, merged cells, formulas and Strict files together, row by row.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, time
from typing import NamedTuple

from lxml import etree
from openpyxl.utils.cell import column_index_from_string, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel
from openpyxl.utils.escape import unescape

from zoomqa.documents.formats.office.elements import Element, is_on, tag_of
from zoomqa.documents.formats.sheets.grid import Area, Place, Sheet
from zoomqa.documents.formats.sheets.styles import Style, Text, text_of

_LAST_COLUMN, _LAST_ROW = 16_384, 1_048_576
_WANTED = ("row", "col", "mergeCell", "sheetView", "autoFilter", "cfRule")


class Error(str):
    """Such as #N/A, which a formula doesn't take for text."""


Saved = float | bool | Text | None


def plain(saved: Saved) -> float | bool | str | None:
    """Text without its fonts."""
    return "".join(run.text for run in saved) if isinstance(saved, tuple) else saved


class Formula(NamedTuple):
    text: str
    origin: Place  # Where it was written, if several cells share it.
    area: Area | None = None  # That an array fills.


class Table(NamedTuple):
    name: str
    area: Area
    header_rows: int
    total_rows: int
    columns: list[str]


@dataclass
class Worksheet:
    sheet: Sheet
    is_visible: bool
    path: str = ""  # Of its part, unless that is missing.
    saved: dict[Place, Saved] = field(default_factory=dict)  # None is a formula without a value.
    styles: dict[Place, int] = field(default_factory=dict)
    formulas: dict[Place, Formula] = field(default_factory=dict)
    tables: list[Table] = field(default_factory=list)
    headers: list[Area] = field(default_factory=list)  # Whose first rows are known to be such.
    conditional_styles: set[str | None] = field(default_factory=set)
    shows_zeros: bool = True
    _shared: dict[str | None, Formula] = field(default_factory=dict)

    def load(self, xml: bytes, strings: Sequence[Text]) -> None:
        tags, number = [f"{{*}}{tag}" for tag in _WANTED], 0
        for _, element in etree.iterparse(io.BytesIO(xml), tag=tags, resolve_entities=False):
            parent = element.getparent()
            if tag_of(parent) == "sheetData":
                number = int(element.get("r") or number + 1)
                self._load_row(element, number, strings)
                element.clear()
                if element.getprevious() is not None:
                    del parent[0]
            elif tag_of(parent) != "customSheetView":
                self._load_setting(element)

    def style_at(self, place: Place, styles: Sequence[Style]) -> Style:
        number = self.styles.get(place, 0)
        return styles[number] if number < len(styles) else Style()

    def add_table(self, root: Element) -> None:
        columns = [unescape(each.get("name", "")) for each in root.iter("{*}tableColumn")]
        counts = int(root.get("headerRowCount", 1)), int(root.get("totalsRowCount", 0))
        table = Table(root.get("displayName", ""), area_of(root.get("ref", "")), *counts, columns)
        self.tables.append(table)
        if table.header_rows:
            self.headers.append(table.area)

    def _load_setting(self, element: Element) -> None:
        match tag_of(element):
            case "col" if _is_hidden(element, "width"):
                first, last = int(element.get("min", 1)), int(element.get("max", 1))
                columns = range(max(first, 1), min(last, _LAST_COLUMN) + 1)
                self.sheet.book.count_cells(len(columns) // 100)
                self.sheet.hidden_columns.update(columns)
            case "mergeCell":
                self.sheet.merges.append(area_of(element.get("ref", "")))
            case "autoFilter" if element.get("ref"):
                self.headers.append(area_of(element.get("ref", "")))
            case "sheetView":
                self.shows_zeros = is_on(element.get("showZeros", "1"))
            case "cfRule":
                self.conditional_styles.add(element.get("dxfId"))

    def _load_row(self, row: Element, number: int, strings: Sequence[Text]) -> None:
        self.sheet.book.count_cells(len(row) + 1)
        if _is_hidden(row, "ht"):
            self.sheet.hidden_rows.add(number)
        column = 0
        for cell in row.iterchildren("{*}c"):
            letters = cell.get("r", "").rstrip("0123456789")
            column = column_index_from_string(letters) if letters else column + 1
            if len(cell):
                self._load_cell(cell, (number, column), strings)

    def _load_cell(self, cell: Element, place: Place, strings: Sequence[Text]) -> None:
        saved: Saved = None
        for child in cell:
            tag = tag_of(child)
            if tag == "v":
                saved = self._value(child.text or "", cell.get("t"), strings)
            elif tag == "is":
                saved = text_of(child)
            elif tag == "f":
                self.formulas[place] = self._formula(child, place)
        if cell.get("vm") and isinstance(saved, Error):
            self.sheet.problems["left out pictures and linked data in cells"].append(place)
        elif saved is not None or place in self.formulas:
            self.saved[place], self.styles[place] = saved, int(cell.get("s") or 0)

    def _value(self, text: str, kind: str | None, strings: Sequence[Text]) -> Saved:
        if kind in ("str", "inlineStr"):
            return unescape(text)
        if not text.strip():
            return None
        match kind:
            case "s":
                return strings[int(text)]
            case "b":
                return is_on(text.strip())
            case "e":
                return Error(text)
            case "d":
                is_time = "-" not in text[:5]
                moment = (time if is_time else datetime).fromisoformat(text).replace(tzinfo=None)
                epoch = MAC_EPOCH if self.sheet.book.is_1904 else WINDOWS_EPOCH
                return float(to_excel(moment, epoch))
        return float(text)

    def _formula(self, element: Element, place: Place) -> Formula:
        kind, text = element.get("t"), element.text or ""
        if kind == "shared":
            return self._shared.setdefault(element.get("si"), Formula(text, place))
        is_array = kind in ("array", "dataTable") and element.get("ref")
        return Formula(text, place, area_of(element.get("ref", "")) if is_array else None)


def _is_hidden(element: Element, size: str) -> bool:
    return is_on(element.get("hidden")) or float(element.get(size) or 1) == 0


def area_of(reference: str) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    return Area(left or 1, top or 1, right or _LAST_COLUMN, bottom or _LAST_ROW)
