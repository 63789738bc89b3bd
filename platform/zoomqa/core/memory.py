"""What one command leaves on disk for the next, so that it starts warm."""

import hashlib
import logging
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import diskcache

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.machine import cache_folder

logger = logging.getLogger(__name__)

SIZE_VARIABLE = "ZOOMQA_DOCUMENT_CACHE_MB"
_DEFAULT_MB = 512
_WAIT_SECONDS = 2  # For another command that is writing.
_FAULTS = (OSError, sqlite3.Error, diskcache.Timeout)

_store: ContextVar[diskcache.Cache | None] = ContextVar("store", default=None)


@contextmanager
def remembering() -> Iterator[None]:
    """Outside this block nothing is kept, as a service must not store what it is sent."""
    megabytes = os.environ.get(SIZE_VARIABLE) or str(_DEFAULT_MB)
    if not megabytes.isdecimal():
        raise ZoomQAError(f"{SIZE_VARIABLE} must be a whole number, or 0 to keep nothing")
    token = _store.set(None)
    if int(megabytes):
        with _or_going_on_without():
            _store.set(_open(int(megabytes)))
    try:
        yield
    finally:
        if (store := _store.get()) is not None:
            with _or_going_on_without(), store:
                store.cull()
        _store.reset(token)


def is_remembering() -> bool:
    return _store.get() is not None


def recall(*key: str | bytes) -> bytes | None:
    if (store := _store.get()) is not None:
        with _or_going_on_without():
            return store.get(_digest(key))
    return None


def remember(value: bytes, *key: str | bytes) -> None:
    """Only bytes, which the library stores as they are. It would pickle anything else."""
    if (store := _store.get()) is not None:
        with _or_going_on_without():
            store.set(_digest(key), value)


def _open(megabytes: int) -> diskcache.Cache:
    folder = cache_folder() / "documents"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return diskcache.Cache(
        str(folder),
        timeout=_WAIT_SECONDS,
        size_limit=megabytes << 20,
        eviction_policy="least-recently-used",
    )


@contextmanager
def _or_going_on_without() -> Iterator[None]:
    try:
        yield
    except _FAULTS as error:
        _store.set(None)
        logger.warning(
            "going on without the cache in %s (%s)", cache_folder() / "documents", first_line(error)
        )


def _digest(key: tuple[str | bytes, ...]) -> bytes:
    digest = hashlib.sha256(_code_stamp())
    for part in key:
        data = part.encode(errors="surrogatepass") if isinstance(part, str) else part
        digest.update(hashlib.sha256(data).digest())
    return digest.digest()


@cache
def _code_stamp() -> bytes:
    """What another release computed is never used."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()
