"""Who is calling, and which folders they may read and change."""

import hashlib
import hmac
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath

from fastapi import HTTPException
from starlette.datastructures import Headers

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import name_of
from zoomqa.documents.scope import EVERYTHING, Scope
from zoomqa_serve.grants import Grants, Proxy, read_grants
from zoomqa_serve.origins import refuse_other_sites
from zoomqa_serve.settings import ServiceSettings

logger = logging.getLogger("ray.serve")

NOTHING = Scope.of_folders([])


@dataclass(frozen=True)
class Caller:
    name: str  # Empty for whoever has the key to everything, and where there is no key.
    readable: Scope
    changeable: Scope
    owned: Scope  # Where they see and accept feedback, even if the index takes no changes.
    folders: tuple[str, ...] = ()  # The real paths of what they read, unless that is everything.


def key_digest(key: str) -> str:
    """Only this is passed around, so the key stays out of Ray's stored configuration."""
    return hashlib.sha256(key.encode()).hexdigest()


class Access:
    """`key` is the digest of the key to everything."""

    def __init__(self, settings: ServiceSettings, key: str | None) -> None:
        self._settings, self._key = settings, key
        changeable = EVERYTHING if settings.allow_changes else NOTHING
        self._owner = Caller(
            "", EVERYTHING, changeable, EVERYTHING if settings.allow_corrections else changeable
        )
        self._fault = ""
        self.is_open = not (key or settings.access)

    def asks_for_key(self) -> bool:
        """Whether the page shows its box for a key at once. Behind a sign-in proxy, it doesn't."""
        if self._settings.access:
            with suppress(ZoomQAError):
                return not read_grants(Path(self._settings.access)).proxy
        return not self.is_open

    def caller(self, headers: Headers) -> Caller:
        """Raises HTTPException for anyone who is unknown."""
        scheme, _, key = headers.get("authorization", "").partition(" ")
        offered = key_digest(key.strip()) if scheme.lower() == "bearer" and key.strip() else ""
        if self.is_open or (self._key and hmac.compare_digest(offered, self._key)):
            return self._owner
        if offered and self._settings.access:
            grants = self._grants(Path(self._settings.access))
            if grants.proxy and offered == grants.proxy.key_sha256:
                refuse_other_sites(headers)  # A browser sends the proxy's cookie from any page.
                return self._granted(grants, *_signed_in(grants.proxy, headers))
            if name := grants.holder_of(offered):
                return self._granted(grants, name, [])
        raise HTTPException(401, "send the API key in the header `Authorization: Bearer KEY`")

    def _grants(self, file: Path) -> Grants:
        """A broken file grants nothing, as its edit may have been meant to shut someone out."""
        try:
            grants, self._fault = read_grants(file), ""
        except ZoomQAError as error:
            if self._fault != str(error):
                logger.error("%s", error)
            self._fault = str(error)
            raise HTTPException(503, "the server's access file has a fault") from error
        return grants

    def _granted(self, grants: Grants, name: str, groups: Sequence[str]) -> Caller:
        own = grants.given_to(name, groups)
        changed = [folder for grant in own for folder in grant.change]
        read = [folder for grant in own for folder in grant.read]
        real, owned = self._real([*read, *changed]), _scope(self._real(changed), changed)
        changeable = NOTHING if self._settings.read_only else owned
        return Caller(name, _scope(real, [*read, *changed]), changeable, owned, tuple(real))

    def _real(self, folders: Sequence[str]) -> list[str]:
        file = Path(str(self._settings.access))
        paths, trusted = (file.parent / folder for folder in folders), {0, file.stat().st_uid}
        return [name_of(os.path.realpath(path)) for path in paths if _link_owners(path) <= trusted]


def _scope(real: Sequence[str], folders: Sequence[str]) -> Scope:
    """A folder covers the files under its real path, and other documents by their ids."""
    return Scope.of_folders([*real, *(each for each in folders if PurePath(each).parts)])


def _link_owners(path: Path) -> set[int]:
    """Someone could put a link to HR's folder in the place of one that is granted to them."""
    return {each.lstat().st_uid for each in (path, *path.parents) if os.path.islink(each)}  # noqa: PTH114 (never raises)


def _signed_in(proxy: Proxy, headers: Headers) -> tuple[str, list[str]]:
    def values(name: str) -> list[str]:  # Starlette takes the bytes for Latin-1.
        return [each.encode("latin-1").decode(errors="replace") for each in headers.getlist(name)]

    users = [user.strip().casefold() for user in values(proxy.user_header)]
    if len(users) != 1 or not users[0]:
        raise HTTPException(401, f"the proxy must name one person in {proxy.user_header}")
    lists = values(proxy.groups_header) if proxy.groups_header else []
    return users[0], [
        each.strip().casefold() for one in lists for each in one.split(proxy.separator)
    ]
