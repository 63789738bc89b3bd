"""`zoomqa mcp`."""

import argparse
import json
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from zoomqa.cli.options import (
    MODEL_OPTIONS,
    Commands,
    add_exclude_option,
    add_model_options,
    model_arguments,
)
from zoomqa.core.errors import ZoomQAError

_FOLDERS = ("ZOOMQA_CACHE", "ZOOMQA_MODELS", "HF_HOME")


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("mcp", help="answer an agent, over the Model Context Protocol")
    parser.add_argument(
        "sources", nargs="*", metavar="FILE_OR_FOLDER", help="all that it may see; or give --index"
    )
    add_exclude_option(parser)
    add_model_options(parser)
    parser.add_argument(
        "--configuration", action="store_true", help="print what a client needs to start this"
    )
    parser.set_defaults(run=_mcp)


def _mcp(options: argparse.Namespace) -> None:
    if bool(options.sources) == bool(options.index):
        raise ZoomQAError("name either folders or an --index")
    if not find_spec("mcp"):
        raise ZoomQAError("zoomqa mcp needs the extra: pip install 'zoomqa[mcp]'")
    if options.configuration:
        print(json.dumps({"mcpServers": {"zoomqa": _configuration(options)}}, indent=2))
        return
    from zoomqa.index.index import Index
    from zoomqa.index.watching import Watcher
    from zoomqa.integrations.mcp import Tools, create_server

    with TemporaryDirectory(prefix="zoomqa-mcp-") as scratch:
        index, folders = Index(options.index or Path(scratch, "index")), None
        if options.index:
            index.check()
        else:
            places = [Path(source).resolve() for source in options.sources]
            folders = Watcher(index, places, options.exclude)
        create_server(Tools(index, folders, model_arguments(options))).run()


def _configuration(options: argparse.Namespace) -> dict[str, Any]:
    """A client starts it in another folder, outside the virtual environment, and with few of our
    variables. Those that hold a secret are left for the user to add."""
    from zoomqa.settings import absolute_if_path

    arguments = [str(Path(source).resolve(strict=True)) for source in options.sources]
    for pattern in options.exclude:  # It may be a pattern, a path, or both.
        arguments += [
            f"--exclude={each}" for each in dict.fromkeys([pattern, absolute_if_path(pattern)])
        ]
    for name in MODEL_OPTIONS:
        if (value := getattr(options, name)) is not None:
            arguments.append(f"--{name.replace('_', '-')}={absolute_if_path(str(value))}")
    folders = {name: absolute_if_path(os.environ[name]) for name in _FOLDERS if name in os.environ}
    return {"command": sys.executable, "args": ["-m", "zoomqa", "mcp", *arguments], "env": folders}
