"""How often the evidence holds the answer, and how often the answer is right, wrong or refused.

python benchmarks/answering.py FOLDER [--reader NAME] [--index LOCATION] [--model MODEL]
python benchmarks/answering.py FOLDER --peer haystack|haystack-chat

FOLDER has `questions.jsonl`, and may have `unanswerable.jsonl`. The evidence should hold a
question's `quote`, or else its first answer. An answer is right if it has at most 60 words and
matches every pattern in the question's `must`. Without --reader nothing is read, and the evidence
is what the default reader would get. With --index, no document is named. A peer must answer.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from peers import SYSTEMS

from zoomqa import Answer, ZoomQA, load_dataset
from zoomqa.core.tables import read_json_lines
from zoomqa.data.examples import Example, spread
from zoomqa.metrics.found import is_found
from zoomqa.recipes.gain import Silent

MOST_WORDS = 60
CONFIDENT = 0.8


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

    def ask(example: Example) -> Answer:
        return qa.ask(example.question, *([] if options.index else [example.document]))

    answers = [ask(example) for example in answerable]
    report_evidence(answers, rows)
    if options.reader:
        report_outcomes(answers, rows)
        unanswerable = spread([each for each in examples if not each.answers], options.questions)
        refused = sum(ask(example).answer is None for example in unanswerable)
        print(f"unanswerable: {refused} of {len(unanswerable)} refused")


if __name__ == "__main__":
    main()
