"""Reading text, and writing so that an interruption leaves the old file whole."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from filelock import FileLock, Timeout

from zoomqa.core.errors import ZoomQAError

MAX_FILE_BYTES = 1 << 30

_files_read: ContextVar[set[Path] | None] = ContextVar("files_read", default=None)


@contextmanager
def recording_reads() -> Iterator[set[Path]]:
    """Gathers every file that the block reads, so that a command can refuse to overwrite one."""
    paths: set[Path] = set()
    token = _files_read.set(paths)
    try:
        yield paths
    finally:
        _files_read.reset(token)


def read_bytes(path: Path) -> bytes:
    if (paths := _files_read.get()) is not None:
        paths.add(path)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ZoomQAError(f"{path}: over the limit of {MAX_FILE_BYTES >> 30} GiB for one file")
        return path.read_bytes()
    except OSError as error:
        raise ZoomQAError(f"{path}: {error.strerror}") from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def decode(data: bytes, source: str) -> str:
    """UTF-8 as Python reads a text file: without a BOM, and with every line ending as LF."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ZoomQAError(
            f"{source}, line {line}: not UTF-8 text (a binary file, or another encoding)"
        ) from error
    if "\0" in text:
        raise ZoomQAError(f"{source}: not UTF-8 text (a binary file, or UTF-16)")
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Makes the folder, and keeps other runs from writing in it."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock", timeout=0).acquire()
    except Timeout as error:
        raise ZoomQAError(f"{folder}: another run is writing here") from error
    with lock:
        yield


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` only if the block succeeds."""
    if path.exists() and not path.is_file():
        raise ZoomQAError(f"{path}: not a regular file, so it can't be replaced")
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    scratch.touch()  # An unwritable folder fails now, before the work is done.
    try:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)
