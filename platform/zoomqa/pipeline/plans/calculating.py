"""The plan for arithmetic: which tables to take whole, and when a look-up is the better answer."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import compress

from zoomqa.arithmetic.filters import CalculationError
from zoomqa.arithmetic.schema import Schema
from zoomqa.arithmetic.table import Table, tables_of
from zoomqa.core.answer import Answer, Evidence
from zoomqa.documents.query import Query
from zoomqa.pipeline.plans.base import Plan, declined
from zoomqa.pipeline.plans.formulas import calculated
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.pipeline.select import Selection, select
from zoomqa.pipeline.versions.choosing import by_document
from zoomqa.selectors.base import Selector
from zoomqa.text.intents import Intent
from zoomqa.text.signs import content_terms
from zoomqa.text.words import is_negated

_OPENED = 4  # Of the documents that a search found.
_LEAST_SCORE = 1e-6  # What was picked counts, even if it shares no word with the question.
_TRIED = 2  # Tables.
_CLOSE = 0.75  # Of the best table's score, for another to be tried.
# Of the intent. From the first, one row's figure is not taken for the answer, unless the question
# singles that row out; and from the second, not even then.
_LIKELY, _SURE = 0.4, 0.9
_ABOUT_ROWS = 0.3  # With less of the selector's scores, a sentence is tried before the table.
_ONLY_ROWS = 0.85  # With more, a sentence is not tried after it either.
_OPERATIONS = frozenset(content_terms("average median sum total"))
_INSTEAD = "Ask for a total, a count, an average, a largest or a smallest of one of its columns."


class Calculating(Plan):
    def retrieve(self, retriever: Retriever, queries: Sequence[Query]) -> list[Query]:
        found = retriever.retrieve(queries)
        return [
            own if query.passages else _with_whole_tables(retriever, own)
            for query, own in zip(queries, found, strict=True)
        ]

    def select(self, selector: Selector, queries: Sequence[Query]) -> list[Selection]:
        return list(map(_with_tables, queries, select(selector, queries)))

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


def _with_tables(query: Query, selection: Selection) -> Selection:
    """It gets none if it is a look-up after all."""
    intent, evidence = query.intent, selection.evidence
    regions = (region for candidate in selection.candidates[:1] for region in candidate.regions)
    of_rows = sum(e.score for e, r in zip(evidence, regions, strict=True) if r.block.cells)
    if of_rows < _ABOUT_ROWS * sum(each.score for each in evidence) and not _is_likely(intent):
        return selection
    tables = _likeliest_tables(query, evidence)
    if not tables:
        return selection
    best, is_likely = tables[0], _is_likely(intent)
    across = [best.across] if is_likely and best.across else []
    # In "the total without Rent", that row is the one that is not wanted.
    if not best.singled_out or (is_likely and is_negated(query.question)):
        return replace(selection, tables=[best, *(across or tables[1:])])
    operation = set(content_terms(" ".join(intent.marked(query.question))))
    if best.states(operation) or (intent.probability < _SURE and not across):
        return selection
    is_item = best.singled_out.keys().isdisjoint(best.totals)
    return replace(selection, tables=across if across and is_item else tables)


def _is_likely(intent: Intent) -> bool:
    return intent.probability >= _LIKELY and bool(intent.spans)


def _likeliest_tables(query: Query, evidence: Sequence[Evidence]) -> list[Schema]:
    """By the words that each shares with the question, and the policy's scores for its rows."""
    asked, scored = set(content_terms(query.question)), []
    picked = {each.document_id for each in evidence}
    for passage in (query.parts or [query])[0].passages:
        for table in tables_of(passage) if passage.document_id in picked else []:
            schema = Schema(table, query.question)
            shared = len(schema.shared_terms()) / (len(asked) or 1)
            if score := _share(table, evidence) + 2 * shared:
                scored.append((score, schema))
    scored.sort(key=lambda pair: -pair[0])
    return [s for score, s in scored[:_TRIED] if score >= _CLOSE * scored[0][0] and s.rows]


def _answer(answerer: Answerer, selection: Selection) -> Answer:
    """What the document states comes before what can be worked out from it."""
    look_up = cache(lambda: answerer.read([selection])[0])
    if not selection.tables:
        return look_up()
    schema = selection.tables[0]
    is_likely = _is_likely(selection.intent) or _names_what_is_not_stated(schema)
    share = _share(schema.table, selection.evidence)
    if share < _ABOUT_ROWS and (not is_likely or _is_in_prose(look_up(), selection)):
        return look_up()
    try:
        answer = calculated(answerer.reader, selection, insists=is_likely)
    except CalculationError as error:
        may_be_stated = not is_likely or not schema.singled_out.keys().isdisjoint(schema.totals)
        if may_be_stated or (share < _ONLY_ROWS and _is_in_prose(look_up(), selection)):
            return look_up()
        return declined(selection, f"It can't be worked out: {error}. {_INSTEAD}")
    return answerer.weighed(answer) if answer else look_up()


def _names_what_is_not_stated(schema: Schema) -> bool:
    """No cell is the average in a table that never says "average", whatever the tagger thinks."""
    if not (named := _OPERATIONS.intersection(content_terms(schema.question))):
        return False
    texts = {schema.title}.union(*((c.name, *c.cells) for c in schema.table.columns))
    return all(named.isdisjoint(content_terms(text)) for text in texts)


def _is_in_prose(answer: Answer, selection: Selection) -> bool:
    places = {(each.document_id, each.start) for each in answer.evidence if each.supports}
    regions = (region for candidate in selection.candidates[:1] for region in candidate.regions)
    return bool(places) and not any(
        region.block.cells for region in regions if (region.document_id, region.start) in places
    )


def _share(table: Table, evidence: Sequence[Evidence]) -> float:
    """Of the selector's scores, what its rows have."""
    scores = [each.score or _LEAST_SCORE for each in evidence]
    own = [e.document_id == table.passage.document_id and table.holds(e.start) for e in evidence]
    return sum(compress(scores, own)) / (sum(scores) or 1)
