"""`zoomqa predict` and `zoomqa eval`."""

import argparse
import json
import mimetypes
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from zoomqa.cli.options import (
    DATASET_HELP,
    MODEL_OPTIONS,
    UNANSWERABLE_HELP,
    Commands,
    add_filter_options,
    add_model_options,
    add_worker_options,
    at_least,
    filter_arguments,
    model_arguments,
)
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.formats import format_of

if TYPE_CHECKING:
    from zoomqa.core.answer import Answer
    from zoomqa.data.examples import Example


def add_commands(commands: Commands) -> None:
    predict = commands.add_parser("predict", help="answer every question of a data set")
    evaluate = commands.add_parser("eval", help="score answers against a data set's references")
    for parser in (predict, evaluate):
        parser.add_argument("dataset", metavar="DATASET", help=DATASET_HELP)
        add_model_options(parser)
        add_filter_options(parser)
        add_worker_options(parser)
        parser.add_argument(
            "--retrieve",
            action="store_true",
            help="ignore each question's document, and search --index",
        )
        parser.add_argument("--unanswerable", action="store_true", help=f"ask {UNANSWERABLE_HELP}")
        parser.add_argument("--limit", type=at_least(1), metavar="N", help="the first N questions")
        parser.add_argument(
            "--out",
            type=Path,
            required=parser is predict,
            metavar="FILE.jsonl",
            help="where to write the answers",
        )
    add = evaluate.add_argument
    add("--predictions", type=Path, metavar="FILE.jsonl", help="score this file and run no model")
    add("--against", type=Path, metavar="FILE.jsonl", help="add a paired comparison with this file")
    add("--json", action="store_true", help="print the report as JSON")
    predict.set_defaults(run=_predict, against=None)
    evaluate.set_defaults(run=_evaluate)


def _predict(options: argparse.Namespace) -> None:
    from zoomqa.data.predictions import write_predictions

    examples = _examples(options, need_answers=False, need_documents=not options.index)
    write_predictions(options.out, examples, _answers(options, examples))


def _evaluate(options: argparse.Namespace) -> None:
    from zoomqa.cli.display import show_report
    from zoomqa.data.predictions import read_predictions, write_predictions
    from zoomqa.data.written import caveat_of, is_model_written
    from zoomqa.metrics.report import evaluate

    need_documents = not (options.index or options.predictions)
    examples = _examples(options, need_answers=True, need_documents=need_documents)
    baseline = read_predictions(options.against, examples) if options.against else None
    if options.predictions:
        for name in (*MODEL_OPTIONS, "retrieve", "out", "within", "meta", "workers", "address"):
            if getattr(options, name):
                flag = name.replace("_", "-")
                raise ZoomQAError(f"--predictions runs no model, so --{flag} can't go with it")
        answers = read_predictions(options.predictions, examples)
    elif options.out:
        write_predictions(options.out, examples, _answers(options, examples))
        answers = read_predictions(options.out, examples)
    else:
        answers = list(_answers(options, examples))
    report = evaluate(examples, answers, baseline)
    if is_model_written(options.dataset):
        report["model_written"] = caveat_of(options.dataset)
    if options.json:
        print(json.dumps(report, ensure_ascii=False))
    else:
        show_report(report)


def _examples(
    options: argparse.Namespace, *, need_answers: bool, need_documents: bool
) -> Sequence["Example"]:
    """It also refuses an --out that would overwrite what they were read from."""
    from zoomqa.core.files import recording_reads
    from zoomqa.data.datasets import load_dataset
    from zoomqa.index.index import Index

    with recording_reads() as inputs:
        examples = load_dataset(
            options.dataset,
            need_answers=need_answers,
            need_documents=need_documents,
            unanswerable=options.unanswerable,
            holder=Index(options.index).document if options.index else None,
        )
    _check_out(options, inputs)
    return examples[: options.limit]


def _answers(options: argparse.Namespace, examples: Sequence["Example"]) -> Iterable["Answer"]:
    from tqdm import tqdm

    from zoomqa.data.examples import NO_DOCUMENT
    from zoomqa.documents.scope import Scope
    from zoomqa.pipeline.api import ZoomQA
    from zoomqa.pipeline.distributed import predict_on_ray

    if options.retrieve:
        if not options.index:
            raise ZoomQAError("--retrieve needs an --index")
        examples = [replace(example, document=NO_DOCUMENT) for example in examples]
    model, filters = model_arguments(options), filter_arguments(options)
    if options.workers or options.address:
        answers = predict_on_ray(
            model, examples, Scope.of(**filters), workers=options.workers, address=options.address
        )
    else:
        answers = ZoomQA(**model).predict(examples, **filters)
    return tqdm(answers, total=len(examples), unit="question", disable=None, leave=False)


def _check_out(options: argparse.Namespace, inputs: Iterable[Path]) -> None:
    out = options.out
    if out and out.exists():
        _refuse_overwriting(out, options, inputs)
    if out and _is_another_format(out):
        raise ZoomQAError(f"{out}: the answers are JSON Lines, so name a .jsonl file")


def _is_another_format(out: Path) -> bool:
    if out.suffix.lower() in (".jsonl", ".ndjson", ".json", ".txt", ".log"):
        return False
    return bool(format_of(out.name) or any(mimetypes.guess_type(out.name)))


def _refuse_overwriting(out: Path, options: argparse.Namespace, inputs: Iterable[Path]) -> None:
    if options.against and out.samefile(options.against):
        raise ZoomQAError(f"{out}: --out would overwrite the answers of --against")
    if any(path.exists() and out.samefile(path) for path in inputs):
        raise ZoomQAError(f"{out}: --out would overwrite the data set, or a document that it names")
    # These hold no JSON Lines of their own, and are a fair place to keep answers.
    for name in ("model", "reader", "index"):
        folder = getattr(options, name)
        if (
            folder
            and out.suffix != ".jsonl"
            and out.resolve().is_relative_to(Path(folder).resolve())
        ):
            raise ZoomQAError(f"{out}: --out would overwrite a part of --{name}")
