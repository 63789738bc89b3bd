"""`zoomqa fetch`."""

import argparse
from pathlib import Path

from zoomqa.cli.options import Commands


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("fetch", help="gather the models for a machine with no internet")
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument(
        "--reader",
        nargs="+",
        action="extend",
        metavar="R",
        help="these readers, or trained models (default: chat and fast)",
    )
    parser.set_defaults(run=_fetch)


def _fetch(options: argparse.Namespace) -> None:
    from zoomqa.pipeline.offline import gather_models
    from zoomqa.pretrained.hub import MODELS_VARIABLE
    from zoomqa.settings import CHAT, FAST

    gather_models(options.folder, options.reader or [CHAT, FAST])
    print(f"Copy {options.folder} to the other machine, and name it in {MODELS_VARIABLE} there.")
