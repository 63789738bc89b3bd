"""`zoomqa serve`."""

import argparse
from pathlib import Path

from zoomqa.cli.options import (
    MODEL_OPTIONS,
    Commands,
    add_exclude_option,
    add_model_options,
    add_settings_options,
)
from zoomqa.core.errors import ZoomQAError


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("serve", help="answer over HTTP, with a web page")
    add = parser.add_argument
    add("sources", nargs="*", metavar="FILE_OR_FOLDER", help="index these, and watch them")
    add_exclude_option(parser)
    add_model_options(parser)
    add("--access", metavar="FILE", help="who may read and change which folders")
    add("--feedback", metavar="DIR", help="record questions there, and take feedback on answers")
    add("--model-file", metavar="FILE", help="it names the model; edit it to change that")
    add("--host", default="127.0.0.1", metavar="H", help="where to listen (default: loopback)")
    add("--port", type=int, default=8000, metavar="P", help="default: 8000")
    add(
        "--allow-anonymous",
        action="store_true",
        help="listen beyond loopback without ZOOMQA_API_KEY",
    )
    add_settings_options(parser)
    parser.set_defaults(run=_serve)


def _serve(options: argparse.Namespace) -> None:
    from zoomqa.settings import read_overrides
    from zoomqa_serve.server import Folders, run
    from zoomqa_serve.settings import ServiceSettings

    settings = ServiceSettings.of(read_overrides(options.settings, options.set)).with_changes(
        **{name: getattr(options, name) for name in MODEL_OPTIONS},
        access=options.access,
        feedback=options.feedback,
        model_file=options.model_file,
        allow_anonymous=options.allow_anonymous or None,
    )
    if options.exclude and not options.sources:
        raise ZoomQAError("--exclude needs the folders to serve")
    folders = Folders([*map(Path, options.sources)], options.exclude)
    run(settings, folders, host=options.host, port=options.port, address=options.address)
