"""Reading text, and writing so that an interruption leaves the old file whole."""

import logging
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout
from ftfy import guess_bytes

from zoomqa.core.errors import BusyError, ZoomQAError

logger = logging.getLogger(__name__)

MAX_FILE_BYTES = 1 << 30
MAX_STREAM_BYTES = 100 << 20
_PAUSES = (0.05, 0.2, 1, 3)
_OTHER_ALPHABET = re.compile("[\x80-\x9f]|[À-ÿ]{5}")  # As Windows-1252 reads Japanese or Russian.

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
        if path.is_file():
            return path.read_bytes()
        with path.open("rb") as stream:  # A pipe or a device states no size.
            return read_stream(stream, str(path))
    except OSError as error:
        raise ZoomQAError(f"{path}: {error.strerror}") from error


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def read_stream(stream: BinaryIO, source: str) -> bytes:
    data = stream.read(MAX_STREAM_BYTES + 1)
    if len(data) > MAX_STREAM_BYTES:
        raise ZoomQAError(f"{source}: over the limit of {MAX_STREAM_BYTES >> 20} MiB for a pipe")
    return data


def decode(data: bytes, source: str) -> str:
    """As Python reads a text file: without a BOM, and with every line ending as LF."""
    try:
        text, encoding = guess_bytes(data)
    except UnicodeDecodeError:  # Half a character of UTF-16.
        raise _not_text(source) from None
    is_unicode = encoding.startswith("utf")
    if "\0" in text or (not is_unicode and _OTHER_ALPHABET.search(text)):
        raise _not_text(source)
    if not is_unicode:  # Unlike the others, it can be mistaken for another.
        name = "Mac Roman" if encoding == "macroman" else "Windows-1252"
        logger.warning("%s: read as %s; if letters look wrong, save it as UTF-8", source, name)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _not_text(source: str) -> ZoomQAError:
    return ZoomQAError(
        f"{source}: a binary file, or text that is not UTF-8, UTF-16 with a BOM or "
        'Windows-1252; save it as UTF-8 (in Excel, "CSV UTF-8")'
    )


def name_of(path: os.PathLike[str] | str) -> str:
    """As text that can be stored and printed, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def make_private(folder: Path) -> None:
    """For users' text. A folder that is in use already keeps the permissions that it was given."""
    folder.mkdir(parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        with suppress(PermissionError):  # It is another's, who has chosen who may look.
            folder.chmod(0o700)


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Makes the folder, for its owner alone, and keeps other runs from writing in it."""
    make_private(folder)
    try:
        lock = FileLock(folder / ".lock", timeout=0).acquire()
    except Timeout as error:
        raise BusyError(f"{folder}: another run is writing here") from error
    with lock:
        yield


@contextmanager
def replacing(path: Path, *, private: bool = False) -> Iterator[Path]:
    """Yields a scratch path, which takes the place of `path` only if the block succeeds.

    It gets the old file's permissions. A new file that is `private` is for its owner alone.
    """
    if path.exists() and not path.is_file():
        raise ZoomQAError(f"{path}: not a regular file, so it can't be replaced")
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{secrets.token_hex(4)}.{path.name}")
    # An unwritable folder fails now, before the work is done.
    scratch.touch(0o600 if private or path.exists() else 0o666)
    try:
        yield scratch
        with scratch.open("r+b") as written:
            os.fsync(written.fileno())
        if path.exists():
            _copy_permissions(path, scratch)
        _put_in_place(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)


def _put_in_place(scratch: Path, path: Path) -> None:
    """Windows refuses while the old file is open, as for a search or a virus scan."""
    for pause in _PAUSES:
        with suppress(PermissionError):
            scratch.replace(path)
            return
        time.sleep(pause)
    scratch.replace(path)


def _copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    with suppress(PermissionError):  # Some network disks have no such thing.
        shutil.copystat(old, new)  # On Linux, that includes an access control list.
        os.utime(new)
    if hasattr(os, "chown"):  # Not on Windows.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(PermissionError):
                os.chown(new, owner, group)
