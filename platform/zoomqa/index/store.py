"""What a back end stores, and the interface that both have."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple

from zoomqa.core.errors import BusyError, ZoomQAError
from zoomqa.documents.scope import EVERYTHING, Scope

# From 2, a passage may bring its structure, and a source its origin.
# From 3, records have tags, passages are ranked by BM25, and an index is amended in place.
FORMAT_VERSION = 3

Kind = Literal["passage", "relation", "source"]
Body = dict[str, Any]


class Record(NamedTuple):
    """A `source` record stands for one document or file of pairs; the others come from one."""

    kind: Kind
    source: str
    key: int  # Identifies the record, and orders equal scores alike on every back end.
    terms: str  # Separated by spaces.
    body: str  # JSON.
    tags: str = ""  # Separated by spaces.

    @classmethod
    def of(cls, kind: Kind, source: str, terms: Iterable[str], body: Body, tags: str) -> "Record":
        text = json.dumps(body, ensure_ascii=False)
        digest = hashlib.blake2b(f"{kind}\0{source}\0{text}".encode(), digest_size=8).digest()
        return cls(kind, source, int.from_bytes(digest, signed=True), " ".join(terms), text, tags)

    def hit(self, score: float) -> "Hit":
        return Hit(json.loads(self.body), score, self.source)


class Search(NamedTuple):
    terms: Sequence[str]  # Distinct.
    scope: Scope = EVERYTHING
    # Terms are weighed in this part alone, or a score would tell of the words in the rest.
    readable: Scope = EVERYTHING
    # For a term, the weights of others in its place. An index before version 3 ignores them.
    variants: Mapping[str, Mapping[str, float]] = {}

    @property
    def all_terms(self) -> list[str]:
        others = (other for own in self.variants.values() for other in own)
        return list(dict.fromkeys([*self.terms, *others]))

    @property
    def within(self) -> Scope:
        return self.scope & self.readable


class Hit(NamedTuple):
    body: Body
    score: float
    source: str


class IndexChangedError(BusyError):
    """Another run changed the index meanwhile."""


class Store(ABC):
    @abstractmethod
    def version(self) -> int | None:
        """None if there is no index. Raises ZoomQAError if this release can't read it."""

    @abstractmethod
    def missing(self) -> ZoomQAError:
        """What to raise if there is no index."""

    @abstractmethod
    def search(self, kind: Kind, searches: Sequence[Search], limit: int) -> list[list[Hit]]:
        """For each search, the best of the records that hold any of its terms."""

    @abstractmethod
    def frequencies(self, terms: Sequence[str], scope: Scope = EVERYTHING) -> dict[str, int]:
        """How many passages hold each term. It is quick for many terms, of which few are held."""

    @abstractmethod
    def records(self, kind: Kind, scope: Scope = EVERYTHING) -> Iterator[Record]:
        """In the order of their keys, which is as good as shuffled. None if there is no index."""

    @abstractmethod
    def count(self, kind: Kind, scope: Scope = EVERYTHING) -> int: ...

    @abstractmethod
    def updating(self) -> AbstractContextManager[None]:
        """Of two runs that change the index at once, it, `amend` or `rebuild` refuses one."""

    def can_amend(self) -> bool:
        return self.version() == FORMAT_VERSION

    @abstractmethod
    def amend(self, new: Iterable[Record], dropped: Callable[[], set[str]]) -> None:
        """Within `updating`, and in one step: adds `new`, and removes the old records of the
        sources that `dropped` gives once `new` has run out."""

    @abstractmethod
    def rebuild(self, records: Iterable[Record]) -> None:
        """Within `updating`, builds a whole new index and puts it in place in one step."""
