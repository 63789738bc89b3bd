"""Whether a table has what a question is about, for a reader that is unsure or may not say no."""

import re

from zoomqa.arithmetic.calculation import LARGEST, SMALLEST, Calculation
from zoomqa.arithmetic.checking import abbreviates
from zoomqa.arithmetic.filters import CalculationError
from zoomqa.arithmetic.schema import Schema
from zoomqa.text.signs import content_terms, stems

_EXTREME = re.compile(r"(?i)(?<!\bat )\b(?:most|least|(?:few|high|low|larg|bigg|small)est)\b")
_WHICH = re.compile(r"(?i)which (\w+)")
_OF_ANY_TABLE = frozenset(
    stems(
        "table sheet tab chart column row list entry item number figure value many much total sum "
        "add count average mean come altogether together combined overall across every highest "
        "largest biggest lowest smallest least fewest get got give need one"
    )
)
_OF_MORE_THAN_ONE_STEP = frozenset(
    stems("share percentage percent fraction ratio difference different top second per each minus")
)


def require_covered(calculation: Calculation, schema: Schema, spare: int = 1) -> None:
    """All but `spare` of the question's words are the title's, a column's or a condition's."""
    values = [each.value for clause in calculation.filter for each in clause]
    texts = [schema.title, *(column.name for column in schema.table.columns), *values]
    known = {term for text in texts for term in stems(text)}
    asked = {term for term in content_terms(schema.question) if not term.isdigit()} - _OF_ANY_TABLE
    short = {term for value in values for term in stems(value)}
    unknown = {term for term in asked - known if not any(abbreviates(s, term) for s in short)}
    is_extreme = (calculation.pick or calculation.operation) in (LARGEST, SMALLEST)
    # The answer names its row, whatever the asker calls one.
    row = stems(which[1]) if is_extreme and (which := _WHICH.match(schema.question)) else []
    is_covered = unknown.issubset(row) or (len(unknown) <= spare and len(asked) > 2)
    if not is_covered or _OF_MORE_THAN_ONE_STEP.intersection(stems(schema.question)) - known:
        raise CalculationError("the table doesn't seem to hold that")
    if _EXTREME.search(schema.question) and not is_extreme:
        raise CalculationError("it is not clear what to work out")
    is_sole = sum(column.kind == "number" for column in schema.columns.values()) == 1
    for column in calculation.measures:
        if not is_sole and set(stems(schema.question)).isdisjoint(content_terms(column.name)):
            raise CalculationError("it is not clear which column is meant")
