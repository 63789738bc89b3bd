"""Keeping other sites' pages from using a browser to reach the service."""

import ipaddress
import socket
from collections.abc import Sequence
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers


def refuse_unknown_hosts(headers: Headers, allowed_hosts: Sequence[str]) -> None:
    """For a server with no key. A site can point its own name at us, but not an address or ours."""
    allowed = {name.casefold() for name in allowed_hosts}
    host = headers.get("host", "").casefold()
    name = _name_in(f"//{host}")
    if not (_is_address(name) or name in {"localhost", socket.gethostname().casefold(), *allowed}):
        raise HTTPException(
            403, "this server has no key, so it answers only to its own names; see allowed_hosts"
        )
    origin = headers.get("origin", "").casefold()
    if origin and origin.partition("://")[2] != host and _name_in(origin) not in allowed:
        raise _from_another_site()


def refuse_other_sites(headers: Headers) -> None:
    """Behind a proxy the host may be rewritten, so the browser's own word is taken."""
    if headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
        raise _from_another_site()


def _from_another_site() -> HTTPException:
    return HTTPException(403, "this server takes no request from another site's page")


def _name_in(address: str) -> str:
    try:
        return (urlsplit(address).hostname or "").removesuffix(".")
    except ValueError:
        return ""


def _is_address(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
