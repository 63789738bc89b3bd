"""The retrieval stage: passages for a query that names no document; versions and causes for all."""

import json
from collections.abc import Sequence
from dataclasses import replace
from threading import Lock

from cachetools import cached

from zoomqa.causal.recogniser import shipped_recogniser
from zoomqa.core import disk_cache
from zoomqa.core.answer import Cause
from zoomqa.core.caches import CACHED_CHARACTERS, ENTRY_CHARACTERS, bounded_cache
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.registry import OWN_SELECTOR
from zoomqa.documents.query import Query
from zoomqa.documents.splitting.passage import Passage
from zoomqa.index import scoring
from zoomqa.index.index import Index, above_theta, cause_of, causes_of
from zoomqa.index.records import id_of, relation_records
from zoomqa.index.store import Hit, Record
from zoomqa.pipeline.causes import chains
from zoomqa.pipeline.versions.choosing import choose_among_named, is_set_aside
from zoomqa.pipeline.versions.searching import choose_in_index
from zoomqa.selectors.lexical import split_passage
from zoomqa.selectors.narrowing import narrowed
from zoomqa.settings import ModelSettings
from zoomqa.text.questions import asks_for_cause

_CANDIDATE_RELATIONS = 50


class Retriever:
    def __init__(
        self, settings: ModelSettings, index: Index | None = None, selector: object = OWN_SELECTOR
    ) -> None:
        self._settings = settings
        self.index = index
        # More than the selector uses, as tf-idf puts a short fragment before a whole clause.
        self._limit = max(settings.max_causes, _CANDIDATE_RELATIONS)
        # Only a model's own selector is known to be quick on whole documents.
        self._whole = selector == OWN_SELECTOR and getattr(settings, "selector", "") != "all"

    def retrieve(self, queries: Sequence[Query]) -> list[Query]:
        named = [bool(query.passages) for query in queries]
        open_queries = [query for query in queries if not query.passages]
        if self.index is None:
            if open_queries:
                raise ZoomQAError("there is no document to look in, and no index")
            if any(query.scope for query in queries):
                raise ZoomQAError("a filter by folder or meta is for an index, and there is none")
        else:
            limit = self._settings.passages
            found = iter(self.index.find_passages(open_queries, limit, whole=self._whole))
            queries = [replace(q, passages=q.passages or tuple(next(found))) for q in queries]
        queries = list(map(self._with_versions_chosen, queries, named))
        return list(map(self._with_causes, queries, self._search_relations(queries), named))

    def count_documents(self, query: Query) -> int:
        """Those that it names, or else those of the index that it may be answered from."""
        if query.passages or self.index is None:
            return len({passage.document_id for passage in query.passages})
        return self.index.count(query.scope)

    def _with_versions_chosen(self, query: Query, is_named: bool) -> Query:
        if self.index and not is_named:
            return choose_in_index(self.index, query, whole=self._whole)
        return choose_among_named(query)

    def _with_causes(self, query: Query, hits: Sequence[Hit], is_named: bool) -> Query:
        """The index may lack a document that was named, whose own causes are worth showing too."""

        def candidates(asked: Query, found: Sequence[Hit]) -> list[Cause]:
            own = self._own_relations(asked) if is_named and self.index else []
            return list(map(cause_of, self._relevant([*own, *found], asked)))

        def explaining(effect: str) -> list[Cause]:
            asked = replace(query, question=effect)
            return candidates(asked, self._search_relations([asked])[0])

        causes = tuple(causes_of(self._relevant(hits[: self._settings.max_causes], query)))
        if not asks_for_cause(query.question):
            return replace(query, causes=causes)
        reasons = chains(query, candidates(query, hits), explaining)
        return replace(query, causes=causes, reasons=reasons)

    def _relevant(self, relations: Sequence[Hit], query: Query) -> list[Hit]:
        if self._settings.theta is None:
            return [hit for hit in relations if hit.score > self._settings.min_tf_idf]
        return above_theta(relations, query.question, self._settings.theta)

    def _search_relations(self, queries: Sequence[Query]) -> list[list[Hit]]:
        if not self.index:
            return list(map(self._own_relations, queries))
        found = self.index.search("relation", queries, self._limit)
        return list(map(_not_set_aside, queries, found))

    def _own_relations(self, query: Query) -> list[Hit]:
        table = _relation_table(narrowed(query).passages)
        return table.search(query.question, self._limit)


def _not_set_aside(query: Query, hits: Sequence[Hit]) -> list[Hit]:
    is_aside = is_set_aside(query)
    return [hit for hit in hits if not is_aside(id_of(hit.source), hit.body.get("start"))]


class _RelationTable:
    """The relations in a query's own documents, scored as an index of them would score."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.size = sum(len(passage.text) + ENTRY_CHARACTERS for passage in passages)
        found = (record for passage in passages for record in _relations(passage))
        # Of equal scores the earlier comes first. An index's keys would depend on the file's name.
        self._records = [record._replace(key=number) for number, record in enumerate(found)]
        self._postings = scoring.invert("relation", list(enumerate(self._records)))
        self._total = sum(bool(record.terms) for record in self._records)

    def search(self, question: str, limit: int) -> list[Hit]:
        postings = [self._postings[t] for t in scoring.query_terms(question) if t in self._postings]
        weighted = [(scoring.weight("relation", len(p), self._total), p) for p in postings]
        best = scoring.best(scoring.scored(weighted), limit).tolist()
        return [self._records[number].hit(score) for number, score, _ in best]


@cached(bounded_cache(CACHED_CHARACTERS, lambda table: table.size), lock=Lock())
def _relation_table(passages: tuple[Passage, ...]) -> _RelationTable:
    return _RelationTable(passages)


@cached(
    bounded_cache(CACHED_CHARACTERS, lambda found: (1 + len(found)) * ENTRY_CHARACTERS),
    lock=Lock(),
)
def _relations(passage: Passage) -> list[Record]:
    recogniser = shipped_recogniser()
    key = (
        "relations",
        recogniser.digest,
        passage.document_id,
        repr((passage.landmarks, passage.edition.skipped)),
        passage.text,
    )
    if kept := disk_cache.get(*key):
        return [Record(*fields) for fields in json.loads(kept)]
    records = relation_records(passage, split_passage(passage, 0).regions, recogniser)
    disk_cache.put(json.dumps(records).encode(), *key)
    return records
