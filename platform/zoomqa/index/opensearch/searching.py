"""Searching a build."""

import json
from collections.abc import Sequence
from threading import Lock

import numpy as np
from cachetools import LRUCache

from zoomqa.documents.scope import Scope
from zoomqa.index import scoring
from zoomqa.index.opensearch.generations import Head
from zoomqa.index.opensearch.requests import Json, Requests
from zoomqa.index.store import Hit, Kind, Search

_REMEMBERED_COUNTS = 100_000
_ANY_TERM = ""


def selecting(head: Head | None, scope: Scope) -> list[Json]:
    return (
        [head.visible(), *({"terms": {"tags": tags}} for tags in scope.conditions)] if head else []
    )


class Searcher:
    """It weighs terms itself: OpenSearch's statistics count deleted and uncommitted records."""

    def __init__(self, requests: Requests, name: str) -> None:
        self._requests, self._name = requests, name
        self._counts: LRUCache[tuple[object, ...], int] = LRUCache(_REMEMBERED_COUNTS)
        self._lock = Lock()

    def search(
        self, head: Head | None, kind: Kind, searches: Sequence[Search], limit: int
    ) -> list[list[Hit]]:
        header, field = {"index": self._name}, f"{kind}_terms"
        if head:
            terms = [term for search in searches for term in search.terms]
            counts = self._holders(head, field, [_ANY_TERM, *terms])
            weights = {t: float(scoring.weight(kind, counts[t], counts[_ANY_TERM])) for t in terms}
            queries = [_weighted(head, field, search, weights) for search in searches]
        else:  # Before version 3 it did the weighing, with statistics from all the shards.
            header["search_type"] = "dfs_query_then_fetch"
            queries = [{"match": {field: " ".join(search.terms)}} for search in searches]
        options = {
            "sort": ["_score", "key"],
            "_source": ["body", "source"],
            "track_total_hits": False,
        }
        bodies = [{"query": query, "size": limit, **options} for query in queries]
        return [[*map(_hit, found["hits"])] for found in self._requests.search(header, bodies)]

    def _holders(self, head: Head, field: str, terms: Sequence[str]) -> dict[str, int]:
        with self._lock:
            known = {term: self._counts.get((head.state, field, term)) for term in terms}
        counts = {term: count for term, count in known.items() if count is not None}
        missing = [term for term in known if term not in counts]
        holding = ({"term": {field: t}} if t else {"exists": {"field": field}} for t in missing)
        queries = ({"bool": {"filter": [clause, head.visible()]}} for clause in holding)
        counts |= zip(missing, self._requests.count(self._name, queries), strict=True)
        with self._lock:
            self._counts.update({(head.state, field, term): counts[term] for term in missing})
        return counts


def _hit(found: Json) -> Hit:
    fields = found["_source"]
    return Hit(json.loads(fields["body"]), float(np.float32(found["_score"])), fields["source"])


def _weighted(head: Head, field: str, search: Search, weights: dict[str, float]) -> Json:
    if not search.terms:
        return {"match_none": {}}
    terms = [{"term": {field: {"value": term, "boost": weights[term]}}} for term in search.terms]
    conditions = selecting(head, search.scope)
    return {"bool": {"should": terms, "minimum_should_match": 1, "filter": conditions}}
