"""Reaching OpenSearch, and putting its failures into plain words."""

import logging
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import urlsplit

import opensearchpy
from opensearchpy import OpenSearch

from zoomqa.core.errors import IndexUnavailableError, ZoomQAError, first_line

_USER, _PASSWORD = "ZOOMQA_OPENSEARCH_USER", "ZOOMQA_OPENSEARCH_PASSWORD"
_CA_CERTS, _TIMEOUT = "ZOOMQA_OPENSEARCH_CA_CERTS", "ZOOMQA_OPENSEARCH_TIMEOUT"
_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,199}")
BUSY_STATUSES = (429, 502, 503, 504)
PAUSES = (0.5, 2.0)  # The seconds before each further try.
PRIMARIES = "_primary"
_LEAST_VERSION = (2, 12)  # Before it, removing an alias can't be made to fail if it is gone.


class _PatientTransport(opensearchpy.Transport):
    """The client's own retries come at once, which gives a busy server no time to recover."""

    def perform_request(self, *arguments: Any, **options: Any) -> Any:
        for pause in PAUSES:
            try:
                return super().perform_request(*arguments, **options)
            except opensearchpy.TransportError as error:
                if error.status_code not in BUSY_STATUSES:
                    raise
            time.sleep(pause)
        return super().perform_request(*arguments, **options)


def connect(location: str, default_timeout: float) -> tuple[OpenSearch, str]:
    """A client for `http(s)://host:port/name`, and the name."""
    if "@" in location:  # Not quoted back, as it holds a password.
        raise ZoomQAError(f"give OpenSearch's credentials in {_USER} and {_PASSWORD}, not the URL")
    try:
        url = urlsplit(location)
        port = url.port or (443 if url.scheme == "https" else 80)
        timeout = float(os.environ.get(_TIMEOUT, default_timeout))
    except ValueError as error:
        raise ZoomQAError(f"{location}: bad address or {_TIMEOUT} ({error})") from error
    prefix, _, name = url.path.rstrip("/").rpartition("/")
    if (
        url.scheme not in ("http", "https")
        or not url.hostname
        or url.query
        or url.fragment
        or not _NAME.fullmatch(name)
    ):
        raise ZoomQAError(f"{location}: expected http(s)://host:port/name, with a lower-case name")
    user = os.environ.get(_USER)
    # The client logs a traceback for every retry. The last failure is reported by `explained`.
    logging.getLogger("opensearch").setLevel(logging.ERROR)
    client = OpenSearch(
        [{"host": url.hostname, "port": port, "url_prefix": prefix}],
        use_ssl=url.scheme == "https",
        verify_certs=True,
        http_auth=(user, os.environ.get(_PASSWORD, "")) if user else None,
        timeout=timeout,
        max_retries=2,
        retry_on_timeout=True,
        retry_on_status=(),
        transport_class=_PatientTransport,
        ca_certs=os.environ.get(_CA_CERTS) or None,
    )
    return client, name


def require_version(client: OpenSearch, location: str) -> None:
    with suppress(opensearchpy.AuthorizationException):  # A writer need not be allowed to ask.
        number = client.info()["version"]["number"]
        if tuple(map(int, re.findall(r"\d+", number)[:2])) < _LEAST_VERSION:
            least = ".".join(map(str, _LEAST_VERSION))
            raise ZoomQAError(
                f"{location}: indexing needs OpenSearch {least} or later, not {number}"
            )


@contextmanager
def explained(location: str) -> Iterator[None]:
    try:
        yield
    except opensearchpy.OpenSearchException as error:
        raise IndexUnavailableError(f"{location}: {_explanation(error)}") from error


def _explanation(error: Exception) -> str:
    match error:
        case opensearchpy.SSLError():
            return f"TLS failed ({first_line(error.info)}); for a private CA, set {_CA_CERTS}"
        case opensearchpy.ConnectionTimeout():
            return f"OpenSearch did not answer in time; to wait longer, set {_TIMEOUT}"
        case opensearchpy.ConnectionError():
            return "OpenSearch can't be reached; is it running?"
        case opensearchpy.AuthenticationException() | opensearchpy.AuthorizationException():
            return f"OpenSearch refused the credentials; check {_USER} and {_PASSWORD}"
        case _:
            return f"OpenSearch failed ({first_line(error)[:200]})"
