"""Reading an upload in a process of its own, which can be stopped whatever it is doing."""

import asyncio
import json
import os
import signal
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress
from typing import NamedTuple

from zoomqa.core.errors import ZoomQAError
from zoomqa_serve.settings import ServiceSettings


class Upload(NamedTuple):
    content: bytes
    suffix: str


class Extracted(NamedTuple):
    handle: str
    text: str
    layout: str
    response: bytes  # JSON already, as making it would hold up the ingress.


async def extract(upload: Upload, settings: ServiceSettings) -> Extracted | ZoomQAError:
    seconds, memory = settings.extraction_timeout_s, settings.extraction_memory_mb
    arguments = map(str, (upload.suffix, seconds, memory, settings.max_characters))
    command = [sys.executable, "-P", "-m", "zoomqa_serve.extractor", *arguments]
    process = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    try:
        async with asyncio.timeout(seconds):
            output, _ = await process.communicate(upload.content)
    except TimeoutError:
        return ZoomQAError(f"the file takes over the limit of {seconds:g} seconds to read")
    finally:
        with suppress(ProcessLookupError):
            process.kill()  # It may not have made its group yet.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # A PDF has a further process.
    if process.returncode:
        return ZoomQAError(
            f"the file is damaged, or takes over the limit of {memory:,} MiB to read"
        )
    outcome, _, response = output.partition(b"\n")
    match json.loads(outcome):
        case [handle, text, layout]:
            return Extracted(handle, text, layout, response)
        case refusal:
            return ZoomQAError(refusal)
