"""The program that reads one upload from standard input.

It prints a refusal, as a JSON string; or a line of the handle, the text and the layout, and then
the response. If it runs out of memory, it fails.
"""

import json
import math
import os
import resource
import signal
import sys

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.imports import import_nltk_quickly


def main(suffix: str, seconds: str, memory_mb: str, max_characters: str) -> None:
    os.setpgrp()  # Not a session, to which Linux may give as much CPU as to the whole service.
    signal.alarm(math.ceil(float(seconds)) + 1)  # In case the replica dies, and can't stop us.
    import_nltk_quickly()
    from zoomqa_serve.parsing import parsed

    resource.setrlimit(resource.RLIMIT_DATA, (int(memory_mb) << 20,) * 2)
    name = f"upload.{suffix}"
    try:
        lines = parsed(sys.stdin.buffer.read(), name, int(max_characters))
    except ZoomQAError as error:
        # A parser that is refused memory may only say that it failed.
        was_hungry = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10 > int(memory_mb) // 2
        if isinstance(error.__cause__, MemoryError) or (error.__cause__ and was_hungry):
            raise
        print(json.dumps(str(error).replace(name, "the file")))
    else:
        print(*map(json.dumps, lines), sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
