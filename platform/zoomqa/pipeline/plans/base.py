"""A plan says what to retrieve for a kind of request, and how to combine it."""

from collections.abc import Sequence
from dataclasses import replace

from zoomqa.core.answer import Answer
from zoomqa.documents.query import Query
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.pipeline.select import Selection, select
from zoomqa.selectors.base import Selector
from zoomqa.text.intents import PLAIN


class Plan:
    """That of a look-up, which is the three stages as they are. The others build on it."""

    def retrieve(self, retriever: Retriever, queries: Sequence[Query]) -> list[Query]:
        """It may hand a query to another plan, by giving it another intent."""
        return retriever.retrieve(queries)

    def select(self, selector: Selector, queries: Sequence[Query]) -> list[Selection]:
        return select(selector, queries)

    def read(self, answerer: Answerer, selections: Sequence[Selection]) -> list[Answer]:
        return answerer.read(selections)


def looked_up(retriever: Retriever, query: Query) -> Query:
    return retriever.retrieve([replace(query, intent=PLAIN)])[0]


def declined(selection: Selection, explanation: str) -> Answer:
    return Answer(selection.question, None, 0.0, selection.evidence, explanation=explanation)
