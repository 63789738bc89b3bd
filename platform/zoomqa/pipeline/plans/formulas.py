"""The reader chooses a calculation from the closed set, and the code works it out."""

from zoomqa.arithmetic.filters import CalculationError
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
    tuple(
        (f"{'' if number else _VANS}Question: {question}", reply)
        for number, (question, reply) in enumerate(_EXAMPLES)
    ),
    max_tokens=90,
)
_NOT_THIS_READER = "this reader does no arithmetic; the default one does"


def calculated(reader: Reader, selection: Selection) -> Answer | None:
    """None if the reader takes it for a look-up."""
    from zoomqa.arithmetic.sql import parse  # A plain question needn't wait for its parser.

    obstacles = []
    for schema in selection.tables:
        reading = reader.perform(CHOOSING, f"{schema}\n\nQuestion: {selection.question}")
        try:
            if reading is None:
                raise CalculationError(_NOT_THIS_READER)
            if reading.text.startswith(_NO_TABLE):
                raise CalculationError("the table doesn't seem to hold that")
            if not (solution := solved(parse(reading.text, schema.columns), schema)):
                return None
            if reading.confidence < _LEAST_CONFIDENCE:
                raise CalculationError("it is not clear what to work out")
            return _cited(selection.question, solution, reading.confidence)
        except CalculationError as error:
            obstacles.append(error)
    if obstacles:
        raise obstacles[0]
    return None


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
