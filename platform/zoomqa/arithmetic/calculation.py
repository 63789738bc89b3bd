"""The closed set of operations, worked out over every row."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from statistics import median
from typing import Any, NamedTuple

from zoomqa.arithmetic.cells import EXACT, Figure, written
from zoomqa.arithmetic.filters import (
    CalculationError,
    Condition,
    require_comparable,
    require_one,
    require_read,
)
from zoomqa.arithmetic.table import Column
from zoomqa.core.batches import grouped
from zoomqa.documents.splitting.tables import is_placeholder

SUM, AVERAGE, MEDIAN, LARGEST, SMALLEST = "sum", "average", "median", "largest", "smallest"
COUNT, DIFFERENT = "count", "count of different"
LOOK_UP = "look-up"  # Of one row, which needs no arithmetic.
PLUS, TIMES = " + ", " × "

_OF_NUMBERS: dict[str, Callable[[list[Decimal]], Any]] = {
    SUM: sum,
    AVERAGE: lambda numbers: sum(numbers) / Decimal(len(numbers)),
    MEDIAN: median,
    LARGEST: max,
    SMALLEST: min,
}
_MORE_PLACES = 2  # Of an average.
_MOST_NAMED = 20


class Result(NamedTuple):
    text: str
    rows: list[int]  # Those that it rests on.
    rank: Any  # A number or a date, to compare it by.


@dataclass(frozen=True)
class Calculation:
    operation: str
    measures: tuple[Column, ...] = ()  # None, for a count of rows.
    joined_by: str = PLUS
    filter: tuple[tuple[Condition, ...], ...] = ()  # A row passes one of each tuple's.
    by: Column | None = None  # There is a result for each of its values.
    pick: str = ""  # LARGEST or SMALLEST: only that value of `by` is wanted.

    def __str__(self) -> str:
        measure = self.joined_by.join(column.name for column in self.measures) or "rows"
        link = " " if self.operation in (LARGEST, SMALLEST, DIFFERENT) else " of "
        text = f"{self.operation}{link}{measure}"
        if self.by and self.pick:
            text = text if self.pick == self.operation else f"{self.pick} {text}"
            text = f"{self.by.name} with the {text}"
        elif self.by:
            text = f"{text} for each {self.by.name}"
        tests = " and ".join(" or ".join(map(str, clause)) for clause in self.filter)
        return f"{text} where {tests}" if tests else text

    def chosen(self, rows: Sequence[int]) -> list[int]:
        for column in (self.by, *(each.column for clause in self.filter for each in clause)):
            if column and column.source:
                require_read(column.source, column.source.dates, rows, "a date")
        passing = [set().union(*(each.rows(rows) for each in clause)) for clause in self.filter]
        return [row for row in rows if all(row in each for each in passing)]

    def over(self, rows: Sequence[int], columns: Sequence[Column]) -> Result:
        """`columns` are all the table's."""
        if self.operation not in (COUNT, DIFFERENT):
            rows = self._measured(rows, columns)
        if not self.by:
            return self._result(rows)
        cells = self.by.cells
        groups = grouped(rows, lambda row: cells[row].casefold())
        if self.pick and self.pick != self.operation:
            groups.pop("", None)
        results = [self._result(own) for own in groups.values()]
        if self.pick and results:
            best = _OF_NUMBERS[self.pick]([result.rank for result in results])
            results = [result for result in results if result.rank == best]
        if not 0 < len(results) <= _MOST_NAMED:
            raise CalculationError(f"there would be {len(results):,} answers")
        names = [cells[(result.rows or rows)[0]] for result in results]
        if self.pick and not all(names):
            raise CalculationError(f"that row has no {self.by.name}")
        named = (f"{name or 'none'} ({r.text})" for name, r in zip(names, results, strict=True))
        return Result("; ".join(named), sorted(row for r in results for row in r.rows), None)

    def count_empty(self, rows: Sequence[int]) -> int:
        return sum(not self._is_filled(row) for row in rows)

    def _is_filled(self, row: int) -> bool:
        has = all if self.joined_by == TIMES else any
        return has(c.figures[row] or not is_placeholder(c.cells[row]) for c in self.measures)

    def _measured(self, rows: Sequence[int], columns: Sequence[Column]) -> list[int]:
        """The rows that have a figure, if those can be put together."""
        for column in self.measures:
            if self._is_of_dates:
                require_read(column, column.dates, rows, "a date")
            else:
                require_comparable(self.measures if self.joined_by == PLUS else [column], rows)
                if self.operation not in (LARGEST, SMALLEST) and self.joined_by == PLUS:
                    _require_unmerged(column, rows)
        rows = list(filter(self._is_filled, rows))
        has_units = not self._is_of_dates and not (self.by and _names_units(self.by))
        for column in filter(_names_units, columns if has_units else ()):
            require_one([column], {column.cells[row].upper() for row in rows} - {""})
        if not rows:
            raise CalculationError("no such row has a figure")
        return rows

    @property
    def _is_of_dates(self) -> bool:
        is_extreme = self.operation in (LARGEST, SMALLEST)
        return is_extreme and [column.kind for column in self.measures] == ["date"]

    def _result(self, rows: Sequence[int]) -> Result:
        if self.operation in (COUNT, DIFFERENT):
            rows = [row for row in rows if all(_has_entry(c, row) for c in self.measures)]
            different = {column.cells[row].casefold() for column in self.measures for row in rows}
            count = len(rows if self.operation == COUNT else different)
            return Result(f"{count:,}", rows, count)
        first = self.measures[0]
        with localcontext(EXACT):
            ranks = self._dates(rows) if self._is_of_dates else [*map(self._number, rows)]
            rank = _OF_NUMBERS[self.operation](ranks)
        if self.operation in (LARGEST, SMALLEST):
            rows = [row for row, own in zip(rows, ranks, strict=True) if own == rank]
            if len(self.measures) == 1:
                return Result(first.cells[rows[0]], rows, rank)
        return Result(self._written(rank, rows), list(rows), rank)

    def _number(self, row: int) -> Any:
        figures = [figure for column in self.measures if (figure := column.figures[row])]
        if self.joined_by == TIMES:
            return math.prod(f.number for f in figures) / math.prod(f.per for f in figures)
        return sum(figure.number for figure in figures)

    def _dates(self, rows: Sequence[int]) -> list[Any]:
        column = self.measures[0]
        dates = [when for row in rows if (when := column.dates[row])]
        if any(when.day_first != when.month_first for when in dates):
            raise CalculationError(f"the dates in {column.name} may have the day or month first")
        return [when.day_first for when in dates]

    def _written(self, number: Decimal, rows: Sequence[int]) -> str:
        figures = [f for column in self.measures for row in rows if (f := column.figures[row])]
        if self.joined_by == TIMES:
            figures = [f if f.per == 1 else Figure(f.number) for f in figures]
        like = max(figures, key=lambda figure: (bool(figure.before), len(figure.after)))
        figure = Figure(number, like.before, like.after, max(each.places for each in figures))
        more = 0 if self.operation == SUM and self.joined_by == PLUS else _MORE_PLACES
        return written(figure, more_places=more, decimal_comma=self.measures[0].decimal_comma)


def _has_entry(column: Column, row: int) -> bool:
    if column.kind == "text":
        return bool(column.cells[row].strip("-–— "))
    return bool(column.figures[row]) or not is_placeholder(column.cells[row])


def _names_units(column: Column) -> bool:
    """A "Unit" may be a team or a flat, but then it has capitals."""
    name = column.name.casefold()
    is_measure = name in ("unit", "units") and any(map(str.islower, column.cells))
    return column.kind == "text" and (is_measure or name.startswith(("currenc", "ccy", "uom")))


def _require_unmerged(column: Column, rows: Sequence[int]) -> None:
    """A sheet's merged cell has its text in each of its rows, and its value only in the first."""
    cells, values = column.cells, column.values
    for row in rows:
        is_repeated = row and values[row] is None and cells[row] == cells[row - 1]
        if row in column.merged or (is_repeated and isinstance(values[row - 1], float)):
            raise CalculationError(f"{cells[row]} in {column.name} is merged over several rows")
