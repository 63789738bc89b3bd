"""The OpenSearch back end. The index's name is an alias of its live build."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain

from opensearchpy import NotFoundError, OpenSearchException

from zoomqa.core.batches import batched
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.scope import EVERYTHING, Scope
from zoomqa.index.legacy import check_filtering
from zoomqa.index.opensearch.builds import Builds, amending_alias, loading_alias
from zoomqa.index.opensearch.connection import connect, explained, require_version
from zoomqa.index.opensearch.generations import DYING, HEAD, Head
from zoomqa.index.opensearch.layout import creating, definition, record_of
from zoomqa.index.opensearch.requests import Json, Requests
from zoomqa.index.opensearch.searching import Searcher, selecting
from zoomqa.index.store import FORMAT_VERSION, Hit, Kind, Record, Search, Store

_SOURCES_PER_QUERY = 10_000
_REPLICAS = ("number_of_replicas", "auto_expand_replicas")  # The operator's to choose.


class OpenSearchStore(Store):
    def __init__(self, location: str, shards: int | None, timeout: float) -> None:
        self._client, self._name = connect(location, timeout)
        self._location, self._shards = location, shards
        self._builds = Builds(self._client, self._name, location)
        self._requests = Requests(self._client, location)
        self._searcher = Searcher(self._requests, self._name)
        # As they were when the update began.
        self._old_build: str | None = None
        self._old_head: Head | None = None

    def version(self) -> int | None:
        with explained(self._location):
            return next(iter(self._builds.versions().values()), None)

    def missing(self) -> ZoomQAError:
        return self._requests.missing()

    def search(self, kind: Kind, searches: Sequence[Search], limit: int) -> list[list[Hit]]:
        if not searches:
            return []
        with explained(self._location):
            head = self._head([search.within for search in searches])
            results = self._searcher.search(head, kind, searches, limit)
            # A commit meanwhile may have deleted records before their successors were visible.
            while _state(now := self._head()) != _state(head):
                head, results = now, self._searcher.search(now, kind, searches, limit)
        return results

    def frequencies(self, terms: Sequence[str], scope: Scope = EVERYTHING) -> dict[str, int]:
        with explained(self._location):
            conditions = selecting(self._head([scope]), scope)
            return self._requests.count_each(self._name, "passage_terms", terms, conditions)

    def records(self, kind: Kind, scope: Scope = EVERYTHING) -> Iterator[Record]:
        with explained(self._location):
            if build := self._builds.live():
                head = self._head([scope])
                query = _all_of(kind, head, scope)
                yield from map(record_of, self._requests.all(build, query, ["key"], ids=False))
                if _state(self._head()) != _state(head):
                    raise self._requests.overtaken()

    def count(self, kind: Kind, scope: Scope = EVERYTHING) -> int:
        with explained(self._location):
            query = _all_of(kind, self._head([scope]), scope)
            return self._requests.count(self._name, [query])[0]

    @contextmanager
    def updating(self) -> Iterator[None]:
        with explained(self._location), self._requests.on_primaries():
            require_version(self._client, self._location)
            self._old_build, self._old_head = self._builds.live(), self._head()
            try:
                yield
            except NotFoundError as error:
                raise self._requests.overtaken() from error

    def can_amend(self) -> bool:
        return self._old_head is not None and self._shards in (None, self._old_shards())

    def amend(self, new: Iterable[Record], dropped: Callable[[], set[str]]) -> None:
        self._builds.take_over()
        head = self._claimed()
        alias, generation = amending_alias(head.build), head.claimed
        self._sweep(head)
        self._requests.bulk(alias, (creating(record, generation) for record in new))
        dying = {"source": DYING, "params": {"generation": generation}}
        for sources in batched(sorted(dropped()), _SOURCES_PER_QUERY):
            query = {"bool": {"filter": [head.visible(), {"terms": {"source": sources}}]}}
            self._change(alias, query, {"_op_type": "update", "script": dying})
        self._refresh(alias)
        head = self._written(head.committing())
        with suppress(OpenSearchException, ZoomQAError):  # Or else the next change does it.
            self._sweep(head)

    def rebuild(self, records: Iterable[Record]) -> None:
        old, build = self._old_build, None
        kept = {name: value for name, value in self._old_settings().items() if name in _REPLICAS}
        try:
            build = self._builds.begin(definition(self._shards or self._old_shards(), kept))
            if self._old_head:
                self._claimed()
            head = {"_op_type": "create", "_id": HEAD, "_source": Head().document()}
            actions = chain([head], (creating(record, 0) for record in records))
            loaded = self._requests.bulk(loading_alias(build), actions)
            self._client.indices.put_settings(index=build, body={"refresh_interval": None})
            self._refresh(build)
            held = self._client.count(index=build, **self._requests.routing)["count"]
            if held != loaded or self._builds.live() != old:
                raise self._requests.overtaken()
            self._builds.publish(build, old)
        except BaseException:
            if build:
                with suppress(OpenSearchException):
                    self._builds.discard(build)
            raise

    def _head(self, scopes: Sequence[Scope] = ()) -> Head | None:
        head = Head.read(self._client, self._name, **self._requests.routing)
        if head is None and any(scopes):
            check_filtering(self.version() or FORMAT_VERSION, scopes, self._location)
        return head

    def _claimed(self) -> Head:
        head = self._head()
        if head is None or _state(head) != _state(self._old_head):
            raise self._requests.overtaken()
        return self._written(head.claiming())

    def _written(self, head: Head) -> Head:
        if (written := head.write(self._client, amending_alias(head.build))) is None:
            raise self._requests.overtaken()
        return written

    def _sweep(self, head: Head) -> None:
        if self._change(amending_alias(head.build), head.garbage(), {"_op_type": "delete"}):
            self._refresh(amending_alias(head.build))

    def _change(self, alias: str, query: Json, action: Json) -> int:
        hits = self._requests.all(alias, query, ["key", "born"], ids=True)
        return self._requests.bulk(alias, ({"_id": hit["_id"], **action} for hit in hits))

    def _refresh(self, index: str) -> None:
        if self._client.indices.refresh(index=index)["_shards"]["failed"]:
            raise OpenSearchException("a shard could not be refreshed")

    def _old_shards(self) -> int:
        return int(self._old_settings().get("number_of_shards", 1))

    def _old_settings(self) -> Json:
        if (old := self._old_build) is None:
            return {}
        return self._client.indices.get_settings(index=old)[old]["settings"]["index"]


def _all_of(kind: Kind, head: Head | None, scope: Scope) -> Json:
    return {"bool": {"filter": [{"term": {"kind": kind}}, *selecting(head, scope)]}}


def _state(head: Head | None) -> tuple[str, int] | None:
    return head.state if head else None
