"""Options that several commands share."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn, TypeAlias

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.registry import OWN_SELECTOR, SELECTORS

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"

DATASET_HELP = (
    "a folder with questions.jsonl and documents.jsonl; a CSV, Excel or JSON table of question, "
    "context and answer; SQuAD JSON; or FOLDER:SPLIT of NarrativeQA or FairytaleQA"
)
MODEL_OPTIONS = ("model", "selector", "reader", "sentences", "index", "theta", "min_confidence")
UNANSWERABLE_HELP = (
    "the questions that have no answer, and those of an unanswerable.jsonl beside questions.jsonl"
)
LOCATION_HELP = "a folder, or http(s)://host:port/name on OpenSearch"
ADDRESS_HELP = "a Ray cluster to join (default: RAY_ADDRESS, or a private local one)"


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a later option shares its prefix.
        super().__init__(allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see {self.prog} --help)\n")


class _HelpWithSettings(argparse.Action):
    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        *rest: Any,
        **more: Any,
    ) -> None:
        from zoomqa.settings import settings_class

        print(parser.format_help(), end="")
        if namespace.recipe:
            print(f"\nsettings of {namespace.recipe}, with their defaults:")
            for name, field in settings_class(namespace.recipe).model_fields.items():
                print(f"  {name}={'' if field.default is None else field.default}")
                print(f"      {' '.join(str(field.description).split())}")
        else:
            print(f"\n`{parser.prog} RECIPE --help` lists that recipe's settings.")
        parser.exit()


def at_least(least: float, kind: type = int) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not least <= kind(text) < math.inf:
            raise argparse.ArgumentTypeError(f"must be {least} or more")
        return kind(text)

    return number


def add_model_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--model", metavar="M", help="a folder made by train or tune (default: the shipped model)")
    add(
        "--selector",
        choices=list(SELECTORS),
        help=f"what picks the sentences (default: {OWN_SELECTOR})",
    )
    add(
        "--reader",
        metavar="R",
        help="chat; fast, which is quicker and less often right; large; a chat or seq2seq model's "
        "hub name or folder; or an OpenAI-compatible endpoint as http(s)://host/v1#model "
        "(default: the model's, which for the shipped one is chat)",
    )
    add(
        "--sentences",
        type=at_least(1),
        metavar="K",
        help="give the reader exactly this many (default: the model decides)",
    )
    add("--index", metavar="LOCATION", help=LOCATION_HELP)
    add("--theta", type=float, metavar="θ", help="use causal relations with a cosine above this")
    add(
        "--min-confidence",
        type=at_least(0, float),
        metavar="P",
        help="give no answer below this (default: the calibration's threshold)",
    )


def add_worker_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers",
        type=at_least(1),
        metavar="N",
        help="answer on N workers of Ray (default: in this process, or with --address on as "
        "many as fit)",
    )
    parser.add_argument("--address", help=ADDRESS_HELP)


def add_exclude_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="PATTERN",
        help="leave out files and folders such as HR, '*.csv' or 'drafts/old*'; may be repeated",
    )


def add_filter_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--within",
        action="append",
        default=[],
        metavar="PATH",
        help="use only what the index has from this folder or file; may be repeated",
    )
    add(
        "--meta",
        action="append",
        type=_condition,
        default=[],
        metavar="NAME=VALUE",
        help="use only the index's documents with this meta; may be repeated",
    )


def _condition(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not (name and equals):
        raise argparse.ArgumentTypeError("expected NAME=VALUE")
    return name, value


def add_training_options(
    parser: argparse.ArgumentParser, recipes: list[str], *, needs_data: bool = True
) -> None:
    add = parser.add_argument
    add(
        "-h", "--help", action=_HelpWithSettings, nargs=0, help="show this, and a recipe's settings"
    )
    add("recipe", choices=recipes, metavar="RECIPE", help=", ".join(recipes))
    add("--train", required=needs_data, metavar="DATASET", help=DATASET_HELP)
    add(
        "--val",
        required=needs_data,
        default="",
        metavar="DATASET",
        help="the questions that choose the best model; only `all` can split off its own",
    )
    add("--out", required=True, type=Path, metavar="DIR", help="a new folder for the model")
    add("--resume", action="store_true", help="go on with the run in --out")
    add(
        "--index",
        metavar="LOCATION",
        help=f"for causal relations, and questions that name no document: {LOCATION_HELP}",
    )
    add("--unanswerable", action="store_true", help=f"learn to refuse, from {UNANSWERABLE_HELP}")
    add_settings_options(parser)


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


def model_arguments(options: argparse.Namespace) -> dict[str, Any]:
    """Those of `ZoomQA`."""
    given = {name: getattr(options, name) for name in MODEL_OPTIONS}
    return given | {"selector": options.selector or OWN_SELECTOR}


def filter_arguments(options: argparse.Namespace) -> dict[str, Any]:
    """Those of `ZoomQA.ask`. A name that is given twice may have either value."""
    if (options.within or options.meta) and not options.index:
        raise ZoomQAError("--within and --meta need an --index")
    meta: dict[str, list[str]] = {}
    for name, value in options.meta:
        meta.setdefault(name, []).append(value)
    return {"within": options.within, "meta": meta}
