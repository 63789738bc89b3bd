"""Search at scale, and how closely the back ends agree.

python benchmarks/relations.py PAIRS... --to LOCATION [LOCATION] [--synthetic N]

It indexes the files of pairs or, with --synthetic, N relations whose effects are words drawn from
those files' effects, so that terms are as common as in real text. The queries are real effects.
"""

import argparse
import json
import random
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from zoomqa import Index
from zoomqa.core.answer import Cause
from zoomqa.core.tables import read_table

QUERIES = 500
STORY = Path(__file__).parents[1] / "examples" / "kestrel-valley.md"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, nargs="+")
    parser.add_argument("--to", nargs="+", required=True)
    parser.add_argument("--synthetic", type=int)
    parser.add_argument("--shards", type=int)
    options = parser.parse_args()
    effects = [
        row.text("effect") for path in options.pairs for row in read_table(path, [["effect"]])
    ]
    questions = random.Random(0).sample(effects, QUERIES)
    results = []
    with tempfile.TemporaryDirectory() as folder:
        files = (
            [synthesise(effects, options.synthetic, Path(folder))]
            if options.synthetic
            else options.pairs
        )
        for location in options.to:
            print(location, flush=True)
            # A new process for each step, so that its time to open and its memory are its own.
            with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
                pool.submit(
                    build, location, files, options.shards if "://" in location else None
                ).result()
                results.append(pool.submit(search, location, questions).result())
                pool.submit(add_one, location).result()
    if len(results) == 2:
        pairs = list(zip(*results, strict=True))
        same = sum([c.cause for c in one] == [c.cause for c in other] for one, other in pairs)
        gap = max(
            abs(a.score - b.score) for one, other in pairs for a, b in zip(one, other, strict=True)
        )
        print(f"same ranking for {same} of {QUERIES} queries; largest difference {gap:.1e}")


def synthesise(effects: list[str], count: int, folder: Path) -> Path:
    generator, sentences = random.Random(0), [effect.split() for effect in effects]
    words = [word for sentence in sentences for word in sentence]
    path = folder / "synthetic.jsonl"
    with path.open("w") as lines:
        for number in range(count):
            effect = " ".join(generator.choices(words, k=len(generator.choice(sentences))))
            print(
                json.dumps({"cause": f"{number} {generator.choice(effects)}", "effect": effect}),
                file=lines,
            )
    return path


def build(location: str, files: list[Path], shards: int | None) -> None:
    started = time.perf_counter()
    changes = Index(location, shards=shards).update(relations=files)
    seconds = time.perf_counter() - started
    print(f"  wrote {changes.relations:,} relations in {seconds:.0f} s, {peak()}")


def search(location: str, questions: list[str]) -> list[list[Cause]]:
    started = time.perf_counter()
    index = Index(location)
    index.causes(["why"], theta=1, limit=5)
    print(f"  opened and answered in {time.perf_counter() - started:.3f} s")
    seconds, found = [], []
    for question in questions:
        started = time.perf_counter()
        found += index.causes([question], theta=1, limit=5)
        seconds.append(time.perf_counter() - started)
    median, slow = np.percentile(seconds, [50, 95]) * 1000
    print(f"  a query: median {median:.1f} ms, p95 {slow:.1f} ms, {peak()}")
    return found


def add_one(location: str) -> None:
    index, started = Index(location), time.perf_counter()
    index.update(STORY)
    added = time.perf_counter()
    index.remove(STORY)
    removed = time.perf_counter()
    print(f"  added a story in {added - started:.2f} s, removed it in {removed - added:.2f} s")


def peak() -> str:
    return f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MiB"


if __name__ == "__main__":
    main()
