"""The closed set of tests that choose a table's rows."""

import operator
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from glob import escape
from typing import Any, NamedTuple

import regex

from zoomqa.arithmetic.cells import (
    DURATION,
    Figure,
    dates_of,
    figure_of,
    has_decimal_comma,
    truth_of,
)
from zoomqa.arithmetic.table import Column
from zoomqa.documents.splitting.tables import is_placeholder
from zoomqa.text.signs import stems

IS, LIKE, EMPTY = "is", "matches", "is empty"
OVER, AT_LEAST, UNDER, AT_MOST = "is over", "is at least", "is under", "is at most"

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    IS: operator.eq,
    OVER: operator.gt,
    AT_LEAST: operator.ge,
    UNDER: operator.lt,
    AT_MOST: operator.le,
}
_MISTYPED = 0.95  # Of their letters, what a cell and its right spelling share.
_OF_DATES = {OVER: "is after", AT_LEAST: "is from", UNDER: "is before", AT_MOST: "is up to"}
_NEVER_LEFT_OFF = {DURATION, "%", "m", "b", "cr", "dr"}  # Units, unlike a currency.
_BETWEEN_ENTRIES = regex.compile(r"[,;](?!\d) ?")
_AFTER_NUMBER = regex.compile(r"(?<=\d)(?=\p{L})")
_LOST_FIGURE = regex.compile(r"#.*[!?]|\[\W*\d.*")  # "#REF!" and "[500]" are no gaps.
_ISO = regex.compile(r"\d{4}(?:-\d\d){0,2}")
_ISO_PATTERN = regex.compile(r"(?:%?\d{4}|[%_]+(?=-))[-\d%_]*")


class CalculationError(Exception):
    """It can't be done on this table. The message says why, to the one who asked."""


class Condition(NamedTuple):
    column: Column
    test: str
    value: str = ""
    is_negated: bool = False

    def __str__(self) -> str:
        test = _OF_DATES.get(self.test, self.test) if self.column.kind == "date" else self.test
        if self.is_negated:
            test = "doesn't match" if test == LIKE else test.replace("is", "is not", 1)
        value = self.value.replace("%", "…") if self.test == LIKE else self.value
        return f"{self.column.name} {test} {value}".strip()

    def rows(self, among: Sequence[int]) -> set[int]:
        tested = self._tested(among)
        passed = {row for row in among if tested[row]}
        is_number = self.column.kind == "number" and self.test != LIKE and self._bound()
        is_by_name = self.test in (IS, LIKE) and self.column.kind != "date" and not is_number
        if is_by_name and not passed:  # It may be called something else, so "none" is not known.
            raise CalculationError(f'no row has "{self.value.strip("%")}" as {self.column.name}')
        return set(among) - passed if self.is_negated else passed

    def terms_passed(self) -> set[str]:
        """Those of the texts that it tests for, of which `value` may be only a part."""
        cells = set(self.column.cells) if self.column.kind == "text" else set()
        common = [set(stems(cell)) for cell in self._passing(cells)]
        return set.intersection(*common) if common else set()

    def _tested(self, among: Sequence[int]) -> list[bool]:
        column = self.column
        if self.test == EMPTY:
            return [not cell.strip("-–— ") for cell in column.cells]
        if column.kind == "date":
            require_read(column, column.dates, among, "a date")
            return self._by_date()
        if column.kind == "number" and self.test != LIKE and (bound := self._bound()):
            if self.test != IS:
                require_comparable([column], among)
                if bound.number and (scale := column.scale(among)):
                    raise CalculationError(f"it is not clear whether {self.value} is {scale} too")
            elif self.value in column.cells and any(map(_is_padded, column.cells)):
                return [cell == self.value for cell in column.cells]  # 007 and 7 are two ids.
            return [bool(f and _ORDERS[self.test](f.number, bound.number)) for f in column.figures]
        if self.test not in (IS, LIKE):
            raise CalculationError(f"{column.name} can't be compared with {self.value}")
        passing = self._passing(set(column.cells))
        return [cell in passing for cell in column.cells]

    def _bound(self) -> Figure | None:
        """It may be written as SQL writes a number, or as the column does."""
        is_local = has_decimal_comma([self.value]) or regex.search(r"\.\d{3}$", self.value)
        bound = figure_of(self.value, decimal_comma=self.column.decimal_comma and bool(is_local))
        if bound and not bound.unit and any(f and f.unit == DURATION for f in self.column.figures):
            return Figure(60 * bound.number, after=DURATION)
        return bound

    def _passing(self, cells: set[str]) -> set[str]:
        """Those that are the value; or that have its words, as "Q3 2025" has "Q3"; or nearly."""
        truths = {cell: truth_of(cell) for cell in cells if not is_placeholder(cell)}
        if (truth := truth_of(self.value)) is not None and None not in truths.values():
            return {cell for cell in cells if truth_of(cell) is truth}
        opposite = regex.compile(
            rf"(?i)\b(?:not? |non-?|un|in){regex.escape(self.value.strip('%'))}"
        )
        cells = {cell for cell in cells if not opposite.search(cell)}
        fitting = set(filter(self._fits, cells))
        if fitting and self.test == IS:
            return fitting
        wanted = _spaced(self.value)
        holding = {cell for cell in cells if wanted.strip() and wanted in _spaced(cell)}
        if self.test != IS:  # Whole words come first: "%IT%" is not in "Audit", nor "Q1%" in "Q10".
            is_in_a_word = self.value.startswith("%") and wanted.strip() and self.value.isascii()
            return fitting & holding or holding or (set() if is_in_a_word else fitting)
        if holding:
            return holding
        alike = (cell for cell in cells if _codes(cell) == _codes(self.value))
        return set(get_close_matches(self.value, alike, 1, _MISTYPED))

    def _fits(self, text: str) -> bool:
        if self.test == LIKE:
            return fnmatchcase(text.casefold(), escape(self.value.casefold()).replace("%", "*"))
        entries = [text, *_BETWEEN_ENTRIES.split(text)]  # A cell may list several.
        return self.value.casefold().rstrip(".") in (e.casefold().rstrip(".") for e in entries)

    def _by_date(self) -> list[bool]:
        """A bound that is a year or a month stands for the whole of it."""
        column, value = self.column, self._iso()

        def passes(date: str) -> bool:
            if self.test == LIKE:
                return fnmatchcase(date, value.replace("%", "*").replace("_", "?") + "*")
            return _ORDERS[self.test](date[: len(value)], value[: len(date)])

        day_first, month_first = (
            [bool(when and passes(when[reading])) for when in column.dates] for reading in (0, 1)
        )
        if day_first != month_first:
            raise CalculationError(f"the dates in {column.name} may have the day or month first")
        return day_first

    def _iso(self) -> str:
        if (_ISO_PATTERN if self.test == LIKE else _ISO).fullmatch(self.value):
            return self.value
        (when,) = dates_of([text := self.value.removesuffix(" 00:00:00")], [None])
        if not when or when.day_first != when.month_first or ":" in text:
            raise CalculationError(f"it is not clear which {self.column.name} {self.value} means")
        return when.day_first


