"""How often the evidence holds the answer, and how often the answer is right, wrong or refused.

python benchmarks/answering.py FOLDER [--reader NAME] [--index LOCATION] [--model MODEL]

FOLDER has `questions.jsonl`, and may have `unanswerable.jsonl`. The evidence should hold a
question's `quote`, or else its first answer. An answer is right if it has at most 60 words and
matches every pattern in the question's `must`. Without --reader nothing is read, and the evidence
is what the default reader would get. With --index, no document is named.
"""

import argparse
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from zoomqa import Answer, Reading, ZoomQA, load_dataset
from zoomqa.core.tables import read_json_lines
from zoomqa.data.examples import Example, spread
from zoomqa.metrics.found import is_found
from zoomqa.readers.chat import ChatReader

MOST_WORDS = 60


class Silent(ChatReader):
    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        return [Reading("") for _ in questions]


def outcome(answer: str | None, patterns: Sequence[str]) -> str:
    if answer is None:
        return "refused"
    words = answer.split()
    matches = all(re.search(each, " ".join(words), re.IGNORECASE) for each in patterns)
    return "right" if matches and 0 < len(words) <= MOST_WORDS else "wrong"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--reader")
    parser.add_argument("--index")
    parser.add_argument("--model")
    parser.add_argument("--questions", type=int, default=1000, help="at most, evenly spread")
    options = parser.parse_args()
    file = options.folder / "questions.jsonl"
    rows = {row.text("id"): row.fields for row in read_json_lines(file)}
    examples = load_dataset(file, unanswerable=True)
    answerable = spread([example for example in examples if example.answers], options.questions)
    if options.reader and not all(rows[example.id].get("must") for example in answerable):
        parser.error("with --reader, every question needs `must`")
    qa = ZoomQA(options.model, reader=options.reader or Silent(), index=options.index)

    def ask(example: Example) -> Answer:
        return qa.ask(example.question, *([] if options.index else [example.document]))

    found, words, outcomes = [], [], Counter[str]()
    for example in answerable:
        answer, row = ask(example), rows[example.id]
        evidence = " ".join(each.text for each in answer.evidence)
        found.append(is_found(row.get("quote") or example.answers[0], evidence))
        words.append(len(evidence.split()))
        outcomes[outcome(answer.answer, row.get("must", []))] += 1
    print(f"found {100 * fmean(found):.1f} of {len(found)}, in a mean of {fmean(words):.0f} words")
    if options.reader:
        print(dict(outcomes.most_common()))
        unanswerable = spread([each for each in examples if not each.answers], options.questions)
        refused = sum(ask(example).answer is None for example in unanswerable)
        print(f"unanswerable: {refused} of {len(unanswerable)} refused")


if __name__ == "__main__":
    main()
