"""`zoomqa questions`."""

import argparse
from pathlib import Path

from zoomqa.cli.options import Commands, add_exclude_option, add_worker_options, at_least


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("questions", help="write a data set of questions from documents")
    add = parser.add_argument
    add("sources", nargs="+", metavar="FILE_OR_FOLDER", help="the documents")
    add(
        "--out",
        type=Path,
        required=True,
        metavar="DATASET",
        help="a new folder; a run that was stopped goes on by itself",
    )
    add("--count", type=at_least(1), default=100, metavar="N", help="how many (default: 100)")
    add(
        "--reader",
        default="chat",
        metavar="R",
        help="what writes them: chat (the default), a chat model's hub name or folder, or an "
        "OpenAI-compatible endpoint as http(s)://host/v1#model",
    )
    add_exclude_option(parser)
    add_worker_options(parser)
    parser.set_defaults(run=_questions)


def _questions(options: argparse.Namespace) -> None:
    from zoomqa.questions.api import check_unused, check_writer, documents_in, write_questions

    check_writer(options.reader)  # Both before the documents are read, which may take long.
    check_unused(options.out)
    write_questions(
        documents_in(options.sources, options.out, options.exclude),
        options.out,
        count=options.count,
        reader=options.reader,
        workers=options.workers,
        address=options.address,
    )
