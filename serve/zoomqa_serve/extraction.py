"""Reading an upload in a process of its own, which can be stopped whatever it is doing."""

import asyncio
import json
from typing import NamedTuple

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.limits import Child, Limits
from zoomqa_serve.settings import ServiceSettings


class Upload(NamedTuple):
    content: bytes
    suffix: str


class Extracted(NamedTuple):
    handle: str
    text: str
    layout: str
    response: bytes  # JSON already, as making it would hold up the ingress.


async def extract(upload: Upload, settings: ServiceSettings) -> Extracted:
    arguments = [upload.suffix, str(settings.max_characters)]
    child = Child("zoomqa_serve.extractor", arguments, Limits(settings.extraction_memory_mb << 20))
    lines = await output_of(child, upload.content, settings)
    match json.loads(lines[0]):
        case [handle, text, layout]:
            return Extracted(handle, text, layout, lines[1])
        case refusal:
            raise ZoomQAError(refusal)


async def output_of(child: Child, content: bytes, settings: ServiceSettings) -> list[bytes]:
    seconds, memory = settings.extraction_timeout_s, settings.extraction_memory_mb
    with child:
        try:
            async with asyncio.timeout(seconds):
                # On a thread, as some event loops on Windows can't have subprocesses.
                lines = await asyncio.to_thread(lambda: list(child.lines(content)))
        except TimeoutError:
            message = f"the file takes over the limit of {seconds:g} seconds to read"
            raise ZoomQAError(message) from None
    if not child.succeeded:
        raise ZoomQAError(f"the file is damaged, or takes over the limit of {memory:,} MiB to read")
    return lines
