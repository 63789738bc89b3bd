"""The steps from a query to an answer, each over a batch."""

from collections.abc import Sequence
from dataclasses import dataclass

from zoomqa.answer import Alternative, Answer, Cause, Evidence
from zoomqa.readers.base import Reader, join_regions
from zoomqa.selectors.base import Query, Ranking, Selector
from zoomqa.text.words import content_terms, stems

_TRIES_PER_ALTERNATIVE = 4


@dataclass(frozen=True)
class Selection:
    """What the reader needs. The first of `candidates` gives the answer; the rest, alternatives."""

    question: str
    candidates: list[list[Evidence]]
    causes: list[Cause]
    top: int = 1


def select(selector: Selector, queries: Sequence[Query]) -> list[Selection]:
    # A search may have found no passage. Such a query gets no candidate, and so no answer.
    rankings = iter(selector.rank([query for query in queries if query.passages]))
    return [
        Selection(
            query.question,
            _candidates(next(rankings), query.sentences or selector.sample_size, query.top)
            if query.passages
            else [],
            list(query.causes),
            query.top,
        )
        for query in queries
    ]


def _candidates(ranking: Ranking, sample_size: int | None, top: int) -> list[list[Evidence]]:
    """The best regions together; then, for alternatives, each good region with its neighbours."""
    groups = [frozenset(ranking.best(sample_size))]
    regions = ranking.regions
    for anchor in ranking.best(_TRIES_PER_ALTERNATIVE * (top - 1)):
        neighbours = [
            pick
            for pick in (anchor, anchor + 1, anchor - 1)
            if 0 <= pick < len(regions) and regions[pick].document_id == regions[anchor].document_id
        ]
        groups.append(frozenset(neighbours[:sample_size]))
    return [ranking.evidence(group) for group in dict.fromkeys(groups) if group]


def require_readable(reader: Reader, query: Query) -> None:
    for passage in query.passages:
        reader.check_language(passage.text, passage.document_id)
    reader.check_language(query.question, "the question")


def read(reader: Reader, selections: Sequence[Selection]) -> list[Answer]:
    pairs = [(s.question, evidence) for s in selections for evidence in s.candidates]
    questions = [question for question, _ in pairs]
    contexts = [join_regions(region.text for region in evidence) for _, evidence in pairs]
    readings = reader.read(questions, contexts)
    options = (
        Alternative(reading.text, round(reading.confidence, 4), evidence)
        for reading, (_, evidence) in zip(readings, pairs, strict=True)
    )
    return [_answer(s, [next(options) for _ in s.candidates]) for s in selections]


def _answer(selection: Selection, options: list[Alternative]) -> Answer:
    best, *others = options or [Alternative("", 0.0, [])]
    alternatives: list[Alternative] = []
    for option in sorted(others, key=lambda option: -option.confidence):
        if not any(_says_the_same(option, kept) for kept in [best, *alternatives]):
            alternatives.append(option)
    return Answer(
        question=selection.question,
        answer=best.answer or None,
        confidence=best.confidence,
        evidence=best.evidence,
        causes=selection.causes,
        alternatives=alternatives[: selection.top - 1],
    )


def _says_the_same(one: Alternative, other: Alternative) -> bool:
    """True of "the old king" and "King.": one adds words to the other, but no new answer."""
    first, second = (set(content_terms(o.answer) or stems(o.answer)) for o in (one, other))
    return first <= second or (bool(second) and second <= first)
