"""The access file, which grants folders to people and to groups."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BeforeValidator, StringConstraints, model_validator

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import read_text
from zoomqa.core.versions import check_version
from zoomqa.settings import Settings

FORMAT_VERSION = 1


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _folded(value: Any) -> Any:
    return value.strip().casefold() if isinstance(value, str) else value


_Text = Annotated[str, StringConstraints(min_length=1)]
_Name = Annotated[_Text, BeforeValidator(_folded)]
_Digest = Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{64}$", to_lower=True)]


class Grant(Settings):
    read: Annotated[list[_Text], BeforeValidator(_listed)] = []
    change: Annotated[list[_Text], BeforeValidator(_listed)] = []


class Person(Grant):
    key_sha256: _Digest | None = None
    groups: Annotated[list[_Name], BeforeValidator(_listed)] = []


class Proxy(Settings):
    """A sign-in proxy needs a key, as any program on its machine could send the same headers."""

    key_sha256: _Digest
    user_header: _Text = "X-Forwarded-User"
    groups_header: _Text | None = None
    separator: _Text = ","


class Grants(Settings):
    format_version: int = FORMAT_VERSION
    proxy: Proxy | None = None
    groups: dict[_Name, Grant] = {}
    people: dict[_Name, Person] = {}

    @model_validator(mode="after")
    def _check(self) -> Self:
        keys = [person.key_sha256 for person in self.people.values() if person.key_sha256]
        keys += [self.proxy.key_sha256] if self.proxy else []
        if len(set(keys)) < len(keys):
            raise ValueError("two have the same key")
        for name, person in self.people.items():
            if unknown := set(person.groups) - self.groups.keys():
                raise ValueError(f'{name} is in "{min(unknown)}", which is not among the groups')
        return self

    def holder_of(self, digest: str) -> str | None:
        return next((name for name, each in self.people.items() if each.key_sha256 == digest), None)

    def given_to(self, name: str, groups: Sequence[str]) -> list[Grant]:
        """`groups` are those that the proxy has named."""
        person = self.people.get(name, Person())
        return [person, *(self.groups[g] for g in (*person.groups, *groups) if g in self.groups)]


def read_grants(file: Path) -> Grants:
    """The parse is cached by the file's text, and not by its date, so that no edit is missed."""
    text = read_text(file)
    try:
        grants = _parsed(text)
    except (yaml.YAMLError, RecursionError) as error:
        raise ZoomQAError(
            f"{file}: not valid YAML ({' '.join(str(error).split())[:200]})"
        ) from error
    except ZoomQAError as error:
        raise ZoomQAError(f"{file}: {error}") from error
    check_version(grants.format_version, FORMAT_VERSION, file)
    return grants


class _Loader(yaml.BaseLoader):
    """All stays text, such as a folder called 2024. A name that stands twice is refused."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value).strip().casefold()) in seen:
                raise ZoomQAError(f'line {key.start_mark.line + 1}: "{key.value}" stands twice')
            seen.add(name)
        # Nothing under a name, as when its last line was deleted, is as if it weren't there.
        return {k: v for k, v in super().construct_mapping(node, deep).items() if v != ""}


@lru_cache(maxsize=1)
def _parsed(text: str) -> Grants:
    return Grants.of(yaml.load(text, _Loader) or {})
