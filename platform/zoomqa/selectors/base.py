"""The selection stage's interface."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from zoomqa.core.answer import Evidence
from zoomqa.core.caches import CACHE_MB
from zoomqa.documents.landmarks import Place
from zoomqa.documents.query import Query
from zoomqa.documents.showing.context import statement
from zoomqa.documents.splitting.regions import Region
from zoomqa.settings.saved import SavedModel

_MOST_ADDED_CHARACTERS = 400
_FEWEST_PICKS = 3  # Even a sure pick may need the sentences that say who "she" is.


@dataclass(frozen=True)
class Ranking:
    """Every region, in document order, with its score."""

    regions: Sequence[Region]
    scores: np.ndarray
    # Features for `confidence`, which tell whether the question is about these regions at all.
    support: Mapping[str, float] = field(default_factory=dict)
    picks: Sequence[int] = ()  # Where the selector has made them as it scored.
    has_passages: bool = False  # Whether those picks are whole passages, and all that is needed.

    def __post_init__(self) -> None:
        object.__setattr__(self, "scores", np.asarray(self.scores))  # A list will do.

    def best(self, count: int | None) -> list[int]:
        """Of a sentence that is repeated, only the best place counts. None is every region."""
        order = np.argsort(-self.scores, kind="stable").tolist()
        if count is None:
            return order
        firsts: dict[tuple[str, str], int] = {}
        for number in order:
            if len(firsts) == count:
                break
            region = self.regions[number]
            firsts.setdefault((region.block.lead, statement(region)), number)
        return list(firsts.values())

    def count_holding(self, most: int, probability: float) -> int:
        """How many of the best regions hold this much of a policy's probability, up to `most`."""
        if probability == 1:  # Rounding can bring the sum to one too soon.
            return most
        needed = 1 + int(np.sum(np.sort(self.scores)[::-1][:most].cumsum() < probability))
        return min(max(needed, _FEWEST_PICKS), most)

    def likeliest(self, most: int, probability: float) -> list[int]:
        """A policy's picks: exactly `most`, or if it may stop early, as many as it needs."""
        picks = self.best(self.count_holding(most, probability))
        return picks if probability == 1 else self.with_introduced(picks)

    def with_introduced(self, picks: Sequence[int]) -> list[int]:
        """With the code, list or table that a pick only introduces, as far as it is short."""
        added: list[int] = []
        characters = 0
        for pick in picks:
            region = self.regions[pick]
            for number in range(pick + 1, len(self.regions)):
                following = self.regions[number]
                if (
                    following.block.lead != region.plain
                    or following.document_id != region.document_id
                ):
                    break
                if number not in picks:
                    characters += len(following.plain)
                    if characters > _MOST_ADDED_CHARACTERS:
                        return [*picks, *added]
                    added.append(number)
        return [*picks, *added]

    def evidence(self, picks: Iterable[int]) -> list[Evidence]:
        """In document order, which is how the reader gets them."""
        return [_evidence(self.regions[pick], float(self.scores[pick])) for pick in sorted(picks)]


def _evidence(region: Region, score: float) -> Evidence:
    edition = region.edition
    return Evidence(
        *(region.document_id, region.start, region.end, region.text, round(score, 4)),
        *Place.of(region.location),
        headings=region.block.headings,
        title=edition.title,
        date=edition.date or None,
        version=edition.version or None,
        status=edition.status or None,
    )


class Selector(ABC):
    """Scores the regions of a query's documents. Subclass it to bring your own."""

    sample_size: int | None = 5  # The most regions that the reader gets; None is all of them.

    @abstractmethod
    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        """For each query, a score for each of its `regions()`. More is better."""

    def picks(self, ranking: Ranking) -> list[int]:
        """The regions that the reader gets, unless the user has asked for a number of them."""
        return ranking.best(self.sample_size)

    def warm_up(self) -> None:  # noqa: B027 (optional to override)
        """Loads whatever would otherwise wait for the first question of a chat reader."""


@dataclass(frozen=True)
class SelectorOptions:
    sentences: int | None = None  # Exactly this many picks, in place of the model's choice.
    threads: int | None = None
    cache_mb: int = CACHE_MB

    def sample_size(self, model: SavedModel) -> int:
        size = self.sentences or model.settings.sample_size
        return size or model.bundled_selector().settings.sample_size
