"""The coarsest look: of documents as long as a book, the parts with a question's meaning."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from threading import Lock

import numpy as np
from cachetools import cached

from zoomqa.core import disk_cache
from zoomqa.core.caches import ENTRY_CHARACTERS, bounded_cache
from zoomqa.core.cancellation import until_cancelled
from zoomqa.documents.query import MAX_DOCUMENT_CHARACTERS, Query
from zoomqa.documents.splitting.parts import Parts
from zoomqa.documents.splitting.passage import Passage
from zoomqa.selectors.lexical import bm25, distinct, idf
from zoomqa.text.expansion import Variants, expand
from zoomqa.text.languages import is_foreign
from zoomqa.text.words import content_terms

NARROWED_FROM_CHARACTERS = 200_000
_PART_CHARACTERS = 3000
_KEPT_PARTS = 24


def narrowed(query: Query) -> Query:
    """A question in one language shares no words with a document in another, so that is left."""
    if sum(len(passage.text) for passage in query.passages) < NARROWED_FROM_CHARACTERS:
        return query
    longest = max(query.passages, key=lambda passage: len(passage.text))
    if is_foreign(query.question) and not is_foreign(longest.text):
        return query
    indexes = [_part_index(passage) for passage in query.passages]
    terms = distinct(content_terms(query.question))
    frequencies = partial(_frequencies, indexes)
    lengths = np.concatenate([index.lengths for index in indexes])
    # A few words are taken for English, whatever they are, so the text has to lack some too.
    seems_english = not is_foreign(query.question) and not all(frequencies(terms).values())
    if not len(lengths) or (seems_english and is_foreign(longest.text)):
        return query
    scores = np.zeros(len(lengths))
    for term, variants in expand(query.question, terms, frequencies).items():
        scores += _best_match(indexes, lengths, term, variants)
    places = [(index, number) for index in indexes for number in range(len(index.lengths))]
    best = sorted(np.argsort(-scores, kind="stable")[:_KEPT_PARTS])
    parts = [index.part(number) for index, number in (places[each] for each in best)]
    return replace(query, passages=tuple(parts))


class _PartIndex:
    """A long passage's parts, and the terms in each."""

    def __init__(self, passage: Passage) -> None:
        parts = Parts(passage, _PART_CHARACTERS)
        self.size = len(passage.text) + ENTRY_CHARACTERS
        self.part = lru_cache(maxsize=4 * _KEPT_PARTS)(parts.passage)
        self._terms = [Counter(line.split()) for line in _terms_of(list(parts.texts()))]
        self.frequencies = Counter(term for each in self._terms for term in each)
        self.lengths = np.array([each.total() for each in self._terms], dtype=np.float32)

    def counts(self, terms: Sequence[str]) -> np.ndarray:
        """Shape: (terms, parts)."""
        counts = [[each.get(term, 0) for each in self._terms] for term in terms]
        return np.array(counts, dtype=np.float32).reshape(len(terms), len(self._terms))


def _frequencies(indexes: Sequence[_PartIndex], terms: Sequence[str]) -> dict[str, int]:
    return {term: sum(index.frequencies.get(term, 0) for index in indexes) for term in terms}


def _best_match(
    indexes: Sequence[_PartIndex], lengths: np.ndarray, term: str, variants: Variants
) -> np.ndarray:
    """Each part's BM25 score for a term or for the best of its variants."""
    counts = np.concatenate([index.counts([term, *variants]) for index in indexes], axis=1)
    rarity = idf(counts > 0)
    weights = np.array([1, *variants.values()]) * np.minimum(rarity[0] / rarity, 1)
    scores = np.stack([bm25(row[None], lengths) for row in counts])
    return (weights[:, None] * scores).max(axis=0)


def _terms_of(texts: list[str]) -> list[str]:
    if kept := disk_cache.get("terms", *texts):
        return kept.decode().split("\n")
    lines = [" ".join(content_terms(text)) for text in until_cancelled(texts)]
    disk_cache.put("\n".join(lines).encode(), "terms", *texts)
    return lines


@cached(bounded_cache(MAX_DOCUMENT_CHARACTERS, lambda index: index.size), lock=Lock())
def _part_index(passage: Passage) -> _PartIndex:
    return _PartIndex(passage)
