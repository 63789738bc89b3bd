"""Requests that can fail in part, under a status of 200."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from opensearchpy import OpenSearch, helpers

from zoomqa.core.batches import batched
from zoomqa.core.errors import IndexUnavailableError, ZoomQAError
from zoomqa.index.opensearch.connection import BUSY_STATUSES, PAUSES, PRIMARIES
from zoomqa.index.store import IndexChangedError

_SEARCHES_PER_REQUEST = 64
_RECORDS_PER_REQUEST = 2000
_NOT_FOUND = 404
# What comes of a retried request that had got through the first time.
_DONE_ALREADY = {"create": 409, "delete": _NOT_FOUND}

Json = dict[str, Any]


class Requests:
    def __init__(self, client: OpenSearch, location: str) -> None:
        self._client, self._location = client, location
        self.routing: dict[str, str] = {}

    @contextmanager
    def on_primaries(self) -> Iterator[None]:
        """For a writer. A replica may lag, and a record that it missed would never be removed."""
        self.routing = {"preference": PRIMARIES}
        try:
            yield
        finally:
            self.routing = {}

    def search(self, header: Json, searches: Sequence[Json]) -> list[Json]:
        """The `hits` of each."""
        return [self._hits(response) for response in self._responses(header, searches)]

    def count(self, index: str, queries: Iterable[Json]) -> list[int]:
        bodies = [{"query": query, "size": 0, "track_total_hits": True} for query in queries]
        return [hits["total"]["value"] for hits in self.search({"index": index}, bodies)]

    def count_each(
        self, index: str, field: str, terms: Sequence[str], conditions: Sequence[Json]
    ) -> dict[str, int]:
        """The records that hold each term, by one search that visits all that hold any."""
        query = {"bool": {"filter": [{"terms": {field: terms}}, *conditions]}}
        each = {"filters": {"filters": [{"term": {field: term}} for term in terms]}}
        search = {"query": query, "size": 0, "aggs": {"each": each}}
        (response,) = self._responses({"index": index}, [search])
        self._hits(response)  # It raises if the search failed in part.
        buckets = response["aggregations"]["each"]["buckets"]
        return {term: bucket["doc_count"] for term, bucket in zip(terms, buckets, strict=True)}

    def all(self, index: str, query: Json, order: Sequence[str], *, ids: bool) -> Iterator[Json]:
        """Not a scroll, which moves on even if its answer is lost, so that a retry skips a page."""
        search = {"query": query, "sort": order, "size": _RECORDS_PER_REQUEST, "_source": not ids}
        request: Json = {"index": index, "body": search, **self.routing}
        while hits := self._hits(self._client.search(**request))["hits"]:
            yield from hits
            if len(hits) < _RECORDS_PER_REQUEST:
                return
            search["search_after"] = hits[-1]["sort"]

    def bulk(self, alias: str, actions: Iterable[Json]) -> int:
        results = helpers.streaming_bulk(
            self._client,
            ({"_index": alias, **action} for action in actions),
            chunk_size=_RECORDS_PER_REQUEST,
            max_chunk_bytes=8 << 20,
            raise_on_error=False,
            max_retries=3,
            require_alias=True,  # Or writing to a discarded build would make an index of its name.
        )
        done = 0
        for succeeded, result in results:
            ((operation, details),) = result.items()
            if not succeeded and details["status"] != _DONE_ALREADY.get(operation):
                if details["status"] in _DONE_ALREADY.values():
                    raise self.overtaken()
                raise IndexUnavailableError(
                    f"{self._location}: OpenSearch rejected a record "
                    f"({_reason(details['error'])}); the index is as it was"
                )
            done += 1
        return done

    def overtaken(self) -> ZoomQAError:
        return IndexChangedError(f"{self._location}: another run changed the index; run this again")

    def missing(self) -> IndexUnavailableError:
        return IndexUnavailableError(
            f"{self._location}: there is no such index; make it with zoomqa index"
        )

    def _responses(self, header: Json, searches: Sequence[Json]) -> list[Json]:
        header, responses = header | self.routing, []
        for batch in batched(searches, _SEARCHES_PER_REQUEST):
            responses += self._multi_search([line for body in batch for line in (header, body)])
        return responses

    def _multi_search(self, lines: list[Json]) -> list[Json]:
        for pause in PAUSES:
            responses = self._client.msearch(body=lines)["responses"]
            if not any(response.get("status") in BUSY_STATUSES for response in responses):
                return responses
            time.sleep(pause)
        return self._client.msearch(body=lines)["responses"]

    def _hits(self, response: Json) -> Json:
        if response.get("status") == _NOT_FOUND:
            raise self.missing()
        shards = response.get("_shards", {})
        if "error" in response or response["timed_out"] or shards["successful"] < shards["total"]:
            cause = _reason(response.get("error", "a shard failed or timed out"))
            raise IndexUnavailableError(f"{self._location}: a search failed ({cause})")
        return response["hits"]


def _reason(error: Any) -> str:
    return (
        f"{error.get('type')}: {error.get('reason')}"[:200]
        if isinstance(error, dict)
        else str(error)
    )
