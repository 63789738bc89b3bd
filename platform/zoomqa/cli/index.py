"""`zoomqa index`."""

import argparse
import logging
from collections.abc import Sequence
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

from zoomqa.cli.options import ADDRESS_HELP, LOCATION_HELP, Commands, add_exclude_option, at_least
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats import KINDS_OF_FILE

if TYPE_CHECKING:
    from zoomqa.index.catalog import Entry
    from zoomqa.index.changes import Changes
    from zoomqa.index.index import Index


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
    add_exclude_option(parser)
    choose = parser.add_mutually_exclusive_group().add_argument
    choose("--sync", action="store_true", help="also remove what has left the folders named")
    choose("--watch", action="store_true", help="sync, and go on syncing until it is stopped")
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
    from zoomqa.index.index import Index

    named = options.sources or options.relations or options.exclude
    if (options.list or options.remove) and named:
        raise ZoomQAError("--list and --remove take nothing to index; run them by themselves")
    index = Index(options.to, shards=options.shards)
    if options.list:
        _show_entries(index.entries())
    elif options.remove:
        _show_changes(index.remove(*options.remove, dry_run=options.dry_run), options.dry_run)
    elif options.watch:
        _watch(index, options)
    else:
        _update(index, options)


def _update(index: "Index", options: argparse.Namespace) -> None:
    from zoomqa.causal.recogniser import Recogniser
    from zoomqa.index.changes import IncompleteSyncError

    try:
        changes = index.update(
            *options.sources,
            relations=options.relations,
            recogniser=Recogniser.load(options.recogniser),
            prune=options.prune,
            sync=options.sync,
            replace=options.replace,
            exclude=options.exclude,
            dry_run=options.dry_run,
            address=options.address,
        )
    except IncompleteSyncError as error:
        _show_changes(error.changes, options.dry_run)
        raise
    _show_changes(changes, options.dry_run)


def _watch(index: "Index", options: argparse.Namespace) -> None:
    from zoomqa.causal.recogniser import Recogniser
    from zoomqa.index.watching import Watcher

    for name in ("relations", "dry_run", "replace", "address"):
        if getattr(options, name):
            raise ZoomQAError(f"--{name.replace('_', '-')} can't go with --watch")
    if not options.sources:
        raise ZoomQAError("name the folders to watch")
    places = [*map(Path, options.sources)]
    watcher = Watcher(index, places, options.exclude, Recogniser.load(options.recogniser))
    watcher.refresh()
    logging.getLogger(__name__).info("up to date, and watching")
    watcher.follow(Event())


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
