"""From examples to items: retrieval, selection and tokenising, which a sweep does only once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from tqdm import tqdm

from zoomqa.core.batches import batched
from zoomqa.core.registry import OWN_SELECTOR
from zoomqa.data.examples import Example, queries_of
from zoomqa.data.items import Item
from zoomqa.documents.query import Query
from zoomqa.documents.showing.context import context_parts
from zoomqa.index.index import Index
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.selectors import load_selector
from zoomqa.selectors.base import Ranking, Selector
from zoomqa.settings import ModelSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.settings.supervised import PickedSettings
from zoomqa.text.tokens import Text

_BATCH_QUESTIONS = 256


@dataclass(frozen=True)
class Corpus:
    """Items with the relations of the lowest θ, and the regions of the largest sample size."""

    train: list[Item]
    val: list[Item]
    generated: list[Item] = field(default_factory=list)  # From causal relations: AGTD.

    def tokenised(self) -> "Corpus":
        """A text keeps its tokens, so workers and trials then share them."""
        for item in [*self.train, *self.val, *self.generated]:
            for text in item.texts:
                text.tokens  # noqa: B018
        return self


def selector_model(settings: PickedSettings) -> SavedModel | None:
    """The trained selector whose picks the recipe learns from, if there is one."""
    if not settings.has_trained_selector:
        return None
    model = SavedModel.load(settings.selector)
    if model.settings.selector_loader == settings.selector_loader:  # It is a reader too.
        return model.bundled_selector()
    return model


def picked_items(
    examples: Sequence[Example],
    settings: PickedSettings,
    index: Index | None,
    *,
    with_causes: bool = False,
) -> list[Item]:
    queries = queries_of(examples)
    if model := selector_model(settings):
        # With the selector's own θ, so that its picks are the same in every trial of a sweep.
        seen = _retrieved(queries, model.settings, index)
        selector = load_selector(OWN_SELECTOR, model)
    else:
        seen, selector = queries, load_selector(settings.selector, SavedModel(Path(), settings))

    def pick(ranking: Ranking) -> list[int]:
        size = settings.sample_size
        return sorted(ranking.best(size) if size else selector.picks(ranking))

    items = items_of(examples, seen, selector, pick if selector.sample_size else None)
    if not with_causes:
        return items
    pairs = zip(items, _retrieved(queries, settings, index), strict=True)
    text = cache(Text)
    return [item.knowing(query.causes, text) for item, query in pairs]


def items_of(
    examples: Sequence[Example],
    queries: Sequence[Query],
    selector: Selector,
    pick: Callable[[Ranking], list[int]] | None,
) -> list[Item]:
    """With no `pick`, each is a whole passage."""
    rankings = (r for batch in batched(queries, _BATCH_QUESTIONS) for r in selector.rank(batch))
    progress = tqdm(examples, desc="selecting", unit="question", disable=None, leave=False)
    items, text = [], cache(Text)
    for example, ranking in zip(progress, rankings, strict=True):
        picks = pick(ranking) if pick else list(range(len(ranking.regions)))
        located = tuple(ranking.regions[number] for number in picks)
        item = Item.of(
            example.question,
            context_parts(located, example.question),
            scores=ranking.scores[picks] if pick else (),
            answers=example.answers,
            source=example.document.id,
            text=text,
        )
        items.append(replace(item, located=located))
    return items


def _retrieved(
    queries: Sequence[Query], settings: ModelSettings, index: Index | None
) -> list[Query]:
    retriever = Retriever(settings, index)
    return [q for batch in batched(queries, _BATCH_QUESTIONS) for q in retriever.retrieve(batch)]
