"""Arithmetic over a table. The reader chooses from a closed set, and the code works it out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from zoomqa.arithmetic.filters import CalculationError
from zoomqa.arithmetic.schema import Schema
from zoomqa.arithmetic.solving import Solution, solved
from zoomqa.arithmetic.sql import parse
from zoomqa.arithmetic.table import Table, tables_of
from zoomqa.core.answer import Answer, Evidence
from zoomqa.documents.query import Query
from zoomqa.pipeline.plans.base import Plan, declined
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.pipeline.select import Selection, select
from zoomqa.pipeline.versions.choosing import by_document
from zoomqa.readers.base import Reader, Task
from zoomqa.selectors.base import Ranking, Selector
from zoomqa.text.words import content_terms

MOST_CITED = 200

_OPENED = 4  # Of the documents that a search found.
_TRIED = 2  # Tables.
_CLOSE = 0.75  # Of the best table's score, for another to be tried.
# Of the intent. From the first, one row's figure is not taken for the answer, unless the question
# singles that row out; and from the second, not even then.
_LIKELY, _SURE = 0.4, 0.9
_ABOUT_ROWS = 0.3  # With less of the selector's scores, a sentence is tried before the table.
_ONLY_ROWS = 0.85  # With more, a sentence is not tried after it either.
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
_INSTEAD = "Ask for a total, a count, an average, a largest or a smallest of one of its columns."


class Calculating(Plan):
    def retrieve(self, retriever: Retriever, queries: Sequence[Query]) -> list[Query]:
        found = retriever.retrieve(queries)
        return [
            own if query.passages else _with_whole_tables(retriever, own)
            for query, own in zip(queries, found, strict=True)
        ]

    def select(self, selector: Selector, queries: Sequence[Query]) -> list[Selection]:
        return [
            replace(selection, tables=_likeliest_tables(query, selection.evidence))
            for query, selection in zip(queries, select(selector, queries), strict=True)
        ]

    def read(self, answerer: Answerer, selections: Sequence[Selection]) -> list[Answer]:
        return [_answer(answerer, selection) for selection in selections]


def _with_whole_tables(retriever: Retriever, query: Query) -> Query:
    """A search finds a few rows, and every one is needed. The others stay for a look-up."""
    whole, index = [], retriever.index
    for id_, passages in list(by_document(query.passages).items())[:_OPENED]:
        blocks = (block for p in passages if p.structure for block in p.structure.blocks)
        if index and any(block.kind == "row" for block in blocks):
            whole += [replace(p, edition=passages[0].edition) for p in index.text_of(id_)]
    return replace(query, parts=(replace(query, passages=tuple(whole)),))


def _likeliest_tables(query: Query, evidence: Sequence[Evidence]) -> list[Schema]:
    """By the words that each shares with the question, and the policy's scores for its rows."""
    asked, scored = set(content_terms(query.question)), []
    picked = {each.document_id for each in evidence}
    for passage in (query.parts or [query])[0].passages:
        for table in tables_of(passage) if passage.document_id in picked else []:
            schema = Schema(table, query.question)
            if score := _share(table, evidence) + 2 * len(schema.shared_terms()) / (
                len(asked) or 1
            ):
                scored.append((score, schema))
    scored.sort(key=lambda pair: -pair[0])
    return [s for score, s in scored[:_TRIED] if score >= _CLOSE * scored[0][0] and s.rows]


def _answer(answerer: Answerer, selection: Selection) -> Answer:
    """What the document states comes before what can be worked out from it."""
    look_up = cache(lambda: answerer.read([selection])[0])
    if not selection.tables or _is_in_one_row(selection):
        return look_up()
    schema, intent = selection.tables[0], selection.intent
    is_likely = intent.probability >= _LIKELY and bool(intent.spans)
    share = _share(schema.table, selection.evidence)
    if share < _ABOUT_ROWS and (not is_likely or _is_in_prose(look_up(), selection)):
        return look_up()
    try:
        answer = _calculated(answerer.reader, selection)
    except CalculationError as error:
        may_be_stated = not is_likely or not schema.singled_out.keys().isdisjoint(schema.totals)
        if may_be_stated or (share < _ONLY_ROWS and _is_in_prose(look_up(), selection)):
            return look_up()
        return declined(selection, f"It can't be worked out: {error}. {_INSTEAD}")
    return answerer.weighed(answer) if answer else look_up()


def _is_in_one_row(selection: Selection) -> bool:
    schema, intent = selection.tables[0], selection.intent
    operation = set(content_terms(" ".join(intent.marked(selection.question))))
    return bool(schema.singled_out) and (intent.probability < _SURE or schema.states(operation))


def _calculated(reader: Reader, selection: Selection) -> Answer | None:
    """None if the reader takes it for a look-up."""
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
    regions = list(solution.table.regions(solution.rows[:MOST_CITED]))
    evidence = Ranking(regions, np.ones(len(regions))).evidence(range(len(regions)))
    more = f"; the first {MOST_CITED} are cited" * (len(solution.rows) > MOST_CITED)
    return Answer(
        question,
        solution.text,
        round(confidence, 4),
        [replace(each, supports=True) for each in evidence],
        explanation=solution.explanation + more,
    )


def _is_in_prose(answer: Answer, selection: Selection) -> bool:
    places = {(each.document_id, each.start) for each in answer.evidence if each.supports}
    regions = (region for candidate in selection.candidates[:1] for region in candidate.regions)
    return bool(places) and not any(
        region.block.cells for region in regions if (region.document_id, region.start) in places
    )


def _share(table: Table, evidence: Sequence[Evidence]) -> float:
    """Of the selector's scores, what its rows have."""
    own = (each for each in evidence if each.document_id == table.passage.document_id)
    total = sum(each.score for each in evidence) or 1
    return sum(each.score for each in own if table.holds(each.start)) / total
