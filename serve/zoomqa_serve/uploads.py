"""Extracted documents, kept for a while so that a client need send each only once."""

import asyncio
from tempfile import TemporaryDirectory

from diskcache import Cache
from fastapi import HTTPException

from zoomqa_serve.extraction import Extracted
from zoomqa_serve.settings import ServiceSettings


class Uploads:
    def __init__(self, settings: ServiceSettings) -> None:
        self._scratch = TemporaryDirectory(prefix="zoomqa-uploads-")
        self._seconds = settings.uploads_kept_s
        self._cache = Cache(
            settings.uploads or self._scratch.name,
            size_limit=settings.uploads_mb << 20,
            eviction_policy="least-recently-used",
            cull_limit=0,  # Culling as it writes, it can drop what was just written.
        )

    async def keep(self, extracted: Extracted) -> None:
        def write() -> None:
            self._cache.cull()
            self._cache.set(extracted.handle, (extracted.text, extracted.layout), self._seconds)

        await asyncio.to_thread(write)

    async def text_and_layout(self, handle: str) -> tuple[str, str]:
        def read() -> tuple[str, str] | None:
            return self._cache.get(handle) if self._cache.touch(handle, self._seconds) else None

        if kept := await asyncio.to_thread(read):
            return kept
        raise HTTPException(404, "that handle is unknown or has expired; send the file again")
