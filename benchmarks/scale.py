"""What a large index costs to build and to search, and how closely the back ends agree.

python benchmarks/scale.py documents DATASET... --to LOCATION... [--count N]
python benchmarks/scale.py relations PAIRS... --to LOCATION... [--count N]

A document is a few sentences drawn from the data sets. A relation's effect is words drawn from the
pairs' effects, so that terms are as common as in real text, and the queries are real effects.
"""

import argparse
import json
import random
import resource
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from zoomqa import Index, load_dataset
from zoomqa.core.answer import Cause
from zoomqa.core.tables import read_table
from zoomqa.text.regions import split_regions

SENTENCES = 4
DOCUMENTS_PER_FILE = 1000
QUERIES = 500


def documents(datasets: Sequence[Path], count: int, folder: Path, locations: Sequence[str]) -> None:
    texts = dict.fromkeys(e.document.text for dataset in datasets for e in load_dataset(dataset))
    sentences = [text[start:end] for text in texts for start, end in split_regions(text)]
    generator = random.Random(0)
    for first in range(0, count, DOCUMENTS_PER_FILE):
        with (folder / f"{first:09}.jsonl").open("w") as lines:
            for number in range(first, min(first + DOCUMENTS_PER_FILE, count)):
                text = " ".join(generator.choices(sentences, k=SENTENCES))
                print(json.dumps({"id": number, "text": text, "team": number % 10}), file=lines)
    for location in locations:
        in_new_process(build, location, count, folder)


def relations(pairs: Sequence[Path], count: int, folder: Path, locations: Sequence[str]) -> None:
    effects = [row.text("effect") for path in pairs for row in read_table(path, [["effect"]])]
    generator, sentences = random.Random(0), [effect.split() for effect in effects]
    words = [word for sentence in sentences for word in sentence]
    with (file := folder / "synthetic.jsonl").open("w") as lines:
        for number in range(count):
            effect = " ".join(generator.choices(words, k=len(generator.choice(sentences))))
            cause = f"{number} {generator.choice(effects)}"
            print(json.dumps({"cause": cause, "effect": effect}), file=lines)
    questions, rankings = random.Random(0).sample(effects, QUERIES), []
    for location in locations:
        in_new_process(build, location, count, relations=[file])
        found = in_new_process(search, location, questions)
        rankings.append([[each.cause for each in own] for own in found])
    if len(rankings) == 2:
        same = sum(one == other for one, other in zip(*rankings, strict=True))
        print(f"the same ranking for {same} of {QUERIES} queries")


def in_new_process(step: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    """So that each step's peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(step, *arguments, **options).result()


def build(location: str, count: int, *folders: Path, relations: Sequence[Path] = ()) -> None:
    started = time.perf_counter()
    Index(location).update(*folders, relations=relations)
    seconds = time.perf_counter() - started
    print(f"{location}: {count:,} in {seconds:.0f} s, {count / seconds:.0f} a second, {peak()}")


def search(location: str, questions: Sequence[str]) -> list[list[Cause]]:
    index, seconds, found = Index(location), [], []
    index.causes(["why"], limit=5)  # Opens it.
    for question in questions:
        started = time.perf_counter()
        found += index.causes([question], limit=5)
        seconds.append(time.perf_counter() - started)
    print(f"  a query: median {1000 * np.median(seconds):.1f} ms, {peak()}")
    return found


def peak() -> str:
    return f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB"


KINDS = {"documents": (documents, 100_000), "relations": (relations, 1_000_000)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--to", nargs="+", required=True, help="where there is no index yet")
    parser.add_argument("--count", type=int, help="100,000 documents, or a million relations")
    options = parser.parse_args()
    measure, count = KINDS[options.kind]
    with tempfile.TemporaryDirectory() as folder:
        measure(options.sources, options.count or count, Path(folder), options.to)


if __name__ == "__main__":
    main()
