"""The documents and files of pairs that an index holds, and where each came from."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import name_of
from zoomqa.documents.scope import EVERYTHING, Scope
from zoomqa.index import legacy
from zoomqa.index.records import (
    document_source,
    file_tag,
    id_of,
    is_document,
    pairs_source,
    source_tag,
)
from zoomqa.index.store import FORMAT_VERSION, Body, Store

_MOST_LOOKUPS = 100  # After so many, it is quicker to read the whole list.


@dataclass(frozen=True)
class Entry:
    id: str
    kind: Literal["document", "pairs"]
    origin: str  # Its file's real path; "-" for standard input; empty if a program made it.


class Catalog:
    """A few documents are looked up one by one, at a cost that doesn't grow with the index."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[str, Body] = {}
        self._lookups_left = _MOST_LOOKUPS if store.version() == FORMAT_VERSION else 0

    @cached_property
    def bodies(self) -> dict[str, Body]:
        self._lookups_left = 0
        self._known = self._read(EVERYTHING)
        return self._known

    def find(self, source: str, file: str = "") -> dict[str, Body]:
        """Those that have this id, or are this file."""
        if self._lookups_left:
            self._lookups_left -= 1
            tags = (source_tag(source), file_tag(file)) if file else (source_tag(source),)
            self._known |= (found := self._read(Scope((tags,))))
            return found
        return {s: self.bodies[s] for s in (source, self._by_file.get(file)) if s in self.bodies}

    def entries(self) -> list[Entry]:
        return [
            Entry(id_of(s), "document" if is_document(s) else "pairs", self.origin(s))
            for s in sorted(self.bodies)
        ]

    def digest(self, source: str) -> str:
        return self.find(source).get(source, {}).get("digest", "")

    def origin(self, source: str) -> str:
        body = self._known[source]
        if "origin" in body:
            return body["origin"]
        return self._legacy_origins.get(source) or body["file"]

    def named(self, names: Iterable[str | os.PathLike[str]]) -> set[str]:
        """Each name is an id, or else the path of a file or folder, which need not exist now."""
        found = set()
        for name in names:
            by_id = {*self.find(document_source(name_of(name))), *self.find(pairs_source(name))}
            # An empty name, as from an unset variable, would be the whole working directory.
            own = by_id or (self.below([name]) if os.fspath(name) else set())
            if not own:
                raise ZoomQAError(
                    f'the index holds nothing called "{name_of(name)}", or from there; '
                    "--list shows what it holds"
                )
            found |= own
        return found

    def below(self, paths: Iterable[str | os.PathLike[str]]) -> set[str]:
        """What lies there, or came through a link there.

        Not by ids: one such as `docs/a.md` may be from another working directory.
        """
        spellings = (os.path.realpath, os.path.abspath)
        places = {Path(name_of(spelt(path))) for path in paths for spelt in spellings}
        if not places:
            return set()
        return {
            source
            for source in self.bodies
            if is_within(self.origin(source), places) or is_within(self._route(source), places)
        }

    def _route(self, source: str) -> str:
        """The path by which it was reached, if a link lay on the way."""
        body = self.bodies[source]
        if "route" in body:
            return body["route"]
        return legacy.guessed_route(id_of(source), body["file"])

    def _read(self, scope: Scope) -> dict[str, Body]:
        return {r.source: json.loads(r.body) for r in self._store.records("source", scope)}

    @cached_property
    def _by_file(self) -> dict[str, str]:
        return {body["file"]: source for source, body in self.bodies.items() if body["file"]}

    @cached_property
    def _legacy_origins(self) -> dict[str, str]:
        return legacy.origins_in(self._store.records("passage"))


def is_within(name: str, places: set[Path]) -> bool:
    path = Path(name)
    return bool(name) and (path in places or not places.isdisjoint(path.parents))
