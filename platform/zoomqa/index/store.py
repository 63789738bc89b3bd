"""What a back end stores, and the interface that both have."""

import hashlib
import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple

FORMAT_VERSION = 2  # From 2, a passage may bring its structure, and a source its origin.

Kind = Literal["passage", "relation", "source"]
Body = dict[str, Any]


class Record(NamedTuple):
    """A `source` record stands for one document or file of pairs; the others come from one."""

    kind: Kind
    source: str
    key: int  # Identifies the record, and orders equal scores alike on every back end.
    terms: str  # Separated by spaces.
    body: str  # JSON.

    @classmethod
    def of(cls, kind: Kind, source: str, terms: Iterable[str], body: Body) -> "Record":
        text = json.dumps(body, ensure_ascii=False)
        digest = hashlib.blake2b(f"{kind}\0{source}\0{text}".encode(), digest_size=8).digest()
        return cls(kind, source, int.from_bytes(digest, signed=True), " ".join(terms), text)


class Hit(NamedTuple):
    body: Body
    score: float


class Store(ABC):
    @abstractmethod
    def check(self) -> None:
        """Raises ZoomQAError unless there is an index here that this release can read."""

    @abstractmethod
    def search(
        self, kind: Kind, queries: Sequence[Sequence[str]], limit: int, theta: float
    ) -> list[list[Hit]]:
        """For each list of distinct terms, the best records that score above `theta`."""

    @abstractmethod
    def bodies(self, kind: Kind) -> Iterator[Body]:
        """All of one kind, in the order of their keys, which is as good as shuffled."""

    @abstractmethod
    def sources(self) -> dict[str, Body]:
        """The body of each source's record. There are none before the first update."""

    @abstractmethod
    def updating(self) -> AbstractContextManager[None]:
        """Of two runs that change the index at once, it or `rebuild` refuses one."""

    @abstractmethod
    def rebuild(self, new: Iterable[Record], keep: Callable[[str], bool]) -> None:
        """Within `updating`, builds a whole new index and puts it in place in one step.

        It holds `new`, and the old records of the sources that `keep` accepts once `new` has run
        out. Editing in place would leave deleted records in OpenSearch's term statistics.
        """
