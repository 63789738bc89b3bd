"""A sheet as every kind of workbook gives it, and the rows of it that can be seen."""

import logging
import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from openpyxl.utils import get_column_letter

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats.number_formats import GENERAL, shown, value_of
from zoomqa.documents.formats.symbols import in_unicode
from zoomqa.documents.formats.tick_boxes import in_words
from zoomqa.documents.formats.writer import Marks, Writer, WriteStep, superscript
from zoomqa.documents.structure import Value

logger = logging.getLogger(__name__)

MAX_CELLS = 10_000_000
UNKNOWN = "[formula with no saved value]"
USUAL_CELL = 48 * 15  # In square points, for a picture whose size is given only in cells.
_NAMED_CELLS = 5

Place = tuple[int, int]  # A row and a column, each from 1.
Content = float | str | bool


class Area(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int


class Font(NamedTuple):
    name: str | None = None
    is_bold: bool = False
    is_struck: bool = False
    is_raised: bool = False

    def shown(self, text: str) -> str:
        if self.is_struck:
            return ""
        text = in_unicode(text, self.name)
        return superscript(text) if self.is_raised else text


class Cell(NamedTuple):
    text: str
    value: Value = None
    is_bold: bool = False
    columns: int = 1  # That it is merged across.
    is_carried: bool = False  # From a merged cell above.


class Row(NamedTuple):
    number: int
    cells: dict[int, Cell]  # Those with text, by their place among the visible columns.
    top: int  # Its place among the visible rows.
    bottom: int  # Further down, if a cell is merged.

    def is_apart_from(self, above: "Row") -> bool:
        return self.top > above.bottom + 1


class Drawing(NamedTuple):
    row: int | None
    add: WriteStep

    @classmethod
    def of_text(cls, row: int | None, paragraphs: Sequence[str]) -> "Drawing":
        def add(writer: Writer, marks: Marks) -> None:
            for paragraph in paragraphs:
                worded = in_words(paragraph)
                writer.add("paragraph" if worded == paragraph else "item", worded, marks)

        return cls(row, add)

    @classmethod
    def left_out(cls, row: int | None, what: str) -> "Drawing":
        return cls(row, lambda writer, marks: writer.leave_out(what, marks))


@dataclass
class Book:
    name: str
    is_1904: bool = False
    cells: int = 0

    def count_cells(self, cells: int) -> None:
        self.cells += cells
        if self.cells > MAX_CELLS:
            raise ZoomQAError(f"{self.name}: over the limit of {MAX_CELLS:,} cells; split it")


@dataclass
class Sheet:
    book: Book
    title: str
    cells: dict[Place, Cell] = field(default_factory=dict)
    merges: list[Area] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    drawings: list[Drawing] = field(default_factory=list)
    problems: dict[str, list[Place]] = field(default_factory=lambda: defaultdict(list))

    def put(self, place: Place, content: Content, code: str, font: Font) -> None:
        value: Value = None
        if isinstance(content, bool):
            text = str(content).upper()
        elif isinstance(content, str) and "@" not in code and code.count(";") < 3:
            text = content
        else:
            text, value = self._formatted(place, content, code)
        if (text := font.shown(text)).strip():
            self.cells[place] = Cell(text.strip(), value, font.is_bold)

    def put_unknown(self, place: Place) -> None:
        self.cells[place] = Cell(UNKNOWN)
        self.problems["formulas with no saved value are unknown; save it in Excel"].append(place)

    def _formatted(self, place: Place, content: float | str, code: str) -> tuple[str, Value]:
        if isinstance(content, float) and not math.isfinite(content):
            return "#NUM!", None
        try:
            text = shown(content, code, self.book.is_1904)
            is_number = isinstance(content, float)
            return text, value_of(float(content), code, self.book.is_1904) if is_number else None
        except (ValueError, OverflowError):
            self.problems["values that their format can't show are read plain"].append(place)
            return shown(content, GENERAL), content if isinstance(content, float) else None

    def is_seen(self, place: Place) -> bool:
        return place[0] not in self.hidden_rows and place[1] not in self.hidden_columns

    def warn(self, message: str) -> None:
        logger.warning("%s, %s: %s", self.book.name, self.title, message)

    def warn_of_problems(self) -> None:
        for problem, places in self.problems.items():
            if seen := sorted(filter(self.is_seen, places)):
                names = ", ".join(f"{get_column_letter(c)}{r}" for r, c in seen[:_NAMED_CELLS])
                more = f" and {len(seen) - _NAMED_CELLS:,} more" if seen[_NAMED_CELLS:] else ""
                logger.warning("%s, %s, %s: %s", self.book.name, self.title, names + more, problem)


def visible_rows(sheet: Sheet) -> list[Row]:
    """A merged cell hides those under it, and is carried down to each row that it stands beside."""
    down, across = _Axis(sheet.hidden_rows), _Axis(sheet.hidden_columns)
    cells, merged = dict(sheet.cells), list[tuple[Area, Cell]]()
    numbers, columns = (sorted({place[axis] for place in cells}) for axis in (0, 1))
    for area in sheet.merges:
        cell = cells.get((area.top, area.left))
        for place in _covered(area, numbers, columns, sheet.book):
            cells.pop(place, None)
        top, left = down.next_seen(area.top), across.next_seen(area.left)
        if cell and top <= area.bottom and left <= area.right:
            width = across.place(area.right) - across.place(left) + 1
            cells[top, left] = cell._replace(columns=width)
            merged.append((area._replace(top=top, left=left), cells[top, left]))
    rows: dict[int, Row] = {}
    for number, column in sorted(filter(sheet.is_seen, cells)):
        if number not in rows:
            rows[number] = Row(number, {}, down.place(number), down.place(number))
        rows[number].cells[across.place(column)] = cells[number, column]
    numbers = list(rows)
    for area, cell in merged:
        carried = cell._replace(value=None, is_carried=True)  # So that a sum counts it once.
        for number in _within(numbers, area.top, area.bottom):
            sheet.book.count_cells(1)
            row = rows[number]
            row.cells.setdefault(across.place(area.left), carried)
            rows[number] = row._replace(bottom=max(row.bottom, down.place(area.bottom)))
    return list(rows.values())


class _Axis:
    def __init__(self, hidden: set[int]) -> None:
        self._hidden = sorted(hidden)
        self._next: dict[int, int] = {}
        for number in reversed(self._hidden):
            self._next[number] = self.next_seen(number + 1)

    def next_seen(self, number: int) -> int:
        return self._next.get(number, number)

    def place(self, number: int) -> int:
        return number - bisect_right(self._hidden, number)


def _covered(area: Area, rows: list[int], columns: list[int], book: Book) -> Iterator[Place]:
    rows, columns = _within(rows, area.top, area.bottom), _within(columns, area.left, area.right)
    book.count_cells((len(rows) + 1) * (len(columns) + 1) // 2)
    return ((row, column) for row in rows for column in columns)


def _within(numbers: list[int], first: int, last: int) -> list[int]:
    return numbers[bisect_left(numbers, first) : bisect_right(numbers, last)]