def part_of_dates(column: Column, name: str, part: slice) -> Column:
    """A column of their years, say. `part` is of a date in ISO form."""
    if column.kind != "date":
        raise CalculationError(f"{column.name} doesn't hold dates")
    if any(when and when.day_first[part] != when.month_first[part] for when in column.dates):
        raise CalculationError(f"the dates in {column.name} may have the day or month first")
    cells = [when.day_first[part] if when else "" for when in column.dates]
    return Column(f"{name} of {column.name}", cells, [None] * len(cells), source=column)


def _spaced(text: str) -> str:
    """Its stems, between spaces. "7TS" has a 7."""
    return f" {' '.join(stems(_AFTER_NUMBER.sub(' ', text)))} "


def _is_padded(cell: str) -> bool:
    return cell.isdigit() and len(cell) > 1 and cell[0] == "0"


def _codes(text: str) -> list[str]:
    """Numbers and lone letters: "Team A" is no misspelling of "Team B"."""
    return [word for word in text.split() if len(word) == 1 or any(map(str.isdigit, word))]


def require_read(column: Column, read: Sequence[object], rows: Sequence[int], what: str) -> None:
    """A cell that can't be read is never just left out."""
    for row in rows:
        cell = column.cells[row]
        if not read[row] and (not is_placeholder(cell) or _LOST_FIGURE.fullmatch(cell)):
            raise CalculationError(f'"{cell[:60]}" in {column.name} is not {what}')


def require_comparable(columns: Sequence[Column], rows: Sequence[int]) -> None:
    """Their cells are numbers, of one unit and one scale."""
    for column in columns:
        require_read(column, column.figures, rows, "a number")
    units = {f.unit for c in columns for row in rows if (f := c.figures[row]) and f.number}
    require_one(columns, units if units & _NEVER_LEFT_OFF else units - {""})
    require_one(columns, {c.scale([row]) for c in columns for row in rows if c.figures[row]})


def require_one(columns: Sequence[Column], units: set[str]) -> None:
    if len(units) > 1:
        names = [{"": "plain numbers", DURATION: "times"}.get(u, u) for u in sorted(units)[:3]]
        mixed = " + ".join(column.name for column in columns)
        raise CalculationError(f"{mixed} mixes {' and '.join(names)}")
