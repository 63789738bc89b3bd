"""The reader chooses a calculation from the closed set, and the code works it out."""

from zoomqa.arithmetic.coverage import require_covered
from zoomqa.arithmetic.filters import CalculationError
from zoomqa.arithmetic.schema import Schema
from zoomqa.arithmetic.solving import Solution, solved
from zoomqa.core.answer import Answer
from zoomqa.pipeline.select import Selection
from zoomqa.pipeline.support import evidence_of
from zoomqa.readers.base import Reader, Task

MOST_CITED = 200

_LEAST_CONFIDENCE = 0.3
_NO_TABLE = "NONE"
_VANS = """Table t: fleet > Trips
van: text, such as 'Orla 2'
depot: 'Leeds', 'Hull', 'York'
day: date, '2024-01-03' to '2024-12-19'
fuel_cost: number, such as £41.50
fault: text, some with 'tyre'

"""


def _about_vans(pairs: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
    return tuple(
        (f"{'' if number else _VANS}Question: {question}", reply)
        for number, (question, reply) in enumerate(pairs)
    )


_EXAMPLES = (
    ("What did Hull pay for fuel in all?", "SELECT SUM(fuel_cost) FROM t WHERE depot = 'Hull'"),
    ("How many trips in March?", "SELECT COUNT(*) FROM t WHERE day LIKE '2024-03%'"),
    ("How many days of leave do drivers get?", _NO_TABLE),
    ("Which van had the cheapest trip?", "SELECT van FROM t ORDER BY fuel_cost ASC LIMIT 1"),
    (
        "Which depot spent most overall?",
        "SELECT depot FROM t GROUP BY depot ORDER BY SUM(fuel_cost) DESC LIMIT 1",
    ),
    ("What's the total mileage?", _NO_TABLE),
    ("How many trips are listed in the fleet log?", "SELECT COUNT(*) FROM t"),
    (
        "Average fuel cost when a tyre went, leaving out York",
        "SELECT AVG(fuel_cost) FROM t WHERE fault LIKE '%tyre%' AND depot != 'York'",
    ),
)
CHOOSING = Task(
    "Write the simplest SQL query that answers the question from table t. Use only its columns, "
    "and only the conditions that the question states. "
    f"If the table can't answer, reply {_NO_TABLE}.",
    _about_vans(_EXAMPLES),
    max_tokens=90,
)
_FORMULAS = (
    ("What do the fuel costs add up to?", "SUM(fuel_cost)"),
    ("How many trips are on the fleet sheet?", "COUNT(*)"),
    ("Which van had the cheapest trip?", "MIN(fuel_cost)"),
    ("How many Hull trips cost over £50?", "COUNT(*) WHERE depot = 'Hull' AND fuel_cost > 50"),
    ("What's the average fuel cost across all the depots?", "AVG(fuel_cost)"),
    ("What do Leeds and York come to?", "SUM(fuel_cost) WHERE depot IN ('Leeds', 'York')"),
)
# A small model often says no, or writes too much. It is then given less room.
CHOOSING_AGAIN = Task(
    "Reply with one formula: SUM, AVG, MAX, MIN or COUNT of one column. "
    "Add WHERE only if the question picks out some of the rows.",
    _about_vans(_FORMULAS),
    max_tokens=60,
)
_NOT_THIS_READER = "this reader does no arithmetic; the default one does"


def calculated(reader: Reader, selection: Selection, *, insists: bool) -> Answer | None:
    """None if the reader takes it for a look-up. If no try succeeds, the first one says why."""
    tries = [(CHOOSING, schema) for schema in selection.tables]
    obstacles = []
    for task, schema in [*tries, *[(CHOOSING_AGAIN, selection.tables[0])] * insists]:
        try:
            return _tried(reader, task, schema)
        except CalculationError as error:
            obstacles.append(error)
    raise obstacles[0]


def _tried(reader: Reader, task: Task, schema: Schema) -> Answer | None:
    from zoomqa.arithmetic.sql import parse  # A plain question needn't wait for its parser.

    if (reading := reader.perform(task, f"{schema}\n\nQuestion: {schema.question}")) is None:
        raise CalculationError(_NOT_THIS_READER)
    if reading.text.startswith(_NO_TABLE):
        raise CalculationError("the table doesn't seem to hold that")
    if task is CHOOSING:
        calculation = parse(reading.text, schema.columns)
    else:
        calculation = parse(f"SELECT {reading.text}", schema.columns)
        require_covered(calculation, schema)
    if not (solution := solved(calculation, schema)):
        return None
    if reading.confidence < _LEAST_CONFIDENCE:
        if task is CHOOSING_AGAIN:
            raise CalculationError("it is not clear what to work out")
        require_covered(calculation, schema, spare=0)  # It may have doubted only an alias.
    return _cited(schema.question, solution, reading.confidence)


def _cited(question: str, solution: Solution, confidence: float) -> Answer:
    evidence = evidence_of(list(solution.table.regions(solution.rows[:MOST_CITED])))
    more = f"; the first {MOST_CITED} are cited" * (len(solution.rows) > MOST_CITED)
    return Answer(
        question,
        solution.text,
        round(confidence, 4),
        evidence,
        explanation=solution.explanation + more,
    )
