"""Whether a calculation fits its question. With a condition too many or too few, its result would
look just as right."""

from collections.abc import Iterator

import regex

from zoomqa.arithmetic.calculation import AVERAGE, COUNT, MEDIAN, PLUS, SMALLEST, Calculation
from zoomqa.arithmetic.cells import truth_of
from zoomqa.arithmetic.filters import EMPTY, IS, LIKE, CalculationError, Condition
from zoomqa.arithmetic.schema import Schema, is_prose
from zoomqa.arithmetic.table import Column
from zoomqa.arithmetic.totals import has_subtotals
from zoomqa.arithmetic.unpivoting import PLACE_IN_SERIES
from zoomqa.text.dates import MONTH_NAME
from zoomqa.text.signs import SIGN, content_terms, stems
from zoomqa.text.words import is_negated, stem

_FEW = 3
_NAME = regex.compile(rf"\w+(?:{SIGN.pattern})|\b(?<![.?!]\s+|^\W*)(?:\p{{Lu}}\w+|(?:19|20)\d\d\b)")
_NUMBER = regex.compile(
    r"(?i)\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|dozen|\w+teen|\w+ty"
    r"|half|hundred|thousand|million)\b"
)
_ZERO = regex.compile(r"(?i)\b(?:0|(?:non-?)?zero(?:e?s)?|positive|negative)\b")
_MONTH = regex.compile(rf"(?i)\b(?:{MONTH_NAME})\b")
_LIMIT = regex.compile(
    r"(?i)\b(?:above|below|under|exceeding|than|at (?:least|most)|(?<=(?:were|are|is|was) )over"
    r"|over(?= \p{Sc})) \p{Sc}?(\d[\d,.]*\b)"
)


def require_fit(calculation: Calculation, schema: Schema) -> None:
    conditions = [condition for clause in calculation.filter for condition in clause]
    # One category may be asked for in other words, as "Closed" is by "done".
    unasked = [each for each in conditions if not _is_asked_for(each, schema.question)]
    if len(unasked) > 1 or not all(schema.has_categories(each.column) for each in unasked):
        raise CalculationError("it is not clear which rows are meant")
    if not is_negated(schema.question) and any(schema.named(each.column) for each in unasked):
        raise CalculationError("it is not clear which rows are meant")
    if any(_drops_zeros(calculation, each, schema) for each in conditions):
        raise CalculationError("it is not clear whether the rows with 0 count")
    _require_plain_columns(calculation, conditions, schema)
    used = [*calculation.measures, *(each.column for each in conditions), calculation.by]
    texts = [schema.title, *(c.value for c in conditions), *(c.name for c in used if c)]
    explained = {term for text in texts for term in stems(text)}
    explained.update(term for each in conditions for term in each.terms_passed())
    finders = (_values_named, _names, _bounds)
    for value in [
        *(each for find in finders for each in find(schema, conditions)),
        *_kinds(schema),
    ]:
        if not explained.issuperset(stems(value)):
            raise CalculationError(f'it is not clear which rows or columns "{value}" stands for')


def _drops_zeros(calculation: Calculation, condition: Condition, schema: Schema) -> bool:
    """A reader adds "over 0" unasked. That suits a count of those that have any, but no average."""
    is_of_measure = condition.value == "0" and condition.column in calculation.measures
    if not is_of_measure or calculation.operation not in (AVERAGE, MEDIAN, SMALLEST):
        return False
    figures = (condition.column.figures[row] for row in schema.rows)
    return not _ZERO.search(schema.question) and any(f and f.number == 0 for f in figures)


def _require_plain_columns(
    calculation: Calculation, conditions: list[Condition], schema: Schema
) -> None:
    """Some columns don't mean what SQL takes them to."""
    measures, rows = calculation.measures, schema.rows
    if schema.has_doubtful_totals or any(has_subtotals(column, rows) for column in measures):
        raise CalculationError("it is not clear which rows are the table's own totals")
    tested = [each.column for each in conditions if each.test != EMPTY]
    if (first := schema.table.columns[0]) in (*tested, calculation.by) and _is_outline(first, rows):
        raise CalculationError(f"the empty cells of {first.name} may stand for the one above")
    if calculation.operation == COUNT and measures and measures[0] not in tested:
        answers = {truth_of(cell) for row in rows if (cell := measures[0].cells[row])}
        if answers == {True, False}:
            raise CalculationError(f"it is not clear whether a no in {measures[0].name} counts")
    if len(measures) == 1 and _is_one_of_a_series(measures[0], schema):
        raise CalculationError(f"it is not clear whether only {measures[0].name} is meant")
    if calculation.joined_by == PLUS and len(measures) > 2:
        sums = {c: sum(f.number for row in rows if (f := c.figures[row])) for c in measures}
        for column, own in sums.items():
            if "total" in stems(column.name) and 2 * own == sum(sums.values()):
                raise CalculationError(f"{column.name} has the other columns in it already")


