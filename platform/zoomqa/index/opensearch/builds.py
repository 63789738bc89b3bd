"""OpenSearch's builds of one index, and how one of them comes to be the live one.

A build is loaded through an alias of its own. To publish the build and to discard it both take
that alias away, in one step that fails if it is gone. So only one of the two can happen, and a
writer whose build was discarded can neither make it again nor publish it.
"""

import secrets
from typing import Any

from opensearchpy import NotFoundError, OpenSearch, OpenSearchException

from zoomqa.core.versions import check_version
from zoomqa.index.store import FORMAT_VERSION

VERSION_KEY = "zoomqa_format_version"


def loading_alias(build: str) -> str:
    return f"{build}--writing"


def amending_alias(build: str) -> str:
    """An alias that lasts as long as the build does, to amend it through."""
    return f"{build}--amending"


class Builds:
    def __init__(self, client: OpenSearch, name: str, location: str) -> None:
        self._indices, self._name, self._location = client.indices, name, location
        self._prefix = f"{name}--zoomqa-"

    def live(self) -> str | None:
        return next(iter(self.versions()), None)

    def versions(self) -> dict[str, int]:
        """The live build's, if there is one."""
        try:
            builds = self._indices.get_mapping(index=self._name)
        except NotFoundError:
            return {}
        versions = {}
        for build, details in builds.items():
            versions[build] = details["mappings"].get("_meta", {}).get(VERSION_KEY)
            check_version(versions[build], FORMAT_VERSION, self._location)
        return versions

    def take_over(self) -> None:
        """From any other builder, as one that was killed looks like one at work."""
        for other, details in self._indices.get_alias(index=f"{self._prefix}*").items():
            if loading_alias(other) in details["aliases"]:
                self.discard(other)
            elif not details["aliases"]:
                self._indices.delete(index=other, ignore_unavailable=True)

    def begin(self, definition: dict[str, Any]) -> str:
        self.take_over()
        build = self._prefix + secrets.token_hex(6)
        aliases: dict[str, Any] = {loading_alias(build): {}}
        self._indices.create(index=build, body={**definition, "aliases": aliases})
        return build

    def publish(self, build: str, old: str | None) -> None:
        # Two first builds have no `old` to contend for, but an alias has only one write index.
        actions = [{"add": {"index": build, "alias": self._name, "is_write_index": True}}]
        actions.append({"add": {"index": build, "alias": amending_alias(build)}})
        if old:
            actions.append({"remove_index": {"index": old}})
        try:
            self._indices.update_aliases(body={"actions": [_revoking(build), *actions]})
        except OpenSearchException:
            if self.live() != build:  # Or else it got through, and only the answer was lost.
                raise

    def discard(self, build: str) -> None:
        try:
            self._indices.update_aliases(body={"actions": [_revoking(build)]})
        except NotFoundError:  # It was published or discarded meanwhile.
            return
        self._indices.delete(index=build, ignore_unavailable=True)


def _revoking(build: str) -> dict[str, Any]:
    return {"remove": {"index": build, "alias": loading_alias(build), "must_exist": True}}
