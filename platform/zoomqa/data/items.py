"""A question as a network meets it, in training and in use."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from zoomqa.core.answer import Cause
from zoomqa.documents.showing.context import context_parts, join_regions
from zoomqa.documents.splitting.regions import Region
from zoomqa.text.tokens import Text
from zoomqa.text.words import term_cosine


@dataclass(frozen=True)
class Relation:
    cause: Text
    effect: Text


@dataclass(frozen=True)
class Item:
    question: Text
    regions: tuple[Text, ...]  # In document order.
    scores: tuple[float, ...] = ()  # A selector's, one for each region.
    relations: tuple[Relation, ...] = ()
    answers: tuple[Text, ...] = ()
    source: str = ""  # The document's id.
    located: tuple[Region, ...] = ()  # What `regions` were made from, with their headings.

    @classmethod
    def of(
        cls,
        question: str,
        regions: Iterable[str],
        *,
        scores: Iterable[float] = (),
        causes: Iterable[Cause] = (),
        answers: Iterable[str] = (),
        source: str = "",
        text: Callable[[str], Text] = Text,
    ) -> "Item":
        """Give a caching `text` to have the items share what they have in common."""
        item = cls(
            text(question),
            tuple(map(text, regions)),
            tuple(map(float, scores)),
            answers=tuple(map(text, answers)),
            source=source,
        )
        return item.knowing(causes, text)

    def knowing(self, causes: Iterable[Cause], text: Callable[[str], Text]) -> "Item":
        relations = tuple(Relation(text(c.cause), text(c.effect)) for c in causes)
        return replace(self, relations=relations)

    @property
    def words(self) -> int:
        return sum(len(region.words) for region in self.regions)

    @property
    def context(self) -> str:
        return join_regions(region.raw for region in self.regions)

    @property
    def references(self) -> list[str]:
        return [answer.raw for answer in self.answers]

    @property
    def texts(self) -> list[Text]:
        parts = [part for r in self.relations for part in (r.cause, r.effect)]
        return [self.question, *self.regions, *parts, *self.answers]

    def keeping(self, picks: Sequence[int]) -> "Item":
        regions = tuple(self.regions[pick] for pick in sorted(picks))
        if not self.located:
            return replace(self, regions=regions, scores=())
        # A heading is said with the first region under it, which may now be another.
        located = tuple(self.located[pick] for pick in sorted(picks))
        parts = zip(regions, context_parts(located, self.question.raw), strict=True)
        regions = tuple(old if old.raw == part else Text(part) for old, part in parts)
        return replace(self, regions=regions, scores=(), located=located)

    def best(self, count: int) -> "Item":
        """With its `count` best regions. An item without scores is a whole passage, and stays."""
        ranked = sorted(range(len(self.scores)), key=lambda pick: -self.scores[pick])
        return self.keeping(ranked[:count]) if ranked else self

    def above(self, theta: float | None) -> "Item":
        if theta is None:
            return self
        kept = (r for r in self.relations if term_cosine(self.question.raw, r.effect.raw) > theta)
        return replace(self, relations=tuple(kept))
