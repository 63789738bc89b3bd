"""Which of a question's words each region holds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from threading import Lock

import numpy as np
from cachetools import cached

from zoomqa.core.caches import CACHED_CHARACTERS, ENTRY_CHARACTERS, bounded_cache
from zoomqa.core.cancellation import until_cancelled
from zoomqa.documents.showing.context import searchable
from zoomqa.documents.splitting.passage import Passage
from zoomqa.selectors.cues import form_features
from zoomqa.selectors.structural import Columns, Layout
from zoomqa.text.words import content_terms, stems

_K1, _B = 1.2, 0.5


def bigrams(text: str) -> list[str]:
    return [" ".join(pair) for pair in pairwise(stems(text))]


class SplitPassage:
    """A passage's regions, and for each term or bigram the regions that it occurs in."""

    def __init__(self, passage: Passage, chunk_words: int) -> None:
        self.passage = passage
        self.regions = passage.regions(chunk_words)
        self.texts = [searchable(region) for region in self.regions]
        self.postings: dict[str, list[int]] = defaultdict(list)
        lengths = []
        for number, text in enumerate(until_cancelled(self.texts)):
            terms = content_terms(text)
            lengths.append(len(terms))
            for term in terms + bigrams(text):
                self.postings[term].append(number)
        self.lengths = np.array(lengths, dtype=np.float32)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.regions)

    @cached_property
    def form(self) -> Columns:
        return form_features(self.passage, self.regions) | {"length": np.log1p(self.lengths) / 4}


@cached(
    bounded_cache(CACHED_CHARACTERS, lambda split: len(split.passage.text) + ENTRY_CHARACTERS),
    lock=Lock(),
)
def split_passage(passage: Passage, chunk_words: int) -> SplitPassage:
    return SplitPassage(passage, chunk_words)


class RegionTable:
    """The regions of all of a query's passages, as one sequence."""

    def __init__(self, passages: Iterable[Passage], chunk_words: int) -> None:
        splits = (split_passage(passage, chunk_words) for passage in passages)
        self.splits = [split for split in splits if split.regions]
        self.regions = [region for split in self.splits for region in split.regions]

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.concatenate([split.lengths for split in self.splits])

    @cached_property
    def texts(self) -> list[str]:
        return [text for split in self.splits for text in split.texts]

    @cached_property
    def is_first(self) -> np.ndarray:
        """Whether each region begins its passage."""
        return np.concatenate([np.arange(len(split.regions)) == 0 for split in self.splits])

    def counts(self, terms: Sequence[str]) -> np.ndarray:
        """How often each term occurs in each region. Shape: (terms, regions)."""
        counts = np.zeros((len(terms), len(self.regions)), dtype=np.float32)
        offset = 0
        for split in self.splits:
            for row, term in enumerate(terms):
                if term in split.postings:
                    np.add.at(counts[row, offset:], split.postings[term], 1)
            offset += len(split.regions)
        return counts

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        """How often each term occurs."""
        return {t: sum(len(split.postings.get(t, ())) for split in self.splits) for t in terms}


def bm25(counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Each region is one of BM25's documents. Shape: (regions,)."""
    damping = _K1 * (1 - _B + _B * lengths / max(lengths.mean(), 1))
    return idf(counts > 0) @ (counts * (_K1 + 1) / (counts + damping))


def idf(present: np.ndarray) -> np.ndarray:
    """BM25's weight for each row of a (terms, regions) table of where terms are present."""
    frequency = present.sum(axis=1, dtype=np.float32)
    return np.log1p((present.shape[1] - frequency + 0.5) / (frequency + 0.5))


def distinct(terms: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(terms))
