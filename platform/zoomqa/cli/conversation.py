"""`zoomqa ask --interactive`: one question after another, with the models kept loaded."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from zoomqa.cli.display import printable
from zoomqa.core.answer import Answer
from zoomqa.core.errors import ZoomQAError

_ENDINGS = ("exit", "quit")


def converse(answer: Callable[[str, Sequence[Answer]], Answer]) -> None:
    """At a terminal, a question that fails or is interrupted doesn't end it."""
    earlier: list[Answer] = []
    for question in _questions():
        try:
            earlier.append(answer(question, earlier))
        except (ZoomQAError, KeyboardInterrupt) as error:
            if not sys.stdin.isatty():
                raise
            print(f"zoomqa: {printable(str(error)) or 'interrupted'}", file=sys.stderr)


def _questions() -> Iterator[str]:
    prompt = ""
    if sys.stdin.isatty():
        with suppress(ImportError):  # It gives `input` a history. Windows has its own.
            import readline  # noqa: F401
        print("Ask a question, and then follow it up. Type exit to end.", file=sys.stderr)
        prompt = "\n? " * sys.stdout.isatty()
    with suppress(EOFError):
        while (line := input(prompt).strip("\ufeff \t\r")).lower() not in _ENDINGS:
            if line:
                yield line
