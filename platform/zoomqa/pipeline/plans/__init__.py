"""The stages, with each request going by the plan for its intent."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from zoomqa.core.answer import Answer
from zoomqa.documents.query import Query
from zoomqa.pipeline.plans.base import Plan
from zoomqa.pipeline.plans.calculating import Calculating
from zoomqa.pipeline.plans.comparing import Comparing
from zoomqa.pipeline.plans.declining import NOT_UNDERSTOOD, WRITES_NOTHING, Declining, Surveying
from zoomqa.pipeline.plans.listing import Listing
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.pipeline.select import Selection
from zoomqa.selectors.base import Selector
from zoomqa.text import intents

PLANS: dict[str, Plan] = {
    intents.LOOK_UP: Plan(),
    intents.CALCULATION: Calculating(),
    intents.MENTIONS: Listing(),
    intents.COMPARISON: Comparing(),
    intents.SURVEY: Surveying(),
    intents.WRITING: Declining(WRITES_NOTHING),
    intents.FOLLOW_UP: Declining(NOT_UNDERSTOOD),  # One that was understood has another intent.
}

Item = TypeVar("Item", Query, Selection)
Result = TypeVar("Result")


def retrieve(retriever: Retriever, queries: Sequence[Query]) -> list[Query]:
    return _by_plan(queries, lambda plan, own: plan.retrieve(retriever, own))


def select(selector: Selector, queries: Sequence[Query]) -> list[Selection]:
    return _by_plan(queries, lambda plan, own: plan.select(selector, own))


def read(answerer: Answerer, selections: Sequence[Selection]) -> list[Answer]:
    return _by_plan(selections, lambda plan, own: plan.read(answerer, own))


def _by_plan(
    items: Sequence[Item], step: Callable[[Plan, list[Item]], list[Result]]
) -> list[Result]:
    results: dict[int, Result] = {}
    for name, plan in PLANS.items():
        if numbers := [n for n, item in enumerate(items) if item.intent.name == name]:
            results |= zip(numbers, step(plan, [items[n] for n in numbers]), strict=True)
    return [results[number] for number in range(len(items))]
