"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

if TYPE_CHECKING:
    from zoomqa.pipeline import ZoomQA

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"

DATASET_HELP = (
    "a folder with questions.jsonl and documents.jsonl; a CSV or JSON Lines table of question, "
    "context and answer; SQuAD JSON; or FOLDER:SPLIT of NarrativeQA or FairytaleQA"
)
LOCATION_HELP = "a folder, or http(s)://host:port/name on OpenSearch"
ADDRESS_HELP = "a Ray cluster to join (default: RAY_ADDRESS, or a private local one)"


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a later option shares its prefix.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


def at_least(least: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < least:
            raise argparse.ArgumentTypeError(f"must be {least} or more")
        return int(text)

    return number


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", metavar="M", help="a folder made by train (default: the shipped model)")
    add(
        "--selector",
        choices=["policy", "bm25", "all"],
        help="what picks the sentences (default: policy)",
    )
    add("--reader", metavar="R", help="a seq2seq model's hub name or folder (default: the model's)")
    add(
        "--sentences",
        type=at_least(1),
        metavar="K",
        help="how many the reader gets (default: the model's)",
    )
    add("--index", metavar="LOCATION", help=LOCATION_HELP)
    add("--theta", type=float, metavar="θ", help="use causal relations that score above this")


def add_settings_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--address", help=ADDRESS_HELP)
    add("--settings", type=Path, metavar="FILE", help="settings in YAML or JSON")
    add(
        "--set",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="override settings",
    )


def load_pipeline(options: argparse.Namespace) -> "ZoomQA":
    from zoomqa.pipeline import ZoomQA

    return ZoomQA(
        options.model,
        selector=options.selector or "policy",
        reader=options.reader,
        sentences=options.sentences,
        index=options.index,
        theta=options.theta,
    )
