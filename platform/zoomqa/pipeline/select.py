"""The selection stage: from a query to the evidence that is read."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from zoomqa.arithmetic.schema import Schema
from zoomqa.core.answer import Cause, Evidence
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.query import Query
from zoomqa.documents.splitting.regions import Region
from zoomqa.pipeline.causes import Chain
from zoomqa.pipeline.confidence import Features
from zoomqa.pipeline.definitions import Definition, definitions_for
from zoomqa.selectors.base import Ranking, Selector
from zoomqa.selectors.widening import widened, without_lookalikes
from zoomqa.text.intents import PLAIN, Intent

_TRIES_PER_ALTERNATIVE = 4


@dataclass(frozen=True)
class Candidate:
    """Regions that are read together, in document order, and the same as users see them."""

    regions: list[Region]
    evidence: list[Evidence]

    @property
    def best(self) -> Region:
        scores = [evidence.score for evidence in self.evidence]
        return self.regions[scores.index(max(scores))]

    def of_document(self, document_id: str) -> "Candidate":
        return Candidate(
            [region for region in self.regions if region.document_id == document_id],
            [evidence for evidence in self.evidence if evidence.document_id == document_id],
        )


@dataclass(frozen=True)
class Selection:
    """What the reader needs. The first of `candidates` gives the answer; the rest, alternatives."""

    question: str
    candidates: list[Candidate]
    causes: list[Cause]
    top: int = 1
    support: Features = field(default_factory=dict)
    reasons: Sequence[Chain] = ()
    definitions: Sequence[Definition] = ()
    # For the plan of its intent: each side of a comparison, and the tables for a calculation.
    intent: Intent = PLAIN
    parts: Sequence["Selection"] = ()
    tables: Sequence[Schema] = ()

    @property
    def evidence(self) -> list[Evidence]:
        return self.candidates[0].evidence if self.candidates else []


def select(selector: Selector, queries: Sequence[Query]) -> list[Selection]:
    """A query for which a search found no passage gets no candidates, and so no answer."""
    selections = [
        Selection(q.question, [], list(q.causes), reasons=q.reasons, intent=q.intent)
        for q in queries
    ]
    numbers = [number for number, query in enumerate(queries) if query.passages]
    rankings = selector.rank([queries[number] for number in numbers])
    for number, ranking in zip(numbers, rankings, strict=True):
        query = queries[number]
        if len(ranking.scores) != len(ranking.regions):
            raise ZoomQAError("the selector must give one score for each region")
        picks = ranking.best(query.sentences) if query.sentences else selector.picks(ranking)
        if query.words and not query.sentences:
            picks = picks if ranking.has_passages else widened(ranking, picks, query.words)
            picks = without_lookalikes(ranking, picks, query.question)
        candidates = _candidates(ranking, picks, query.top)
        selections[number] = replace(
            selections[number],
            candidates=candidates,
            top=query.top,
            support=ranking.support,
            definitions=definitions_for(ranking, picks),
        )
    return selections


def _candidates(ranking: Ranking, picks: list[int], top: int) -> list[Candidate]:
    """The best regions together; then, for alternatives, each good region with its neighbours."""
    groups = [frozenset(picks)]
    regions = ranking.regions
    for anchor in ranking.best(_TRIES_PER_ALTERNATIVE * (top - 1)):
        neighbours = [
            pick
            for pick in (anchor, anchor + 1, anchor - 1)
            if 0 <= pick < len(regions) and regions[pick].document_id == regions[anchor].document_id
        ]
        groups.append(frozenset(neighbours[: len(picks)]))
    return [
        Candidate([regions[pick] for pick in sorted(group)], ranking.evidence(group))
        for group in dict.fromkeys(groups)
        if group
    ]
