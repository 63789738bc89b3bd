"""From examples to items: retrieval, selection and tokenising, which a sweep does only once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

from tqdm import tqdm

from zoomqa.core.batches import batched
from zoomqa.data.examples import Example, queries_of
from zoomqa.data.items import Item
from zoomqa.documents.query import Query
from zoomqa.index.index import Index
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.selectors import load_selector
from zoomqa.selectors.base import Ranking, Selector
from zoomqa.selectors.baselines import BM25Selector, EverythingSelector
from zoomqa.settings import ConZNetSettings, LoopSettings, WhySettings
from zoomqa.settings.saved import SavedModel
from zoomqa.settings.supervised import UNLEARNED_SELECTORS, PickedSettings
from zoomqa.text.tokens import Text

_BATCH_QUESTIONS = 256


@dataclass(frozen=True)
class Corpus:
    """Items with the relations of the lowest θ, and the regions of the largest sample size."""

    train: list[Item]
    val: list[Item]
    generated: list[Item] = field(default_factory=list)  # From causal relations: AGTD.


def selector_model(settings: LoopSettings) -> SavedModel | None:
    """The trained selector whose picks the recipe learns from, if there is one."""
    if not isinstance(settings, PickedSettings) or settings.selector in UNLEARNED_SELECTORS:
        return None
    model = SavedModel.load(settings.selector)
    if isinstance(model.settings, PickedSettings):
        return SavedModel.load(model.folder / "selector")
    return model


def items_of(
    examples: Sequence[Example], settings: LoopSettings, index: Index | None
) -> list[Item]:
    queries, text = queries_of(examples), cache(Text)
    rankings = _rankings(queries, settings, index)
    if isinstance(settings, WhySettings):
        retriever = Retriever(settings, index)
        queries = [
            q for batch in batched(queries, _BATCH_QUESTIONS) for q in retriever.retrieve(batch)
        ]
    progress = tqdm(examples, desc="selecting", unit="question", disable=None, leave=False)
    return [
        _item(example, query, ranking, settings, text)
        for example, query, ranking in zip(progress, queries, rankings, strict=True)
    ]


def _item(
    example: Example,
    query: Query,
    ranking: Ranking,
    settings: LoopSettings,
    text: Callable[[str], Text],
) -> Item:
    whole = isinstance(settings, PickedSettings) and settings.selector == "all"
    if isinstance(settings, ConZNetSettings):
        from zoomqa.selectors.zoom import window

        picks = window(ranking, settings.window_words)
    else:
        picks = sorted(ranking.best(None if whole else settings.sample_size))
    return Item.of(
        example.question,
        (ranking.regions[pick].text for pick in picks),
        scores=() if whole else ranking.scores[picks],
        causes=query.causes,
        answers=example.answers,
        source=example.document.id,
        text=text,
    )


def _rankings(
    queries: Sequence[Query], settings: LoopSettings, index: Index | None
) -> Iterator[Ranking]:
    selector: Selector = BM25Selector(settings.sample_size, settings.chunk_words)
    batches = iter(batched(queries, _BATCH_QUESTIONS))
    if model := selector_model(settings):
        selector = load_selector("policy", model)
        # With the selector's own θ, so that its picks are the same in every trial of a sweep.
        batches = map(Retriever(model.settings, index).retrieve, batches)
    elif isinstance(settings, PickedSettings) and settings.selector == "all":
        selector = EverythingSelector()
    return (ranking for batch in batches for ranking in selector.rank(batch))
