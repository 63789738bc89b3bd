"""Whether a calculation fits its question. With a condition too many or too few, its result would
look just as right."""

from collections.abc import Iterator

import regex

from zoomqa.arithmetic.calculation import Calculation
from zoomqa.arithmetic.filters import EMPTY, CalculationError, Condition
from zoomqa.arithmetic.schema import Schema, is_prose
from zoomqa.text.words import content_terms, stem, stems

_FEW = 3
_NAME = regex.compile(r"\b(?<![.?!]\s+|^\W*)(?:\p{Lu}\w+|(?:19|20)\d\d\b)")
_NUMBER = regex.compile(
    r"(?i)\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|dozen|\w+teen|\w+ty"
    r"|half|hundred|thousand|million)\b"
)


def require_fit(calculation: Calculation, schema: Schema) -> None:
    conditions = [condition for clause in calculation.filter for condition in clause]
    # One category may be asked for in other words, as "Closed" is by "done".
    unasked = [each for each in conditions if not _is_asked_for(each, schema.question)]
    if len(unasked) > 1 or not all(schema.has_categories(each.column) for each in unasked):
        raise CalculationError("it is not clear which rows are meant")
    used = [*calculation.measures, *(each.column for each in conditions), calculation.by]
    texts = [schema.title, *(c.value for c in conditions), *(c.name for c in used if c)]
    explained = {term for text in texts for term in stems(text)}
    explained.update(term for each in conditions for term in each.terms_passed())
    for value in [*_values_named(schema, conditions), *_names(schema, conditions), *_kinds(schema)]:
        if not explained.issuperset(stems(value)):
            raise CalculationError(f'it is not clear which rows or columns "{value}" stands for')


def _is_asked_for(condition: Condition, question: str) -> bool:
    column, asked = condition.column, set(stems(question))
    own = set(content_terms(condition.value) or stems(condition.value))
    if condition.test == EMPTY or column.kind == "date" or asked & own:
        return True
    if column.kind == "number":
        return condition.value == "0" or bool(_NUMBER.search(question))
    return any(len(short) > 2 and term.startswith(short) for short in own for term in asked)


def _values_named(schema: Schema, conditions: list[Condition]) -> list[str]:
    """Those that tell rows apart, in columns that no condition tests."""
    tested = [condition.column for condition in conditions]
    return [
        value
        for column in schema.columns.values()
        for value in schema.named(column)
        if column not in tested and any(column.cells[row] != value for row in schema.rows)
    ]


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
    if any(condition.column.kind == "date" for condition in conditions):  # They may be months.
        return []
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
        and (terms <= in_table or name.casefold() not in table.passage.text.casefold())
    ]