def _is_one_of_a_series(column: Column, schema: Schema) -> bool:
    """As Q3 is beside Q1 and Q2, where the question names none of them."""
    forms = [PLACE_IN_SERIES.sub("#", c.name) for c in schema.table.columns if c.kind == "number"]
    own, question = PLACE_IN_SERIES.sub("#", column.name), schema.question
    is_named = own == column.name or _NUMBER.search(question) or _MONTH.search(question)
    return not is_named and forms.count(own) > 1


def _is_outline(column: Column, rows: list[int]) -> bool:
    """Whether each value is written once, at the top of its rows, as in a pivot table."""
    filled = [column.cells[row] for row in rows if column.cells[row]]
    is_sparse = 0 < 4 * len(filled) <= 3 * len(rows) and bool(column.cells[rows[0]])
    return is_sparse and len(set(filled)) == len(filled)


def _is_asked_for(condition: Condition, question: str) -> bool:
    column, asked = condition.column, set(stems(question))
    own = set(content_terms(condition.value) or stems(condition.value))
    if condition.test == EMPTY or column.is_of_time:
        return True
    if regex.fullmatch(r"0?\.\d+", condition.value) and condition.value not in question:
        return not any(figure and figure.unit == "%" for figure in column.figures)  # 0.15 for 15%.
    if asked & own:
        return True
    if column.kind == "number":
        return condition.value == "0" or bool(_NUMBER.search(question))
    return any(abbreviates(short, term) for short in own for term in asked)


def abbreviates(short: str, term: str) -> bool:
    return len(short) > 2 and term.startswith(short)


def _values_named(schema: Schema, conditions: list[Condition]) -> list[str]:
    """Those that tell rows apart, in columns that no condition tests."""
    tested = [condition.column for condition in conditions]
    return [
        value
        for column in schema.columns.values()
        for value in schema.named(column)
        if column not in tested and any(column.cells[row] != value for row in schema.rows)
    ]


def _bounds(schema: Schema, conditions: list[Condition]) -> list[str]:
    """The question's limits and months, if no condition is of their kind."""
    found = []
    if all(each.test in (IS, LIKE, EMPTY) for each in conditions):
        found += _LIMIT.findall(schema.question)
    dates = (when for c in schema.columns.values() if c.kind == "date" for when in c.dates)
    months = {when.day_first[:7] for when in dates if when}
    if len(months) > 1 and not any(each.column.is_of_time for each in conditions):
        found += [
            month for month in _MONTH.findall(schema.question) if month.islower() and month != "may"
        ]
    return found


def _kinds(schema: Schema) -> Iterator[str]:
    """The question's words that several cells share, as "Taxi to York" and "Taxi home" do."""
    for column in schema.columns.values():
        if column.kind == "text" and not is_prose(column):
            for word in " ".join(schema.held(column)).split():
                holders = sum(stem(word) in stems(column.cells[row]) for row in schema.rows)
                if _FEW <= holders < len(schema.rows):
                    yield word


def _names(schema: Schema, conditions: list[Condition]) -> list[str]:
    """The question's names and years, but for those that only say which document is meant."""
    table = schema.table
    is_dated = any(condition.column.is_of_time for condition in conditions)
    if not any(word.islower() for word in schema.question.split()):
        return []
    in_table = {term for column in table.columns for term in stems(column.name)}
    for column in table.columns:
        if column.kind == "text" and len(cells := {column.cells[r] for r in schema.rows}) > 1:
            in_table.update(term for cell in cells for term in stems(cell))
    return [
        name
        for name in _NAME.findall(schema.question)
        if (terms := set(content_terms(name)))
        and not (is_dated and (_MONTH.fullmatch(name) or not name.isalpha()))
        and (terms <= in_table or name.casefold() not in table.passage.text.casefold())
    ]
