"""The program that reads one upload from standard input.

It prints a refusal, as a JSON string; or a line of the handle, the text and the layout, and then
the response.
"""

import json
import sys
from collections.abc import Sequence

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.imports import import_nltk_quickly
from zoomqa.core.limits import end_with_parent


def main(suffix: str, max_characters: str) -> None:
    end_with_parent()
    import_nltk_quickly()
    from zoomqa_serve.parsing import parsed

    name = f"upload.{suffix}"
    lines: Sequence[object]
    try:
        lines = parsed(sys.stdin.buffer.read(), name, int(max_characters))
    except ZoomQAError as error:
        lines = [str(error).replace(name, "the file")]
    sys.stdout.buffer.writelines(json.dumps(line).encode() + b"\n" for line in lines)


if __name__ == "__main__":
    main(*sys.argv[1:])
