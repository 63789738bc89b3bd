"""`zoomqa ask`."""

import argparse
import json
import sys
from collections.abc import Sequence
from contextlib import nullcontext

from zoomqa.cli.options import (
    Commands,
    add_filter_options,
    add_model_options,
    at_least,
    filter_arguments,
    model_arguments,
)
from zoomqa.core.answer import Answer
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.imports import import_nltk_quickly
from zoomqa.documents.formats import KINDS_OF_FILE


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("ask", help="answer a question about documents")
    add = parser.add_argument
    add("question", nargs="?", metavar="QUESTION")
    add(
        "sources",
        nargs="*",
        metavar="FILE_OR_FOLDER",
        help=f"{KINDS_OF_FILE}; - is stdin, as is nothing without --index",
    )
    add_model_options(parser)
    add_filter_options(parser)
    add("--top", type=at_least(1), default=1, metavar="N", help="give up to N distinct answers")
    add(
        "--depth",
        type=at_least(1),
        default=1,
        metavar="N",
        help="follow a why-question back through up to N causes",
    )
    add(
        "-i",
        "--interactive",
        action="store_true",
        help="read questions and follow-ups from stdin, one a line; name only files then",
    )
    add("--json", action="store_true", help="print the answer as JSON")
    add("--no-cache", action="store_true", help="keep nothing of the documents on disk")
    parser.set_defaults(run=_ask)


def _ask(options: argparse.Namespace) -> None:
    import_nltk_quickly()
    from zoomqa.cli.conversation import converse
    from zoomqa.cli.display import show_answer, showing_evidence
    from zoomqa.core import disk_cache
    from zoomqa.documents.query import Query, check_question
    from zoomqa.documents.reading.sources import read_documents
    from zoomqa.pipeline.api import ZoomQA

    if not options.interactive:
        if options.question is None:
            raise ZoomQAError("give a question, or --interactive")
        check_question(options.question)
    sources, filters = _sources(options), filter_arguments(options)
    disk_cache.forget_unencrypted()
    is_cached = sources and "-" not in sources and not options.no_cache
    with disk_cache.opened() if is_cached else nullcontext():
        documents = read_documents(*sources)
    # This refuses documents or options that are past a limit, before the models take time to load.
    question = "Any" if options.interactive else options.question
    Query.about(question, documents, top=options.top, depth=options.depth)
    with (
        disk_cache.opened(*(document.text for document in documents))
        if is_cached
        else nullcontext()
    ):
        qa = ZoomQA(**model_arguments(options))
        arguments = {"top": options.top, "depth": options.depth, **filters}

        def answer(question: str, earlier: Sequence[Answer] = ()) -> Answer:
            with showing_evidence() as show:
                found = qa.ask(question, *documents, on_evidence=show, earlier=earlier, **arguments)
            if options.json:
                print(json.dumps(found.to_dict(), ensure_ascii=False), flush=True)
            else:
                show_answer(found)
            return found

        if options.interactive:
            converse(answer)
        else:
            answer(question)


def _sources(options: argparse.Namespace) -> list[str]:
    if options.interactive:
        sources = [*filter(None, [options.question]), *options.sources]
        if "-" in sources or not (sources or options.index):
            raise ZoomQAError("with --interactive, name a file, a folder or an --index")
        return sources
    if options.sources or options.index:
        return options.sources
    if sys.stdin.isatty():
        raise ZoomQAError("name a file, a folder or an --index, or pipe text in")
    return ["-"]
