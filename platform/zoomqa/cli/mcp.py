"""`zoomqa mcp`."""

import argparse
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from zoomqa.cli.options import Commands, add_model_options, model_arguments
from zoomqa.core.errors import ZoomQAError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("mcp", help="answer an agent, over the Model Context Protocol")
    parser.add_argument(
        "sources", nargs="*", metavar="FILE_OR_FOLDER", help="all that it may see; or give --index"
    )
    add_model_options(parser)
    parser.set_defaults(run=_mcp)


def _mcp(options: argparse.Namespace) -> None:
    if bool(options.sources) == bool(options.index):
        raise ZoomQAError("name either folders or an --index")
    if not find_spec("mcp"):
        raise ZoomQAError("zoomqa mcp needs the extra: pip install 'zoomqa[mcp]'")
    from zoomqa.index.index import Index
    from zoomqa.integrations.mcp import Tools, create_server
    from zoomqa.integrations.watched import WatchedFolders

    with TemporaryDirectory(prefix="zoomqa-mcp-") as scratch:
        index, folders = Index(options.index or Path(scratch, "index")), None
        if options.index:
            index.check()
        else:
            folders = WatchedFolders([*map(Path, options.sources)], index)
        create_server(Tools(index, folders, model_arguments(options))).run()
