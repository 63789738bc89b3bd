"""A table with a column for each month, or each thing rated, as one with a row for each cell."""

from collections import Counter

import regex

from zoomqa.arithmetic.table import Column, Row, Table
from zoomqa.arithmetic.totals import may_be_total
from zoomqa.text.dates import MONTH_NAME
from zoomqa.text.signs import content_terms

PLACE_IN_SERIES = regex.compile(rf"(?i)\d+|\b(?:{MONTH_NAME})\b")

_VALUE = ("value", 0)
_LEAST_ALIKE = 3
_MOST_CELLS = 50_000  # More would slow down every question about a large sheet.
_RATINGS = range(11)
_ORDINAL = regex.compile(r"(?i)\b(?:first|second|third|fourth|last|latest)\b")


def unpivoted(table: Table, rows: list[int], question: str) -> Table | None:
    """None unless the question may go across its columns. Their names become the rows' sections."""
    if len(rows) * len(table.names) > _MOST_CELLS:
        return None
    own = dict(zip(table.names, table.columns, strict=False))
    figures = [column for column in list(own.values())[1:] if any(column.figures)]
    alike = _alike(figures) if all(name for name, _ in table.names[1:]) else []
    if (
        not alike
        or _ORDINAL.search(question)
        or any(_is_named(c, alike, question) for c in figures)
    ):
        return None
    if all(column.name.isdigit() for column in alike) and "year" not in question.lower():
        return None  # Of a statement's years, the latest is more often meant.
    labels = [name for name, column in own.items() if column not in figures]
    cells = [
        Row(
            row.start,
            row.end,
            (*table.headings, column.name),
            " > ".join(filter(None, [*row.headings[len(table.headings) :], row.lead])),
            {name: own[name].cells[number] for name in labels} | {_VALUE: column.cells[number]},
            {_VALUE: column.values[number]},
            column.scales[number],
            row.merged,
        )
        for number, row in ((number, table.rows[number]) for number in rows)
        for column in alike
    ]
    return Table(table.passage, [*labels, _VALUE], cells, is_unpivoted=True)


def _alike(columns: list[Column]) -> list[Column]:
    """Those of one series, as Q1 to Q4 are; or all, if they hold ratings."""
    forms = {column: PLACE_IN_SERIES.sub("#", column.name) for column in columns}
    series = [form for form, count in Counter(forms.values()).items() if count > 1]
    alike = [column for column in columns if [forms[column]] == series]
    if not series:
        alike = [c for c in columns if not may_be_total(c.name) and "weight" not in c.name.lower()]
        if any(f and (f.unit or f.number not in _RATINGS) for c in alike for f in c.figures):
            return []
    return alike if len(alike) >= _LEAST_ALIKE else []


def _is_named(column: Column, alike: list[Column], question: str) -> bool:
    """By a word that not all of `alike` have. "Jan" is named by "January"."""
    common = set.intersection(*(set(content_terms(each.name)) for each in alike))
    own = set(content_terms(column.name)) - common
    return any(term in own or term[:3] in own for term in content_terms(question))
