"""How often an index finds the right place for a question that names no document.

python benchmarks/collection.py DATASET --index LOCATION

The right place is what a question's `evidence` marks, or else its reference, word for word.
"""

import argparse
import random
import re
import time
from collections.abc import Sequence
from statistics import fmean

from zoomqa import Index, Query, load_dataset
from zoomqa.data.examples import Example
from zoomqa.documents.splitting.passage import Passage

PASSAGES = 20


def mistyped(question: str) -> str:
    """With a letter dropped, doubled or swapped in each of its two longest words."""
    chance = random.Random(question)
    for word in sorted(re.findall(r"[a-z]{5,}", question), key=len)[-2:]:
        at = chance.randrange(1, len(word) - 1)
        one, other = word[at : at + 2]
        slip = chance.choice([other, one + one + other, other + one])
        question = question.replace(word, word[:at] + slip + word[at + 2 :], 1)
    return question


def places(example: Example) -> list[tuple[int, int]]:
    references = "|".join(map(re.escape, example.answers))
    found = re.finditer(references, example.document.text, re.IGNORECASE)
    return list(example.evidence) or [each.span() for each in found]


def holds(passages: Sequence[Passage], example: Example) -> bool:
    own = [passage for passage in passages if passage.document_id == example.document.id]
    return any(p.start < end and start < p.end for start, end in places(example) for p in own)


def report(name: str, index: Index, examples: list[Example], questions: list[str]) -> None:
    started = time.perf_counter()
    best = index.passages(questions, limit=PASSAGES)
    milliseconds = 1000 * (time.perf_counter() - started) / len(questions)
    given = index._places_to_look([Query(each, ()) for each in questions], PASSAGES, whole=True)
    firsts = [[p for p in own if p.document_id == own[0].document_id] for own in given]
    in_best, in_first, in_given = (fmean(map(holds, e, examples)) for e in (best, firsts, given))
    words = fmean(sum(len(passage.text.split()) for passage in own) for own in given)
    print(
        f"{name}: in the best {PASSAGES} passages {in_best:.1%}, in the first document "
        f"{in_first:.1%}, in the selector's {words:,.0f} words {in_given:.1%}; "
        f"{milliseconds:.0f} ms a search"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--index", required=True)
    options = parser.parse_args()
    examples = [example for example in load_dataset(options.dataset) if places(example)]
    index, questions = Index(options.index), [example.question for example in examples]
    print(f"{len(examples)} questions")
    report("as asked", index, examples, questions)
    report("mistyped", index, examples, [*map(mistyped, questions)])


if __name__ == "__main__":
    main()
