"""How often the evidence holds the answer, and how often the answer is right, wrong or refused.

python benchmarks/answering.py FOLDER [--reader NAME] [--index LOCATION] [--model MODEL]
python benchmarks/answering.py FOLDER --reader NAME --against MODEL
python benchmarks/answering.py FOLDER --peer haystack|haystack-chat

FOLDER has `questions.jsonl`, and may have `unanswerable.jsonl`. The evidence should hold a
question's `quote`, or else its first answer. An answer is right if it has at most 60 words and
matches every pattern in the question's `must`. Without --reader nothing is read, and the evidence
is what the default reader would get. With --index, no document is named. A peer must answer.
With --against, another model answers too, and the gain over it is printed.
"""

import argparse
import re
import time
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

import numpy as np
from peers import SYSTEMS

from zoomqa import Answer, ZoomQA, load_dataset
from zoomqa.core.tables import read_json_lines
from zoomqa.data.examples import Example, spread
from zoomqa.metrics.found import is_found
from zoomqa.recipes.gain import Paired, Silent

MOST_WORDS = 60
CONFIDENT = 0.8


class Timed(NamedTuple):
    answer: Answer
    selecting: float  # Seconds, with retrieval.
    whole: float


def timed(qa: ZoomQA, example: Example, *, named: bool) -> Timed:
    documents, times = [example.document] if named else [], [time.perf_counter()]
    answer = qa.ask(
        example.question, *documents, on_evidence=lambda _: times.append(time.perf_counter())
    )
    return Timed(answer, times[1] - times[0], time.perf_counter() - times[0])


def report_times(results: Sequence[Timed], examples: Sequence[Example]) -> None:
    """The very first is left out, as it loads the models."""
    groups, seen = defaultdict[str, list[Timed]](list), {examples[0].document.id}
    for result, example in zip(results[1:], examples[1:], strict=True):
        groups["later" if example.document.id in seen else "first"].append(result)
        seen.add(example.document.id)
    for name, group in groups.items():
        seconds = median(each.whole for each in group)
        share = sum(each.selecting for each in group) / sum(each.whole for each in group)
        print(
            f"{len(group)} {name} questions about a document: a median of {seconds:.2f} s, "
            f"and {share:.0%} of their time is selection"
        )


def report_gain(
    before: Sequence[Answer], after: Sequence[Answer], rows: Sequence[Mapping[str, Any]]
) -> None:
    patterns = [row["must"] for row in rows]
    outcomes = [[*map(outcome, answers, patterns)] for answers in (before, after)]
    for counted in (["right"], ["right", "refused, though right"], ["wrong"]):
        gain = Paired(*(np.isin(each, counted).astype(float) for each in outcomes))
        print(f"{' or '.join(counted)}, percent: {gain}")


def outcome(answer: Answer, patterns: Sequence[str]) -> str:
    words = (answer.answer or answer.withheld or "").split()
    matches = all(re.search(each, " ".join(words), re.IGNORECASE) for each in patterns)
    is_right = matches and 0 < len(words) <= MOST_WORDS
    if answer.answer is None:
        return "refused, though right" if is_right else "refused"
    return "right" if is_right else "wrong"


def report_outcomes(answers: Sequence[Answer], rows: Sequence[Mapping[str, Any]]) -> None:
    groups = defaultdict[str, Counter[str]](Counter)
    for answer, row in zip(answers, rows, strict=True):
        names = ["all", row.get("kind", "no kind")]
        if answer.confidence >= CONFIDENT:
            names.append(f"confidence of {CONFIDENT} or more")
        for name in names:
            groups[name][outcome(answer, row["must"])] += 1
    for name, counts in sorted(groups.items()):
        print(f"{name}: {dict(counts.most_common())}")


def report_evidence(answers: Sequence[Answer], rows: Sequence[Mapping[str, Any]]) -> None:
    texts = [" ".join(each.text for each in answer.evidence) for answer in answers]
    quotes = [row.get("quote") or row["answers"][0] for row in rows]
    found, words = fmean(map(is_found, quotes, texts)), fmean(len(text.split()) for text in texts)
    print(f"found {100 * found:.1f}% of {len(texts)}, in a mean of {words:.0f} words")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reader")
    parser.add_argument("--peer", choices=SYSTEMS)
    parser.add_argument("--index")
    parser.add_argument("--model")
    parser.add_argument("--against", metavar="MODEL")
    parser.add_argument("--questions", type=int, default=1000, help="at most, evenly spread")
    options = parser.parse_args()
    file = options.folder / "questions.jsonl"
    by_id = {row.text("id"): row.fields for row in read_json_lines(file)}
    has_documents = (options.folder / "documents.jsonl").exists()  # Or each row names a file.
    examples = load_dataset(options.folder if has_documents else file, unanswerable=True)
    answerable = spread([example for example in examples if example.answers], options.questions)
    rows = [by_id[example.id] for example in answerable]
    if (options.reader or options.peer) and not all(row.get("must") for row in rows):
        parser.error("to judge answers, every question needs `must`")
    if options.peer:
        peer = SYSTEMS[options.peer]()
        answers = [Answer(e.question, *peer(e.question, e.document), []) for e in answerable]
        report_outcomes(answers, rows)
        return
    qa = ZoomQA(options.model, reader=options.reader or Silent(), index=options.index)
    ask = partial(timed, named=not options.index)
    results = [ask(qa, example) for example in answerable]
    answers = [result.answer for result in results]
    report_evidence(answers, rows)
    if options.reader:
        report_times(results, answerable)
        report_outcomes(answers, rows)
        unanswerable = spread([each for each in examples if not each.answers], options.questions)
        refused = sum(ask(qa, example).answer.answer is None for example in unanswerable)
        print(f"unanswerable: {refused} of {len(unanswerable)} refused")
    if options.against:
        del qa  # Or two readers are in memory.
        other = ZoomQA(options.against, reader=options.reader or Silent(), index=options.index)
        before = [ask(other, example).answer for example in answerable]
        print(f"{options.against}:")
        report_evidence(before, rows)
        if options.reader:
            report_gain(before, answers, rows)


if __name__ == "__main__":
    main()
