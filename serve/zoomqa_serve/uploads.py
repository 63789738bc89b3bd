"""Extracted documents, kept for a while so that a client need send each only once.

Each is a JSON file, put in place by renaming. So the folder may be on a network disk, and nothing
in it is ever run. A file's date is that of its last use.
"""

import asyncio
import hashlib
import json
import os
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi import HTTPException

from zoomqa.core.files import make_private, replacing
from zoomqa_serve.extraction import Extracted
from zoomqa_serve.settings import ServiceSettings

_SUFFIX = ".upload-v1.json"


class Uploads:
    """Each is its `owner`'s alone: a handle is a hash, which anyone with the file can work out."""

    def __init__(self, settings: ServiceSettings) -> None:
        self._scratch = None if settings.uploads else TemporaryDirectory(prefix="zoomqa-uploads-")
        self._folder = Path(self._scratch.name if self._scratch else str(settings.uploads))
        self._seconds, self._most_bytes = settings.uploads_kept_s, settings.uploads_mb << 20
        make_private(self._folder)

    async def keep(self, owner: str, extracted: Extracted) -> None:
        def write() -> None:
            content = json.dumps([extracted.text, extracted.layout]).encode()
            self._evict(self._most_bytes - len(content))
            with replacing(self._path(owner, extracted.handle), private=True) as scratch:
                scratch.write_bytes(content)

        await asyncio.to_thread(write)

    async def text_and_layout(self, owner: str, handle: str) -> tuple[str, str]:
        def read(path: Path) -> tuple[str, str] | None:
            with suppress(FileNotFoundError, ValueError):  # Another replica may have evicted it.
                if time.time() - path.stat().st_mtime <= self._seconds:
                    os.utime(path)
                    text, layout = json.loads(path.read_bytes())
                    return text, layout
                path.unlink()
            return None

        if kept := await asyncio.to_thread(read, self._path(owner, handle)):
            return kept
        raise HTTPException(404, "that handle is unknown or has expired; send the file again")

    def _path(self, owner: str, handle: str) -> Path:
        name = hashlib.sha256(json.dumps([owner, handle]).encode()).hexdigest()
        return self._folder / f"{name}{_SUFFIX}"

    def _evict(self, room: int) -> None:
        """Those that have expired go, and the least recently used until the rest fit."""
        kept = []
        for path in self._folder.glob(f"*{_SUFFIX}"):
            with suppress(FileNotFoundError):
                status = path.stat()
                kept.append((status.st_mtime, status.st_size, path))
        for used, size, path in sorted(kept, reverse=True):
            room -= size
            is_being_written = path.name.startswith(".")
            if time.time() - used > self._seconds or (room < 0 and not is_being_written):
                path.unlink(missing_ok=True)
