"""Which of an index's documents a question may be answered from."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, TypeAlias

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import name_of

MAX_CONDITIONS = 16
MAX_VALUES = 1000

Place = str | os.PathLike[str]
Places: TypeAlias = "Place | Iterable[Place] | Scope"


@dataclass(frozen=True)
class Scope:
    """A document is in it if it has one of the tags of each condition."""

    conditions: tuple[tuple[str, ...], ...] = ()
    description: str = ""

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def __and__(self, other: "Scope") -> "Scope":
        return Scope(self.conditions + other.conditions, self.description)

    @classmethod
    def of_folders(cls, folders: Iterable[str]) -> "Scope":
        """By real paths alone: an id can be anything. With no folder, it holds nothing."""
        return cls((tuple(sorted({tag("path", str(PurePath(each))) for each in folders})),))

    def holds(self, tags: Iterable[str]) -> bool:
        return not any(map(set(tags).isdisjoint, self.conditions))

    @classmethod
    def of(
        cls, within: Places = (), meta: Mapping[str, Any] | None = None, *, on_disk: bool = True
    ) -> "Scope":
        """A remote caller's places are not `on_disk`: they are only compared as names."""
        if isinstance(within, Scope):
            return within & cls.of((), meta)
        places = [within] if isinstance(within, str | os.PathLike) else list(within)
        wanted: dict[str, list[str]] = {}
        for name, value in _flat(meta or {}):
            wanted.setdefault(name, []).append(value)
        if not all(map(os.fspath, places)) or not all(any(_flat(v)) for v in (meta or {}).values()):
            raise ZoomQAError("a folder's name or a list of values is empty")
        most = max([len(places), *map(len, wanted.values())])
        if len(wanted) > MAX_CONDITIONS or most > MAX_VALUES:
            raise ZoomQAError(f"a filter takes {MAX_CONDITIONS} names of {MAX_VALUES:,} values")
        conditions = [tuple(tag("meta", n, v) for v in values) for n, values in wanted.items()]
        words = [f"with {name}={' or '.join(values)}" for name, values in wanted.items()]
        if places:
            tags = _place_tags if on_disk else _name_tags
            conditions.append(tuple(each for place in places for each in tags(place)))
            words.insert(0, f"within {' or '.join(map(name_of, places))}")
        return cls(tuple(conditions), " and ".join(words))


EVERYTHING = Scope()


def tags_of(id_: str, origin: str, meta: Mapping[str, Any]) -> list[str]:
    """A document is within its own id and file, and within each folder above them.

    For one that came from no file, the id stands for its path.
    """
    paths = [("id", PurePath(id_)), ("path", PurePath(origin or id_))]
    tags = [tag(kind, str(each)) for kind, path in paths for each in (path, *path.parents)]
    return sorted({*tags, *(tag("meta", name, value) for name, value in _flat(meta))})


def tag(*parts: str) -> str:
    """Short and without spaces, whatever the user's text."""
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=8).hexdigest()


def _place_tags(place: Place) -> list[str]:
    """Where there is such a folder, it is meant, and not one of that name from elsewhere."""
    real = tag("path", name_of(os.path.realpath(place)))
    if os.path.lexists(place):
        return [real]
    return [real, tag("id", str(PurePath(name_of(place))))]


def _name_tags(place: Place) -> list[str]:
    return [tag(kind, str(PurePath(name_of(place)))) for kind in ("path", "id")]


def _flat(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Values are compared as text, as a command line has nothing else."""
    waiting = [(name, value)]
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, Mapping):
            waiting += [(f"{name}.{k}" if name else str(k), v) for k, v in value.items()][::-1]
        elif isinstance(value, list | tuple | set | frozenset):
            waiting += [(name, item) for item in value][::-1]
        else:
            yield name, json.dumps(value) if isinstance(value, bool | None) else str(value)
