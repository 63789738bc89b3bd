"""`zoomqa index`."""

import argparse

from zoomqa.cli.options import ADDRESS_HELP, LOCATION_HELP, Commands, at_least
from zoomqa.documents.formats import KINDS_OF_FILE


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("index", help="index a collection's passages and causal relations")
    add = parser.add_argument
    add("sources", nargs="*", metavar="FILE_OR_FOLDER", help=KINDS_OF_FILE)
    add("--to", required=True, metavar="LOCATION", help=LOCATION_HELP)
    add(
        "--relations",
        nargs="+",
        action="extend",
        default=[],
        metavar="PAIRS",
        help="CSV or JSON Lines files with a cause and an effect in each row",
    )
    add(
        "--recogniser",
        metavar="DIR",
        help="a folder made by train causal (default: the shipped one)",
    )
    add("--prune", action="store_true", help="remove from the index all that isn't named now")
    add("--replace", action="store_true", help="let a document take the id of one from elsewhere")
    add("--shards", type=at_least(1), metavar="N", help="for OpenSearch (default: as before, or 1)")
    add("--address", help=ADDRESS_HELP)
    parser.set_defaults(run=_index)


def _index(options: argparse.Namespace) -> None:
    from zoomqa.causal.recogniser import Recogniser
    from zoomqa.index.index import Index

    changes = Index(options.to, shards=options.shards).update(
        *options.sources,
        relations=options.relations,
        recogniser=Recogniser.load(options.recogniser),
        prune=options.prune,
        replace=options.replace,
        address=options.address,
    )
    print(
        f"{changes.added:,} added, {changes.replaced:,} replaced, {changes.unchanged:,} unchanged, "
        f"{changes.removed:,} removed. Wrote {changes.passages:,} passages and "
        f"{changes.relations:,} causal relations."
    )
