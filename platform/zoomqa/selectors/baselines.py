"""Selectors that learn nothing, to compare the policy with."""

from collections.abc import Sequence

import numpy as np

from zoomqa.documents.query import Query
from zoomqa.selectors.base import Ranking, Selector, SelectorOptions
from zoomqa.selectors.document_names import without_document_name
from zoomqa.selectors.lexical import RegionTable, bm25, distinct
from zoomqa.settings.saved import SavedModel
from zoomqa.text.words import content_terms


class BM25Selector(Selector):
    def __init__(self, sample_size: int, chunk_words: int = 0) -> None:
        self.sample_size = sample_size
        self._chunk_words = chunk_words

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        return [self._rank(query) for query in queries]

    def _rank(self, query: Query) -> Ranking:
        table = RegionTable(query.passages, self._chunk_words)
        counts = table.counts(distinct(content_terms(without_document_name(query).question)))
        return Ranking(table.regions, bm25(counts, table.lengths))


class EverythingSelector(Selector):
    sample_size = None

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        tables = (RegionTable(query.passages, chunk_words=0) for query in queries)
        return [Ranking(table.regions, np.ones(len(table.regions))) for table in tables]


def load_bm25(model: SavedModel, options: SelectorOptions) -> Selector:
    return BM25Selector(options.sample_size(model), model.settings.chunk_words)


def load_everything(model: SavedModel, options: SelectorOptions) -> Selector:
    return EverythingSelector()
