"""How well a sentence, and those beside it, match the question."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from zoomqa.data.items import Item
from zoomqa.networks.generator import passage_words
from zoomqa.text.tokens import terms_of

MATCH_FEATURES = 7
_ENDS = frozenset(".!?。！？")
_NEARBY = (0.2, 0.5, 1, 0.7, 0.4)  # How a match counts for the regions before and after it.


def with_neighbours(scores: Sequence[float] | np.ndarray) -> np.ndarray:
    """The sentence that matches a question is often beside the one that answers it."""
    return np.convolve(scores, _NEARBY)[2:-2]


def sentence_matches(items: Sequence[Item]) -> Tensor:
    """Shape: (batch, words, MATCH_FEATURES)."""
    rows = [torch.tensor(_matches(item), dtype=torch.float32) for item in items]
    return pad_sequence(rows, batch_first=True)


def _matches(item: Item) -> np.ndarray:
    # Not by regions, as a reader gets its passage as one text.
    ends = [word in _ENDS for word in passage_words(item)]
    sentences = np.cumsum(ends) - ends
    asked = {term: number for number, term in enumerate(sorted(terms_of([item.question])))}
    present = np.zeros((sentences[-1] + 1, len(asked)))
    terms = chain.from_iterable(region.tokens.terms for region in item.regions)
    for sentence, term in zip(sentences, terms, strict=True):
        if term in asked:
            present[sentence, asked[term]] = 1
    rarity = np.log1p(len(present) / present.sum(axis=0).clip(min=1))
    share = present @ rarity / max(rarity.sum(), 1e-6)
    own = np.stack([share / max(share.max(), 1e-6), share == share.max()], axis=1)
    around = np.pad(own, ((1, 1), (0, 0)))
    return np.column_stack([share, own, around[:-2], around[2:]])[sentences]
