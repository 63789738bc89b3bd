"""Requests that are not served, and what can be asked instead."""

from collections.abc import Sequence
from dataclasses import replace

from zoomqa.core.answer import Answer
from zoomqa.documents.query import Query
from zoomqa.pipeline.plans.base import Plan, declined
from zoomqa.pipeline.plans.calculating import Calculating
from zoomqa.pipeline.plans.comparing import Comparing
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.pipeline.select import Selection
from zoomqa.selectors.base import Selector
from zoomqa.text.intents import CALCULATION, COMPARISON, Intent

WRITES_NOTHING = (
    "ZoomQA doesn't summarise, translate, draft or judge. Ask for a fact, a list or a reason, for "
    "a total over a table, which documents mention something, or how two differ on one point."
)
NOT_UNDERSTOOD = "The reader can't work out what this follow-up means. Ask the question in full."
_NEEDS_A_REVIEW = (
    "That needs an answer from each document. Put it as a question about one, and ask it of all "
    "with `zoomqa review` or the page's grid; or ask which documents mention something."
)


class Declining(Plan):
    def __init__(self, explanation: str) -> None:
        self._explanation = explanation

    def retrieve(self, retriever: Retriever, queries: Sequence[Query]) -> list[Query]:
        return [replace(query, passages=()) for query in queries]

    def select(self, selector: Selector, queries: Sequence[Query]) -> list[Selection]:
        return [Selection(query.question, [], [], intent=query.intent) for query in queries]

    def read(self, answerer: Answerer, selections: Sequence[Selection]) -> list[Answer]:
        return [declined(selection, self._explanation) for selection in selections]


class Surveying(Declining):
    """A question for each document. Two are compared, and one may have a row for each thing."""

    def __init__(self) -> None:
        super().__init__(_NEEDS_A_REVIEW)

    def retrieve(self, retriever: Retriever, queries: Sequence[Query]) -> list[Query]:
        return [self._retrieve(retriever, query) for query in queries]

    def _retrieve(self, retriever: Retriever, query: Query) -> Query:
        if (documents := retriever.count_documents(query)) < 2:
            whole = ((0, len(query.question)),)
            rows = replace(query, intent=Intent(CALCULATION, query.intent.probability, whole))
            return Calculating().retrieve(retriever, [rows])[0]
        if documents == 2 and query.passages:
            return Comparing().retrieve(retriever, [replace(query, intent=Intent(COMPARISON))])[0]
        return replace(query, passages=())
