"""`zoomqa review`."""

import argparse
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from zoomqa.cli.options import (
    Commands,
    add_exclude_option,
    add_filter_options,
    add_model_options,
    add_worker_options,
    filter_arguments,
    model_arguments,
)

logger = logging.getLogger(__name__)

_BAR = "{percentage:3.0f}%|{bar}| {n_fmt} of {total_fmt} answers, {remaining} left"
_LOG_INTERVAL_S = 30


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("review", help="put the same questions to each of many documents")
    add = parser.add_argument
    add("questions", type=Path, metavar="QUESTIONS", help="a plain list, a CSV file or a workbook")
    add("sources", nargs="*", metavar="FILE_OR_FOLDER", help="the documents; or else --index")
    add(
        "--out",
        type=Path,
        required=True,
        metavar="FILE.xlsx",
        help="the sheet to write, as .xlsx or .csv; a review that was stopped goes on by itself",
    )
    add_exclude_option(parser)
    add_model_options(parser)
    add_filter_options(parser)
    add_worker_options(parser)
    parser.set_defaults(run=_review)


def _review(options: argparse.Namespace) -> None:
    from zoomqa.reviews.api import review

    with _showing_progress() as show:
        rows = review(
            options.questions,
            *options.sources,
            out=options.out,
            exclude=options.exclude,
            workers=options.workers,
            address=options.address,
            on_progress=show,
            **model_arguments(options),
            **filter_arguments(options),
        ).rows
    cells = [cell for row in rows for cell in row.cells if cell]
    doubtful, unread = sum(bool(c.doubt) for c in cells), sum(bool(row.error) for row in rows)
    logger.info(
        "wrote %s; cells to check: %d of %d; documents not read: %d of %d",
        *(options.out, doubtful, len(cells), unread, len(rows)),
    )


@contextmanager
def _showing_progress() -> Iterator[Callable[[int, int], None]]:
    """The clock starts at the first answer, so that loading the models doesn't count."""
    from tqdm import tqdm
    from tqdm.contrib.logging import logging_redirect_tqdm

    bar = None
    with ExitStack() as shown:

        def show(asked: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                interval = 0.1 if sys.stderr.isatty() else _LOG_INTERVAL_S
                # Without smoothing: Ray's answers come a document at a time.
                bar = tqdm(
                    total=total,
                    initial=asked,
                    bar_format=_BAR,
                    mininterval=interval,
                    smoothing=0,
                    miniters=1,
                )
                shown.enter_context(bar)
                shown.enter_context(logging_redirect_tqdm([logging.getLogger("zoomqa")]))
            bar.total = total
            bar.update(asked - bar.n)

        yield show
