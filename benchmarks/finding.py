"""How often the default reader's evidence holds the answer, with no reader run.

python benchmarks/finding.py DATASET [--index LOCATION] [--model MODEL] [--questions N]

"Found" is the share whose evidence holds four in five of the words of the question's `quote`, or if
it has none, of its first answer. With --index, no document is named.
"""

import argparse
import json
import re
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median

from zoomqa import Reading, ZoomQA, load_dataset
from zoomqa.data.examples import spread
from zoomqa.readers.chat import ChatReader

FOUND_SHARE = 0.8


class Silent(ChatReader):
    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        return [Reading("") for _ in questions]


def share_held(text: str, evidence: str) -> float:
    wanted, held = (re.findall(r"\w+", each.lower()) for each in (text, evidence))
    return fmean(word in held for word in wanted) if wanted else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--index")
    parser.add_argument("--model")
    parser.add_argument("--questions", type=int, default=1000)
    options = parser.parse_args()
    file = options.dataset / "questions.jsonl" if options.dataset.is_dir() else options.dataset
    rows = map(json.loads, file.read_text("utf-8").splitlines())
    quotes = {row["id"]: row.get("quote") or row["answers"][0] for row in rows}
    qa = ZoomQA(options.model, reader=Silent(), index=options.index)
    found, words, seconds = [], [], []
    for example in spread(load_dataset(options.dataset), options.questions):
        started = time.perf_counter()
        answer = qa.ask(example.question, *([] if options.index else [example.document]))
        seconds.append(time.perf_counter() - started)
        evidence = " ".join(each.text for each in answer.evidence)
        found.append(share_held(quotes[example.id], evidence) >= FOUND_SHARE)
        words.append(len(evidence.split()))
    print(f"found {100 * fmean(found):.1f} of {len(found)}, in a mean of {fmean(words):.0f} words")
    print(f"seconds: median {median(seconds):.2f}, most {max(seconds):.2f}")


if __name__ == "__main__":
    main()
