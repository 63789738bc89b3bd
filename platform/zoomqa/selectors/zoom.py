"""ConZNet's zoom layer as the selector."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch

from zoomqa.core.batches import batched
from zoomqa.data.items import Item
from zoomqa.documents.query import Query
from zoomqa.documents.showing.context import context_parts
from zoomqa.networks.conznet import ConZNet
from zoomqa.networks.matching import with_neighbours
from zoomqa.networks.saved import load_network
from zoomqa.selectors.base import Ranking, Selector, SelectorOptions
from zoomqa.selectors.baselines import BM25Selector
from zoomqa.settings import ConZNetSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.text.words import is_japanese

_BATCH_QUESTIONS = 16


class ZoomSelector(Selector):
    def __init__(self, model: SavedModel, options: SelectorOptions) -> None:
        settings = cast(ConZNetSettings, model.settings)
        self.sample_size = options.sample_size(model)
        self._network = cast(ConZNet, load_network(model))
        self._window_words = settings.window_words
        self._bm25 = BM25Selector(self.sample_size, settings.chunk_words)

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        return [r for batch in batched(queries, _BATCH_QUESTIONS) for r in self._rank(batch)]

    @torch.inference_mode()
    def _rank(self, queries: Sequence[Query]) -> list[Ranking]:
        matches = self._bm25.rank(queries)
        windows = [window(match, self._window_words) for match in matches]
        items = [
            Item.of(
                query.question,
                context_parts([match.regions[n] for n in seen], query.question),
                scores=match.scores[seen],
            )
            for query, match, seen in zip(queries, matches, windows, strict=True)
        ]
        logits = self._network.region_logits(items, self._network.embed(items))
        rankings = []
        for match, seen, row in zip(
            matches, windows, logits.double().softmax(-1).cpu(), strict=True
        ):
            scores = np.zeros(len(match.regions))
            scores[seen] = row[: len(seen)].numpy()
            rankings.append(Ranking(match.regions, scores))
        return rankings


def window(matches: Ranking, words: int) -> list[int]:
    """The regions in and around BM25's best matches, up to a number of words, in their order."""
    texts = (region.text for region in matches.regions)
    sizes = np.array(
        [len(text) / 1.6 if is_japanese(text) else len(text.split()) for text in texts]
    )
    order = np.argsort(-with_neighbours(matches.scores), kind="stable")
    return sorted(order[: max(np.sum(sizes[order].cumsum() <= words), 1)].tolist())
