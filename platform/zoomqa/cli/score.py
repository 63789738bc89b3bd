"""`zoomqa predict` and `zoomqa eval`."""

import argparse
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from zoomqa.cli.options import DATASET_HELP, Commands, add_model_options, at_least, load_pipeline
from zoomqa.core.errors import ZoomQAError

if TYPE_CHECKING:
    from zoomqa.core.answer import Answer
    from zoomqa.data.examples import Example


def add_commands(commands: Commands) -> None:
    predict = commands.add_parser("predict", help="answer every question of a data set")
    evaluate = commands.add_parser("eval", help="score answers against a data set's references")
    for parser in (predict, evaluate):
        parser.add_argument("dataset", metavar="DATASET", help=DATASET_HELP)
        add_model_options(parser)
        parser.add_argument(
            "--retrieve",
            action="store_true",
            help="ignore each question's document, and search --index",
        )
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
    predict.set_defaults(run=_predict)
    evaluate.set_defaults(run=_evaluate)


def _predict(options: argparse.Namespace) -> None:
    from zoomqa.data.datasets import load_dataset
    from zoomqa.data.predictions import write_predictions

    examples = load_dataset(options.dataset, need_answers=False, need_documents=not options.index)[
        : options.limit
    ]
    write_predictions(options.out, examples, _answers(options, examples))


def _evaluate(options: argparse.Namespace) -> None:
    from zoomqa.cli.display import show_report
    from zoomqa.data.datasets import load_dataset
    from zoomqa.data.predictions import read_predictions, write_predictions
    from zoomqa.metrics.report import evaluate

    examples = load_dataset(
        options.dataset, need_documents=not (options.index or options.predictions)
    )[: options.limit]
    baseline = read_predictions(options.against, examples) if options.against else None
    if options.predictions:
        for name in (
            "model",
            "selector",
            "reader",
            "sentences",
            "index",
            "theta",
            "min_confidence",
            "retrieve",
            "out",
        ):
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
    if options.json:
        print(json.dumps(report, ensure_ascii=False))
    else:
        show_report(report)


def _answers(options: argparse.Namespace, examples: Sequence["Example"]) -> Iterable["Answer"]:
    from tqdm import tqdm

    from zoomqa.data.examples import NO_DOCUMENT

    if options.out and options.out.resolve() in _dataset_files(Path(options.dataset).resolve()):
        raise ZoomQAError(f"{options.out}: --out would overwrite the data set")
    if options.retrieve:
        if not options.index:
            raise ZoomQAError("--retrieve needs an --index")
        examples = [replace(example, document=NO_DOCUMENT) for example in examples]
    answers = load_pipeline(options).predict(examples)
    return tqdm(answers, total=len(examples), unit="question", disable=None, leave=False)


def _dataset_files(dataset: Path) -> list[Path]:
    return [dataset, dataset / "questions.jsonl", dataset / "documents.jsonl"]
