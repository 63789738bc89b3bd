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
            frequencies = {
                readable: self._frequencies(head, kind, readable, searches)
                for readable in {search.readable for search in searches}
            }
            queries = [_weighted(head, kind, s, frequencies[s.readable]) for s in searches]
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

    def _frequencies(
        self, head: Head, kind: Kind, readable: Scope, searches: Sequence[Search]
    ) -> dict[str, int]:
        terms = [_ANY_TERM, *(t for s in searches if s.readable == readable for t in s.all_terms)]
        key, field = (head.state, kind, readable), f"{kind}_terms"
        with self._lock:
            known = {term: self._counts.get((key, term)) for term in terms}
        counts = {term: count for term, count in known.items() if count is not None}
        missing = [term for term in known if term not in counts]
        # In a part, the embedded index can't leave out the few records that have no term.
        every = {"term": {"kind": kind}} if readable else {"exists": {"field": field}}
        holding = ({"term": {field: term}} if term else every for term in missing)
        queries = ({"bool": {"filter": [each, *selecting(head, readable)]}} for each in holding)
        counts |= zip(missing, self._requests.count(self._name, queries), strict=True)
        with self._lock:
            self._counts.update({(key, term): counts[term] for term in missing})
        return counts


def _hit(found: Json) -> Hit:
    fields = found["_source"]
    return Hit(json.loads(fields["body"]), float(np.float32(found["_score"])), fields["source"])


def _weighted(head: Head, kind: Kind, search: Search, frequencies: dict[str, int]) -> Json:
    def any_of(group: dict[str, np.float32]) -> Json:
        boosted = ({"value": term, "boost": float(weight)} for term, weight in group.items())
        return {"dis_max": {"queries": [{"term": {f"{kind}_terms": each}} for each in boosted]}}

    groups = [*map(any_of, scoring.weights(kind, search, frequencies, frequencies[_ANY_TERM]))]
    if not groups:
        return {"match_none": {}}
    conditions = selecting(head, search.within)
    return {"bool": {"should": groups, "minimum_should_match": 1, "filter": conditions}}
