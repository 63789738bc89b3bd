"""What one command leaves on disk for the next, so that it starts warm.

Each entry is encrypted with a key that is made from its documents' content, and is never stored.
So only someone who has a document can read what was kept of it.
"""

import hashlib
import logging
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import diskcache
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.machine import cache_folder

logger = logging.getLogger(__name__)

SIZE_VARIABLE = "ZOOMQA_DOCUMENT_CACHE_MB"
_DEFAULT_MB = 512
_WAIT_SECONDS = 2  # For another command that is writing.
_ERRORS = (OSError, sqlite3.Error, diskcache.Timeout, InvalidTag)
_FOLDER, _UNENCRYPTED_FOLDER = "encrypted", "documents"
_NONCE_BYTES = 12

_store: ContextVar[diskcache.Cache | None] = ContextVar("store", default=None)
_secret: ContextVar[bytes] = ContextVar("secret", default=b"")


@contextmanager
def opened(*texts: str) -> Iterator[None]:
    """Outside this block nothing is kept, as a service must not store what it is sent.

    The `texts` go into every key. One sentence alone could be guessed, and the guess confirmed.
    """
    megabytes = os.environ.get(SIZE_VARIABLE) or str(_DEFAULT_MB)
    if not megabytes.isdecimal():
        raise ZoomQAError(f"{SIZE_VARIABLE} must be a whole number, or 0 to keep nothing")
    token, secret = _store.set(None), _secret.set(_digest(texts))
    if int(megabytes):
        with _disabled_on_error():
            _store.set(_open(int(megabytes)))
    try:
        yield
    finally:
        if (store := _store.get()) is not None:
            with _disabled_on_error(), store:
                store.cull()
        _store.reset(token)
        _secret.reset(secret)


def forget_unencrypted() -> None:
    """An earlier release cached documents' text in the clear, and nothing else would delete it."""
    shutil.rmtree(cache_folder() / _UNENCRYPTED_FOLDER, ignore_errors=True)


def is_open() -> bool:
    return _store.get() is not None


def get(*key: str | bytes) -> bytes | None:
    if (store := _store.get()) is not None:
        with _disabled_on_error():
            entry, cipher = _entry_and_cipher(key)
            if kept := store.get(entry):
                return cipher.decrypt(kept[:_NONCE_BYTES], kept[_NONCE_BYTES:], None)
    return None


def put(value: bytes, *key: str | bytes) -> None:
    """Only bytes, which the library stores as they are. It would pickle anything else."""
    if (store := _store.get()) is not None:
        with _disabled_on_error():
            (entry, cipher), nonce = _entry_and_cipher(key), os.urandom(_NONCE_BYTES)
            store.set(entry, nonce + cipher.encrypt(nonce, value, None))


def _entry_and_cipher(key: tuple[str | bytes, ...]) -> tuple[bytes, AESGCM]:
    secret = _digest((_secret.get(), *key))
    return _digest(("place", secret)), AESGCM(secret)


def _open(megabytes: int) -> diskcache.Cache:
    folder = cache_folder() / _FOLDER
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return diskcache.Cache(
        str(folder),
        timeout=_WAIT_SECONDS,
        size_limit=megabytes << 20,
        eviction_policy="least-recently-used",
    )


@contextmanager
def _disabled_on_error() -> Iterator[None]:
    try:
        yield
    except _ERRORS as error:
        _store.set(None)
        logger.warning(
            "going on without the cache in %s (%s)", cache_folder() / _FOLDER, first_line(error)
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
