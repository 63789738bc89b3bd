"""A calculation on a table: checked against the question, worked out, and put into words."""

from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

from zoomqa.arithmetic.calculation import (
    COUNT,
    DIFFERENT,
    LARGEST,
    LOOK_UP,
    SMALLEST,
    SUM,
    Calculation,
    Result,
)
from zoomqa.arithmetic.checking import require_fit
from zoomqa.arithmetic.filters import CalculationError, Condition
from zoomqa.arithmetic.schema import Schema
from zoomqa.arithmetic.table import SECTION, Column, Table

_MOST_SECTIONS = 6
_LONGEST_LABEL = 80


class Solution(NamedTuple):
    text: str
    explanation: str
    table: Table
    rows: list[int]  # Those that it rests on.


def solved(calculation: Calculation, schema: Schema) -> Solution | None:
    """None if it only looks one row up."""
    calculation = _without_idle_lists(calculation, schema)
    table, rows = schema.table, calculation.chosen(schema.rows)
    if calculation.operation == LOOK_UP:
        if len(rows) > 1:
            raise CalculationError(f"it is not clear what to do with its {len(rows):,} rows")
        return None
    require_fit(calculation, schema)
    if not rows and sum(c[0].column.kind == "text" for c in calculation.filter) > 1:
        raise CalculationError("no row fits all of that")  # More often a wrong filter than a 0.
    if len(rows) == 1 == len(calculation.measures) and calculation.operation not in (SUM, COUNT):
        raise CalculationError("only one row fits")  # It may be meant across the columns.
    if table.is_unpivoted:
        _require_clear_cells(calculation, table, rows)
    result = calculation.over(rows, table.columns)
    names_section = any(c.column.name == SECTION for each in calculation.filter for c in each)
    place = "" if names_section else _sections(table, rows)
    notes = [f"{calculation}: {_count(len(rows), 'row')}{place}"]
    is_count = calculation.operation in (COUNT, DIFFERENT)
    if not is_count and (empty := calculation.count_empty(rows)):
        notes.append(f"{empty:,} of them with no figure")
    if not calculation.filter:
        notes += _left_out(calculation, schema, result)
    text = result.text
    if calculation.operation in (LARGEST, SMALLEST) and not calculation.by:
        text += _label(schema, result.rows, among=rows)
    if calculation == Calculation(SUM, calculation.measures[:1]):
        text += _charges(calculation.measures[0], schema, result)
    scales = [] if is_count else [column.scale(result.rows) for column in calculation.measures]
    text += "".join(f" ({scale})" for scale in dict.fromkeys(scales) if scale)
    return Solution(text, "; ".join(notes), table, result.rows)


def _without_idle_lists(calculation: Calculation, schema: Schema) -> Calculation:
    """For "all of them", a reader may list every value of a column."""

    def is_idle(clause: tuple[Condition, ...]) -> bool:
        return len(clause) > 1 and Calculation(COUNT, filter=(clause,)).chosen(rows) == rows

    rows = schema.rows
    return replace(calculation, filter=tuple(filterfalse(is_idle, calculation.filter)))


def _require_clear_cells(calculation: Calculation, table: Table, rows: list[int]) -> None:
    """Over items and months, "the average month" is no average of cells, nor is a count theirs."""
    is_extreme = calculation.operation in (LARGEST, SMALLEST) and not calculation.by
    is_of_one_row = len({table.rows[row].start for row in rows}) == 1
    if not (is_of_one_row or is_extreme or calculation.operation == SUM):
        raise CalculationError("it is not clear whether its rows, columns or cells are meant")


def _charges(column: Column, schema: Schema, result: Result) -> str:
    """Of an invoice, the total before tax may be meant, or the one after."""
    stated = [row for row in schema.totals if column.figures[row]]
    if not schema.charges or not stated:
        return ""
    last = column.figures[stated[-1]]
    labels = (each.cells[stated[-1]] for each in schema.table.columns)
    before = f" before {', '.join(schema.charges)}"
    if any(label in schema.charges for label in labels):
        return before
    return f"{before}; {column.cells[stated[-1]]} after" * bool(last and last.number != result.rank)


def _label(schema: Schema, rows: list[int], among: list[int]) -> str:
    """Of the one row that has the largest or the smallest, which may be what was wanted."""
    texts = (column for column in schema.columns.values() if column.kind == "text")
    names = (c.cells[rows[0]] for c in texts if len({c.cells[row] for row in among}) > 1)
    name = next(names, "")
    return f" ({name})" if len(rows) == 1 and 0 < len(name) <= _LONGEST_LABEL else ""


def _left_out(calculation: Calculation, schema: Schema, result: Result) -> list[str]:
    table, notes = schema.table, []
    if schema.totals:
        notes.append(
            f"without {_count(len(schema.totals), 'row')} of the table's own totals or notes"
        )
    if calculation.operation == COUNT and (leads := {row.lead for row in table.rows} - {""}):
        notes.append(f"without {_count(len(leads), 'row')} of one cell, taken for a heading")
    if calculation.operation == SUM and not calculation.by and len(calculation.measures) == 1:
        stated = [calculation.measures[0].cells[row] for row in schema.totals]
        figures = [f for row in schema.totals if (f := calculation.measures[0].figures[row])]
        if len(figures) == 1 and figures[0].number != result.rank and result.text not in stated:
            notes.append(f"its own total is {max(stated, key=len)}")
    return notes


def _sections(table: Table, rows: list[int]) -> str:
    """Tables with one header are taken together, and a reader of the answer has to know."""
    for column in table.columns[len(table.names) :]:
        if column.name == SECTION:
            names = list(dict.fromkeys(column.cells[row] for row in rows))
            more = ["others"] * (len(names) > _MOST_SECTIONS)
            return f", under {', '.join([*names[:_MOST_SECTIONS], *more])}" if any(names) else ""
    return ""


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
