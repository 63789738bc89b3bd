"""The part of an index that one caller may read. Every search, list and count goes through it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NoReturn

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.scope import EVERYTHING, Scope
from zoomqa.index.store import Hit, Kind, Record, Search, Store


class RestrictedStore(Store):
    """To the code above it, the rest of the index does not exist."""

    def __init__(self, store: Store, readable: Scope) -> None:
        self._store, self._readable = store, readable

    def version(self) -> int | None:
        return self._store.version()

    def missing(self) -> ZoomQAError:
        return self._store.missing()

    def search(self, kind: Kind, searches: Sequence[Search], limit: int) -> list[list[Hit]]:
        own = [search._replace(readable=search.readable & self._readable) for search in searches]
        return self._store.search(kind, own, limit)

    def frequencies(self, terms: Sequence[str], scope: Scope = EVERYTHING) -> dict[str, int]:
        return self._store.frequencies(terms, scope & self._readable)

    def records(self, kind: Kind, scope: Scope = EVERYTHING) -> Iterator[Record]:
        return self._store.records(kind, scope & self._readable)

    def count(self, kind: Kind, scope: Scope = EVERYTHING) -> int:
        return self._store.count(kind, scope & self._readable)

    def updating(self) -> NoReturn:
        raise ZoomQAError("a part of an index is only for reading")

    def amend(self, new: Iterable[Record], dropped: Callable[[], set[str]]) -> None:
        self.updating()

    def rebuild(self, records: Iterable[Record]) -> None:
        self.updating()
