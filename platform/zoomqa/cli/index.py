"""`zoomqa index`."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from zoomqa.cli.options import ADDRESS_HELP, LOCATION_HELP, Commands, at_least
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats import KINDS_OF_FILE

if TYPE_CHECKING:
    from zoomqa.index.holdings import Entry
    from zoomqa.index.update import Changes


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
    choose = parser.add_mutually_exclusive_group().add_argument
    choose("--sync", action="store_true", help="also remove what has left the folders named")
    choose("--prune", action="store_true", help="remove from the index all that isn't named now")
    choose(
        "--remove",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="remove these ids, or what came from these files or folders",
    )
    choose("--list", action="store_true", help="print each id, its kind and its file")
    add("--dry-run", action="store_true", help="say what would change, and change nothing")
    add("--replace", action="store_true", help="let a document take the id of one from elsewhere")
    add("--shards", type=at_least(1), metavar="N", help="for OpenSearch (default: as before, or 1)")
    add("--address", help=ADDRESS_HELP)
    parser.set_defaults(run=_index)


def _index(options: argparse.Namespace) -> None:
    from zoomqa.causal.recogniser import Recogniser
    from zoomqa.index.index import Index

    if (options.list or options.remove) and (options.sources or options.relations):
        raise ZoomQAError("--list and --remove take nothing to index; run them by themselves")
    index = Index(options.to, shards=options.shards)
    if options.list:
        _show_entries(index.entries())
    elif options.remove:
        _show_changes(index.remove(*options.remove, dry_run=options.dry_run), options.dry_run)
    else:
        changes = index.update(
            *options.sources,
            relations=options.relations,
            recogniser=Recogniser.load(options.recogniser),
            prune=options.prune,
            sync=options.sync,
            replace=options.replace,
            dry_run=options.dry_run,
            address=options.address,
        )
        _show_changes(changes, options.dry_run)


def _show_entries(entries: Sequence["Entry"]) -> None:
    from zoomqa.cli.display import without_controls

    for entry in entries:
        print(*map(without_controls, (entry.id, entry.kind, entry.origin)), sep="\t")


def _show_changes(changes: "Changes", is_dry_run: bool) -> None:
    from zoomqa.cli.display import without_controls

    written = f"Wrote {changes.passages:,} passages and {changes.relations:,} causal relations."
    print(
        f"{changes.added:,} added, {changes.replaced:,} replaced, {changes.unchanged:,} unchanged, "
        f"{changes.removed:,} removed.",
        "This was a dry run, so the index is as it was." if is_dry_run else written,
    )
    for id_ in changes.removed_ids:
        print("Would remove" if is_dry_run else "Removed", without_controls(id_))
