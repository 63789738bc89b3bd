"""The coarsest look: of documents as long as a book, the parts that share a question's words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from threading import Lock

import numpy as np
from cachetools import cached

from zoomqa.core import memory
from zoomqa.core.caches import ENTRY_CHARACTERS, bounded_cache
from zoomqa.core.stopping import while_wanted
from zoomqa.documents.parts import Parts
from zoomqa.documents.passage import Passage
from zoomqa.documents.query import MAX_DOCUMENT_CHARACTERS, Query
from zoomqa.selectors.lexical import bm25, distinct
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
    books = [_book(passage) for passage in query.passages]
    terms = distinct(content_terms(query.question))
    counts = np.concatenate([book.counts(terms) for book in books], axis=1)
    # A few words are taken for English, whatever they are, so the text has to lack some too.
    seems_english = not is_foreign(query.question) and not counts.any(axis=1).all()
    if not counts.shape[1] or (seems_english and is_foreign(longest.text)):
        return query
    scores = bm25(counts, np.concatenate([book.lengths for book in books]))
    places = [(book, number) for book in books for number in range(len(book.lengths))]
    best = sorted(np.argsort(-scores, kind="stable")[:_KEPT_PARTS])
    parts = [book.part(number) for book, number in (places[each] for each in best)]
    return replace(query, passages=tuple(parts))


class _Book:
    """A passage's parts, and the terms in each."""

    def __init__(self, passage: Passage) -> None:
        parts = Parts(passage, _PART_CHARACTERS)
        self.size = len(passage.text) + ENTRY_CHARACTERS
        self.part = lru_cache(maxsize=4 * _KEPT_PARTS)(parts.passage)
        self._terms = [Counter(line.split()) for line in _terms_of(list(parts.texts()))]
        self.lengths = np.array([each.total() for each in self._terms], dtype=np.float32)

    def counts(self, terms: Sequence[str]) -> np.ndarray:
        """Shape: (terms, parts)."""
        counts = [[each.get(term, 0) for each in self._terms] for term in terms]
        return np.array(counts, dtype=np.float32).reshape(len(terms), len(self._terms))


def _terms_of(texts: list[str]) -> list[str]:
    if kept := memory.recall("terms", *texts):
        return kept.decode().split("\n")
    lines = [" ".join(content_terms(text)) for text in while_wanted(texts)]
    memory.remember("\n".join(lines).encode(), "terms", *texts)
    return lines


@cached(bounded_cache(MAX_DOCUMENT_CHARACTERS, lambda book: book.size), lock=Lock())
def _book(passage: Passage) -> _Book:
    return _Book(passage)
