"""A comparison of two documents: the same question is looked up in each."""

from collections.abc import Sequence
from dataclasses import replace

from zoomqa.core.answer import Answer
from zoomqa.documents.query import Query
from zoomqa.pipeline.plans.base import Plan, looked_up
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.pipeline.select import Selection, select
from zoomqa.pipeline.versions.choosing import by_document
from zoomqa.readers.base import Task
from zoomqa.selectors.base import Selector
from zoomqa.text.intents import PLAIN, SURVEY, Intent
from zoomqa.text.regions import Span
from zoomqa.text.words import words

FOR_ONE = Task(
    "Rewrite a comparison of two documents as one plain question that can be put to each alone. "
    "Name neither document, and ask for the value itself.",
    (
        ("Which gives more holiday, Orla or Tern?", "How much holiday is given?"),
        ("Is the deposit the same in the 2022 lease and the 2024 one?", "How much is the deposit?"),
        ("Do both contracts let us sublet?", "Is subletting allowed?"),
        (
            "What fee does the parking permit have, and what does Tern's locker policy charge?",
            "What is the fee?",
        ),
        ("compare who signs off overtime at Kite vs Brandt Ltd", "Who signs off overtime?"),
    ),
)
_ONE_AT_A_TIME = "This reader can't compare documents. Ask about one at a time."


class Comparing(Plan):
    def retrieve(self, retriever: Retriever, queries: Sequence[Query]) -> list[Query]:
        return [_retrieve(retriever, query) for query in queries]

    def select(self, selector: Selector, queries: Sequence[Query]) -> list[Selection]:
        return [_select(selector, query) for query in queries]

    def read(self, answerer: Answerer, selections: Sequence[Selection]) -> list[Answer]:
        return [_answer(answerer, selection) for selection in selections]


def _retrieve(retriever: Retriever, query: Query) -> Query:
    question, spans = query.question, query.intent.spans
    side, named = replace(query, intent=PLAIN, top=1), by_document(query.passages)
    if len(named) == 2:
        sides = [
            replace(side, question=_without(question, spans), passages=tuple(passages))
            for passages in named.values()
        ]
    elif len(spans) == 2 and retriever.count_documents(query) > 1:
        sides = [replace(side, question=_without(question, [span])) for span in reversed(spans)]
    else:
        found = looked_up(retriever, query)
        if _count_named(query, found) > 2:
            return replace(query, passages=(), intent=Intent(SURVEY))
        return found
    parts = retriever.retrieve(sides)
    return replace(query, passages=parts[0].passages + parts[1].passages, parts=tuple(parts))


def _count_named(query: Query, found: Query) -> int:
    """How many of the things compared are documents, and not rows or sections of one."""
    names = [set(words(id_)) for id_ in by_document(found.passages)]
    things = [set(words(thing)) for thing in query.intent.marked(query.question)]
    return len({next((n for n, name in enumerate(names) if t <= name), -1) for t in things} - {-1})


def _select(selector: Selector, query: Query) -> Selection:
    """Each side keeps to its best document. If that is one for both, it is a plain look-up."""
    sides = select(selector, query.parts)
    best = [side.candidates[0].best.document_id for side in sides if side.candidates]
    if len(set(best)) < 2:
        whole = max(query.parts, key=lambda part: len(part.passages))
        return select(selector, [replace(whole, question=query.question, top=query.top)])[0]
    parts = [
        replace(side, candidates=[side.candidates[0].of_document(id_)], reasons=())
        for side, id_ in zip(sides, best, strict=True)
    ]
    return Selection(query.question, [], [], intent=query.intent, parts=parts)


def _answer(answerer: Answerer, selection: Selection) -> Answer:
    question, parts = selection.question, selection.parts
    rewritten = answerer.reader.perform(FOR_ONE, question)
    if not rewritten or not rewritten.text:
        evidence = [each for part in parts for each in part.evidence]
        return Answer(question, None, 0.0, evidence, explanation=_ONE_AT_A_TIME)
    answers = answerer.read([replace(part, question=rewritten.text) for part in parts])
    text = "; ".join(
        f"{part.evidence[0].document_id}: {(own.answer or 'not found').rstrip('.')}"
        for part, own in zip(parts, answers, strict=True)
    )
    confidences = [own.confidence for own in answers if own.answer]
    return Answer(
        question,
        text if confidences else None,
        min(confidences, default=0.0),
        [each for own in answers for each in own.evidence],
        explanation=f'each document was asked "{rewritten.text}"',
    )


def _without(question: str, spans: Sequence[Span]) -> str:
    for start, end in reversed(spans):
        question = question[:start] + question[end:]
    return " ".join(question.split())
