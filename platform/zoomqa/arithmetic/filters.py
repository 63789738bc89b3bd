"""The closed set of tests that choose a table's rows."""

import operator
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from glob import escape
from typing import Any, NamedTuple

from zoomqa.arithmetic.cells import figure_of
from zoomqa.arithmetic.table import Column
from zoomqa.documents.tables import is_placeholder
from zoomqa.text.words import stems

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

    def rows(self) -> set[int]:
        passed = {number for number, passes in enumerate(self._tested()) if passes}
        is_by_name = self.test in (IS, LIKE) and self.column.kind == "text"
        if is_by_name and not passed:  # It may be called something else, so "none" is not known.
            raise CalculationError(f'no row has "{self.value.strip("%")}" as {self.column.name}')
        return set(range(len(self.column.cells))) - passed if self.is_negated else passed

    def terms_passed(self) -> set[str]:
        """Those of the texts that it tests for, of which `value` may be only a part."""
        cells = set(self.column.cells) if self.column.kind == "text" else set()
        common = [set(stems(cell)) for cell in self._passing(cells)]
        return set.intersection(*common) if common else set()

    def _tested(self) -> list[bool]:
        column = self.column
        if self.test == EMPTY:
            return [not cell.strip("-–— ") for cell in column.cells]
        if column.kind == "date":
            return self._by_date()
        bound = figure_of(self.value)
        if column.kind == "number" and bound and self.test != LIKE:
            if self.test != IS:
                require_read(column, column.figures, range(len(column.cells)), "a number")
            return [bool(f and _ORDERS[self.test](f.number, bound.number)) for f in column.figures]
        if self.test not in (IS, LIKE):
            raise CalculationError(f"{column.name} can't be compared with {self.value}")
        passing = self._passing(set(column.cells))
        return [cell in passing for cell in column.cells]

    def _passing(self, cells: set[str]) -> set[str]:
        """Those that are the value; or that have its words, as "Q3 2025" has "Q3"; or nearly."""
        if exact := {cell for cell in cells if self._fits(cell)}:
            return exact
        wanted = " ".join(stems(self.value))
        holding = {
            cell for cell in cells if wanted and f" {wanted} " in f" {' '.join(stems(cell))} "
        }
        if holding or self.test != IS:
            return holding
        alike = (cell for cell in cells if _codes(cell) == _codes(self.value))
        return set(get_close_matches(self.value, alike, 1, _MISTYPED))

    def _fits(self, text: str) -> bool:
        if self.test == LIKE:
            return fnmatchcase(text.casefold(), escape(self.value.casefold()).replace("%", "*"))
        return text.casefold() == self.value.casefold()

    def _by_date(self) -> list[bool]:
        """A bound that is a year or a month stands for the whole of it."""
        column, value = self.column, self.value
        if not value.replace("-", "").replace("%", "").isdigit():
            raise CalculationError(f"{column.name} holds dates, and {value} is not one")
        require_read(column, column.dates, range(len(column.cells)), "a date")

        def passes(date: str) -> bool:
            if self.test == LIKE:
                return self._fits(date)
            return _ORDERS[self.test](date[: len(value)], value[: len(date)])

        day_first, month_first = (
            [bool(when and passes(when[reading])) for when in column.dates] for reading in (0, 1)
        )
        if day_first != month_first:
            raise CalculationError(f"the dates in {column.name} may have the day or month first")
        return day_first


def _codes(text: str) -> list[str]:
    """Numbers and lone letters: "Team A" is no misspelling of "Team B"."""
    return [word for word in text.split() if len(word) == 1 or any(map(str.isdigit, word))]


def require_read(column: Column, read: Sequence[object], rows: Sequence[int], what: str) -> None:
    """A cell that can't be read is never just left out."""
    for row in rows:
        if not read[row] and not is_placeholder(cell := column.cells[row]):
            raise CalculationError(f'"{cell[:60]}" in {column.name} is not {what}')
