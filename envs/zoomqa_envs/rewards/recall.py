"""A reward that needs no reader: how much of the reference answer the picks hold."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from zoomqa.data.examples import Example
from zoomqa.documents.showing.context import searchable
from zoomqa.documents.splitting.regions import Region
from zoomqa.text.questions import without_verdict
from zoomqa.text.words import stems
from zoomqa_envs.rewards import Reward


class Recall(Reward):
    """The mean of the ROUGE-1 and ROUGE-2 recalls, against the reference that suits best."""

    def __init__(self, example: Example, candidates: Sequence[Sequence[Region]]) -> None:
        super().__init__(example, candidates)
        held = [_grams(_text(regions)) for regions in candidates]
        wanted = [_grams(without_verdict(reference)) for reference in example.answers]
        grams = list(dict.fromkeys(gram for counts in wanted for gram in counts))
        self._held = _table(held, grams)  # Shape: (candidates, grams).
        self._wanted = _table(wanted, grams)  # Shape: (references, grams).
        # Unigrams and bigrams weigh half each, but a reference of one word has no bigram.
        same_size = np.equal.outer(*[[len(gram) for gram in grams]] * 2)
        totals = self._wanted @ same_size
        shares = (self._wanted > 0) / np.maximum(totals, 1)
        self._shares = shares / np.maximum((shares * self._wanted).sum(axis=1, keepdims=True), 1)

    def score(self, picks: Sequence[int], answer: str = "") -> float:
        found = np.minimum(self._held[list(picks)].sum(axis=0), self._wanted)
        return float((found * self._shares).sum(axis=1).max(initial=0))

    @staticmethod
    def applies_to(example: Example) -> bool:
        """A bare "Yes" doesn't show where it came from."""
        return any(stems(without_verdict(reference)) for reference in example.answers)


def _text(regions: Sequence[Region]) -> str:
    """Only the first region gets its heading and lead-in, so a bigram may span two sentences."""
    return " ".join([*map(searchable, regions[:1]), *(region.plain for region in regions[1:])])


def _grams(text: str) -> Counter[tuple[str, ...]]:
    words = stems(text)
    return Counter([*zip(words), *pairwise(words)])


def _table(rows: Sequence[Counter], grams: Sequence[tuple[str, ...]]) -> np.ndarray:
    counts = [[row[gram] for gram in grams] for row in rows]
    return np.array(counts, np.float32).reshape(len(rows), len(grams))
