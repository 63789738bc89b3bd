"""Trains the shipped tagger of intents, and reports how it does on held-out requests.

python scripts/intents.py
"""

import json
import lzma
import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pycrfsuite

from zoomqa.pipeline.plans.choosing import intent_of
from zoomqa.text.intents import (
    COMPARISON,
    FOLLOW_UP,
    LOOK_UP,
    MARKED,
    SHIPPED_TAGGER,
    TOKEN,
    UNMARKED,
    IntentTagger,
    question_features,
    token_features,
)

DATA = Path(__file__).parents[1] / "data"
LOOK_UPS = ("staff/train", "manuals")
HELD_OUT_EVERY = 5
REPEATS = 2  # Of the rarer kinds.
SETTINGS = {"c1": 0.3, "c2": 0.7, "feature.minfreq": 3, "max_iterations": 100}

Request = tuple[str, str]  # Its intent, and its text with brackets around the marked words.


def requests() -> Iterator[Request]:
    for path in sorted((DATA / "intents").glob("*.txt")):
        yield from ((path.stem, line) for line in path.read_text("utf-8").splitlines())
    for name in LOOK_UPS:
        for line in (DATA / name / "questions.jsonl").read_text("utf-8").splitlines():
            yield LOOK_UP, unmarked(json.loads(line)["question"])


def unmarked(text: str) -> str:
    return re.sub(r"[\[\]]", "", text)


def train(examples: Sequence[Request], path: Path) -> None:
    trainer = pycrfsuite.Trainer(params=SETTINGS, verbose=False)
    for intent, text in examples:
        parts = [TOKEN.findall(part) for part in re.split(r"[\[\]]", text)]
        tokens = [token for part in parts for token in part]
        for _ in range(1 if intent == LOOK_UP else REPEATS):
            trainer.append([question_features(tokens)], [intent])
        if len(parts) > 1 or intent == COMPARISON:
            labels = [MARKED if n % 2 else UNMARKED for n, part in enumerate(parts) for _ in part]
            trainer.append(token_features(tokens, intent), labels)
    trainer.train(str(path))
    path.write_bytes(lzma.compress(path.read_bytes()))


def report(tagger: IntentTagger, examples: Sequence[Request]) -> None:
    outcomes: dict[str, Counter[str]] = {}
    for intent, text in examples:
        question = unmarked(text)
        found = intent_of(question, in_conversation=intent in (FOLLOW_UP, LOOK_UP), tagger=tagger)
        counts = outcomes.setdefault(intent, Counter())
        counts[found.name] += 1
        if found.name == intent and (marked := re.findall(r"\[(.*?)\]", text)):
            counts["marked exactly"] += found.marked(question) == marked
    for intent, counts in outcomes.items():
        print(f"{intent}: {dict(counts.most_common())}")


def main() -> None:
    examples = list(requests())
    with tempfile.TemporaryDirectory() as scratch:
        train(
            [e for n, e in enumerate(examples) if n % HELD_OUT_EVERY], path := Path(scratch, "crf")
        )
        report(IntentTagger(path), examples[::HELD_OUT_EVERY])
    train(examples, SHIPPED_TAGGER)


if __name__ == "__main__":
    main()
