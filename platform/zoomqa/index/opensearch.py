"""The OpenSearch back end. The index's name is an alias, moved to each finished build."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from typing import Any

import numpy as np
from opensearchpy import NotFoundError, OpenSearchException, helpers

from zoomqa.core.batches import batched
from zoomqa.core.errors import IndexUnavailableError, ZoomQAError
from zoomqa.index.builds import VERSION_KEY, Builds, permit
from zoomqa.index.connection import BUSY_STATUSES, PAUSES, connect, explained
from zoomqa.index.scoring import SCORE_SCRIPT, WEIGHT_SCRIPT
from zoomqa.index.store import FORMAT_VERSION, Body, Hit, Kind, Record, Store

_SEARCHES_PER_REQUEST = 64
_RECORDS_PER_REQUEST = 2000
_NOT_FOUND = 404
_ALREADY_THERE = 409  # A retried request had got through the first time.
# Terms come ready made from the client, so that both back ends have the very same ones.
_TERMS_FIELD = {
    "type": "text",
    "analyzer": "whitespace",
    "similarity": "tfidf",
    "index_options": "freqs",
}
_MAPPINGS = {
    "_meta": {VERSION_KEY: FORMAT_VERSION},
    "dynamic": False,
    "properties": {
        "kind": {"type": "keyword"},
        "key": {"type": "long", "index": False},
        # A field for each kind gives each its own term statistics.
        "passage_terms": _TERMS_FIELD,
        "relation_terms": _TERMS_FIELD,
    },
}
_SIMILARITY = {
    "type": "scripted",  # OpenSearch no longer accepts Lucene's own `classic`.
    "weight_script": {"source": WEIGHT_SCRIPT},
    "script": {"source": SCORE_SCRIPT},
}


class OpenSearchStore(Store):
    def __init__(self, location: str, shards: int | None, timeout: float) -> None:
        self._client, self._name = connect(location, timeout)
        self._location = location
        self._shards = shards
        self._builds = Builds(self._client, self._name, location)
        self._updating_from: str | None = None

    def check(self) -> None:
        with explained(self._location):
            if self._builds.live() is None:
                raise self._missing()

    def search(
        self, kind: Kind, queries: Sequence[Sequence[str]], limit: int, theta: float
    ) -> list[list[Hit]]:
        # Without this search type, each shard would use term statistics of its own.
        header = {"index": self._name, "search_type": "dfs_query_then_fetch"}
        responses = []
        with explained(self._location):
            for batch in batched(queries, _SEARCHES_PER_REQUEST):
                lines = [line for terms in batch for line in (header, _search(kind, terms, limit))]
                responses += self._multi_search(lines)
        # Not `min_score`, which is inclusive where θ is not.
        floor = float(np.float32(theta))
        return [
            [hit for hit in self._hits(response) if hit.score > floor] for response in responses
        ]

    def bodies(self, kind: Kind) -> Iterator[Body]:
        with explained(self._location):
            if (build := self._builds.live()) is None:
                raise self._missing()
            yield from (json.loads(record.body) for record in self._records(build, kind))

    def sources(self) -> dict[str, Body]:
        with explained(self._location):
            records = self._records(self._builds.live(), "source")
            return {record.source: json.loads(record.body) for record in records}

    @contextmanager
    def updating(self) -> Iterator[None]:
        with explained(self._location):
            self._updating_from = self._builds.live()
            yield

    def rebuild(self, new: Iterable[Record], keep: Callable[[str], bool]) -> None:
        indices, old = self._client.indices, self._updating_from
        build = None
        try:
            build = self._builds.begin({"settings": self._settings(), "mappings": _MAPPINGS})
            kept = (record for record in self._records(old) if keep(record.source))
            loaded = self._load(build, chain(new, kept))
            indices.put_settings(index=build, body={"refresh_interval": None})
            indices.refresh(index=build)
            if self._client.count(index=build)["count"] != loaded or self._builds.live() != old:
                raise self._overtaken()
            self._builds.publish(build, old)
        except BaseException as error:
            if build:
                with suppress(OpenSearchException):
                    self._builds.discard(build)
            if isinstance(error, NotFoundError):
                raise self._overtaken() from error
            raise

    def _settings(self) -> dict[str, Any]:
        shards = self._shards or 1
        if (old := self._updating_from) and not self._shards:
            shards = self._client.indices.get_settings(index=old)[old]["settings"]["index"][
                "number_of_shards"
            ]
        return {
            "number_of_shards": shards,
            "auto_expand_replicas": "0-1",
            "refresh_interval": -1,
            "similarity": {"tfidf": _SIMILARITY},
        }

    def _load(self, build: str, records: Iterable[Record]) -> int:
        actions = (
            {
                "_op_type": "create",
                "_index": permit(build),
                "_id": str(r.key),
                "_source": _document(r),
            }
            for r in records
        )
        results = helpers.streaming_bulk(
            self._client,
            actions,
            chunk_size=_RECORDS_PER_REQUEST,
            max_chunk_bytes=8 << 20,
            raise_on_error=False,
            max_retries=3,
            require_alias=True,  # Or writing to a discarded build would make an index of its name.
        )
        loaded = 0
        for succeeded, result in results:
            if not succeeded and result["create"]["status"] == _NOT_FOUND:
                raise self._overtaken()
            if not succeeded and result["create"]["status"] != _ALREADY_THERE:
                raise IndexUnavailableError(
                    f"{self._location}: OpenSearch rejected a record "
                    f"({_reason(result['create']['error'])}); the index is as it was"
                )
            loaded += 1
        return loaded

    def _records(self, build: str | None, kind: Kind | None = None) -> Iterator[Record]:
        """Not a scroll, which moves on even if its answer is lost, so that a retry skips a page."""
        query = {"term": {"kind": kind}} if kind else {"match_all": {}}
        search = {"query": query, "sort": ["key"], "size": _RECORDS_PER_REQUEST}
        while build and (hits := self._found(self._client.search(index=build, body=search))):
            for fields in (hit["_source"] for hit in hits):
                terms = fields[f"{fields['kind']}_terms"]
                yield Record(fields["kind"], fields["source"], fields["key"], terms, fields["body"])
            search["search_after"] = hits[-1]["sort"]

    def _multi_search(self, lines: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """It reports each failure in its place, under a status of 200."""
        for pause in PAUSES:
            responses = self._client.msearch(body=lines)["responses"]
            if not any(response.get("status") in BUSY_STATUSES for response in responses):
                return responses
            time.sleep(pause)
        return self._client.msearch(body=lines)["responses"]

    def _hits(self, response: dict[str, Any]) -> list[Hit]:
        return [
            Hit(json.loads(hit["_source"]["body"]), float(np.float32(hit["_score"])))
            for hit in self._found(response)
        ]

    def _found(self, response: dict[str, Any]) -> list[dict[str, Any]]:
        if response.get("status") == _NOT_FOUND:
            raise self._missing()
        shards = response.get("_shards", {})
        if "error" in response or response["timed_out"] or shards["successful"] < shards["total"]:
            cause = _reason(response.get("error", "a shard failed or timed out"))
            raise IndexUnavailableError(f"{self._location}: a search failed ({cause})")
        return response["hits"]["hits"]

    def _overtaken(self) -> ZoomQAError:
        return ZoomQAError(f"{self._location}: another run changed the index; run this again")

    def _missing(self) -> IndexUnavailableError:
        return IndexUnavailableError(
            f"{self._location}: there is no such index; make it with zoomqa index"
        )


def _document(record: Record) -> dict[str, Any]:
    fields = record._asdict()
    fields[f"{record.kind}_terms"] = fields.pop("terms")
    return fields


def _search(kind: Kind, terms: Sequence[str], limit: int) -> dict[str, Any]:
    return {
        "query": {"match": {f"{kind}_terms": " ".join(terms)}},  # `match` has no query syntax.
        "size": limit,
        "sort": ["_score", "key"],
        "_source": ["body"],
        "track_total_hits": False,
    }


def _reason(error: Any) -> str:
    return (
        f"{error.get('type')}: {error.get('reason')}"[:200]
        if isinstance(error, dict)
        else str(error)
    )
