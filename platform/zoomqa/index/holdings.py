"""The documents and files of pairs that an index holds, and where each came from."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import name_of
from zoomqa.index.records import document_source
from zoomqa.index.store import Body, Store


@dataclass(frozen=True)
class Entry:
    id: str
    kind: Literal["document", "pairs"]
    origin: str  # Its file's real path; "-" for standard input; empty if a program made it.


class Holdings:
    def __init__(self, store: Store, bodies: dict[str, Body]) -> None:
        self._store, self.bodies = store, bodies

    def entries(self) -> list[Entry]:
        return [
            Entry(id_of(s), "document" if is_document(s) else "pairs", self.origin(s))
            for s in sorted(self.bodies)
        ]

    def origin(self, source: str) -> str:
        body = self.bodies[source]
        if "origin" in body:
            return body["origin"]
        return self._lines_of_version_1.get(source) or body["file"]

    def named(self, names: Iterable[str | os.PathLike[str]]) -> set[str]:
        """Each name is an id, or else the path of a file or folder, which need not exist now."""
        found = set()
        for name in names:
            by_id = self.bodies.keys() & {document_source(name_of(name)), pairs_source(name)}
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
        """By real paths alone: an id such as `docs/a.md` may be from another working directory."""
        places = {Path(name_of(os.path.realpath(path))) for path in paths}
        return {source for source in self.bodies if _is_within(self.origin(source), places)}

    def perhaps_below(self, paths: set[Path]) -> set[str]:
        """Also those that came through a link, which only their id tells of."""
        places = {Path(name_of(path)) for path in paths}
        return self.below(paths) | {s for s in self.bodies if _is_within(id_of(s), places)}

    @cached_property
    def _lines_of_version_1(self) -> dict[str, str]:
        """There, only its passages say which JSON Lines file a document came from."""
        origins = {}
        for body in self._store.bodies("passage"):
            for _, place in body.get("landmarks", [])[:1]:
                path, found, _ = place.rpartition(", line ")
                if found:
                    origins[document_source(body["document_id"])] = os.path.realpath(path)
        return origins


def pairs_source(path: str | os.PathLike[str]) -> str:
    return f"pairs:{name_of(path)}"


def id_of(source: str) -> str:
    return source.partition(":")[2]


def is_document(source: str) -> bool:
    return source == document_source(id_of(source))


def _is_within(name: str, places: set[Path]) -> bool:
    path = Path(name)
    return path in places or not places.isdisjoint(path.parents)
