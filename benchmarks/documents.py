"""Indexing many documents: the rate, the memory, a query, and the cost of one more.

python benchmarks/documents.py DATASET --to LOCATION... [--documents N]

Each document is a few sentences drawn from the data set's, whose questions are the queries.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
from relations import add_one, peak

from zoomqa import Index, load_dataset
from zoomqa.data.examples import spread
from zoomqa.text.regions import split_regions

SENTENCES = 4
DOCUMENTS_PER_FILE = 1000
QUERIES = 200


def synthesise(sentences: Sequence[str], count: int, folder: Path) -> None:
    generator = random.Random(0)
    for first in range(0, count, DOCUMENTS_PER_FILE):
        with (folder / f"{first:09}.jsonl").open("w") as lines:
            for number in range(first, min(first + DOCUMENTS_PER_FILE, count)):
                text = " ".join(generator.choices(sentences, k=SENTENCES))
                print(json.dumps({"id": number, "text": text, "team": number % 10}), file=lines)


def build(location: str, folder: Path) -> None:
    started = time.perf_counter()
    changes = Index(location).update(folder)
    seconds = time.perf_counter() - started
    print(
        f"  {changes.added:,} in {seconds:.0f} s, {changes.added / seconds:.0f} a second, {peak()}"
    )


def search(location: str, questions: Sequence[str]) -> None:
    index = Index(location)
    for label, meta in (("a query", None), ("in a tenth of them", {"team": 3})):
        seconds = []
        for question in questions:
            started = time.perf_counter()
            index.passages([question], limit=20, meta=meta)
            seconds.append(time.perf_counter() - started)
        print(f"  {label}: median {1000 * np.median(seconds):.1f} ms, {peak()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--to", nargs="+", required=True, help="where there is no index yet")
    parser.add_argument("--documents", type=int, default=100_000)
    options = parser.parse_args()
    examples = load_dataset(options.dataset)
    texts = dict.fromkeys(example.document.text for example in examples)
    sentences = [text[start:end] for text in texts for start, end in split_regions(text)]
    questions = [example.question for example in spread(examples, QUERIES)]
    with tempfile.TemporaryDirectory() as folder:
        synthesise(sentences, options.documents, Path(folder))
        for location in options.to:
            print(location, flush=True)
            # A new process for each step, so that its memory is its own.
            with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
                pool.submit(build, location, Path(folder)).result()
                pool.submit(search, location, questions).result()
                pool.submit(add_one, location).result()


if __name__ == "__main__":
    main()
