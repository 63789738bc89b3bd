"""The command line. A command imports what it needs when it runs, which keeps `--help` quick."""

import argparse
import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version

from zoomqa.cli import ask, fetch, index, key, mcp, questions, review, score, serve, train, tune
from zoomqa.cli.options import Parser
from zoomqa.core.errors import ZoomQAError


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Whatever the locale, as documents are UTF-8.
    options = _parse(arguments)
    _log_to_stderr()
    # As an exception, so that clean-up runs: Ray stops and half-written files go.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        options.run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _fail("interrupted", 130)
    except (ImportError, RuntimeError) as error:  # What Ctrl-C can become in a library's import.
        if not isinstance(error.__cause__, KeyboardInterrupt):
            raise
        return _fail("interrupted", 130)
    except BrokenPipeError:  # The reader of our output, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ZoomQAError as error:
        return _fail(str(error))
    return 0


def _parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    parser = Parser(
        prog="zoomqa",
        description="Short answers, with their evidence, to questions about long documents.",
    )
    parser.add_argument("--version", action="version", version=version("zoomqa"))
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for module in (ask, review, questions, score, index, train, tune, serve, key, mcp, fetch):
        module.add_commands(commands)
    # argparse stops collecting files at the first option, as in `ask QUESTION --json FILE`.
    options, rest = parser.parse_known_args(arguments)
    if rest and ("sources" not in options or any(word[:1] == "-" and word != "-" for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if rest:
        options.sources += rest
    return options


class _AsText(logging.Formatter):
    """A file's name may hold control characters."""

    def format(self, record: logging.LogRecord) -> str:
        from zoomqa.cli.display import without_controls

        return without_controls(super().format(record))


def _log_to_stderr() -> None:
    logger = logging.getLogger("zoomqa")
    logger.handlers = [handler := logging.StreamHandler()]
    handler.setFormatter(_AsText())
    logger.setLevel(logging.INFO)
    logger.propagate = False
    # What a library says means nothing to a user, and we report its faults in one line.
    logging.lastResort = logging.NullHandler()
    if not sys.warnoptions:
        warnings.simplefilter("ignore")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")


def _fail(message: str, status: int = 1) -> int:
    from zoomqa.cli.display import printable

    print(f"zoomqa: {printable(message)}", file=sys.stderr)
    return status
