"""Each paper's table on the data that we have, beside the published figures.

python benchmarks/papers.py conznet|why|japanese TRAIN VAL --out DIR [--set KEY=VALUE...]

It goes on from where it was stopped, and several may share DIR, each with its own --systems.
DIR also gets the data as the networks saw it.
"""

import argparse
import json
import logging
import pickle
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from paper_tables import TABLES, WHY, Table

from zoomqa import Answer, EvidenceSelector, evaluate, load_dataset
from zoomqa.core.batches import batched
from zoomqa.core.files import replacing
from zoomqa.data.datasets import write_dataset
from zoomqa.index.index import open_index
from zoomqa.metrics.intervals import Estimate, estimate
from zoomqa.metrics.rouge import rouge
from zoomqa.recipes import recipe_for
from zoomqa.settings import read_overrides, settings_class
from zoomqa.training.corpus import Corpus
from zoomqa.training.run import Run, fingerprint, saved_history


class Bench:
    """One table's data, prepared once for all of its systems."""

    def __init__(self, table: Table, options: argparse.Namespace) -> None:
        self.table, self.out, self._index = table, options.out, options.index
        self._fixed = table.fixed | read_overrides(None, options.set)
        self._train, self._val, test = (
            [*map(table.shape, load_dataset(location))]
            for location in (options.train, options.val, options.test or options.val)
        )
        self.scored = [e for e in test if re.match(table.reported, e.question)]
        self.corpus, self.scored_items = self._prepared()

    def recipe(self, choice: Mapping[str, Any]) -> Any:
        return recipe_for(settings_class(self.table.recipe).of({**self._fixed, **choice}))

    def folder(self, system: str, seed: int) -> Path:
        return self.out / re.sub(r"\W+", "-", f"{system} seed {seed}").strip("-").lower()

    def answers(self, system: str, seed: int) -> list[str]:
        """The network's own: the pipeline would quote the passage where it is unsure."""
        folder = self.folder(system, seed)
        if not (kept := folder / "answers.json").exists():
            recipe = self.recipe({**self.table.systems[system][0], "seed": seed})
            data = fingerprint(self._train, self._val)
            with Run.open(folder, recipe.settings, data, resume=True) as run:
                list(recipe.validations(self.corpus, run, workers=0, share=None))
                run.finish()
            job = recipe.job(replace(self.corpus, val=self.scored_items))
            module = job.build(folder, False).eval()
            with torch.no_grad():
                found = [a.answer for items in batched(job.val, 32) for a in module.evaluate(items)]
            kept.write_text(json.dumps(found))
        return json.loads(kept.read_text())

    def _prepared(self) -> tuple[Corpus, list[Any]]:
        if not (kept := self.out / "corpus.pickle").exists():
            write_dataset(self.out / "train.jsonl", self._train)
            write_dataset(self.out / "val.jsonl", self._val)
            index = open_index(self._index)
            most = max((c for c, _ in self.table.systems.values()), key=lambda c: c.get("agtd", 0))
            corpus = self.recipe(most).prepare(self._train, self._val, index)
            whole = self.recipe({"val_questions": len(self.scored)})
            items = whole.prepare(self._train[:1], self.scored, index).val
            with replacing(kept) as scratch:
                scratch.write_bytes(pickle.dumps((corpus, items)))
        return pickle.loads(kept.read_bytes())


def floors(bench: Bench) -> dict[str, list[str]]:
    examples, constant = bench.scored, bench.table.constant
    bm25 = EvidenceSelector(selector="bm25", sentences=1)
    return {
        "BM25's best sentence": [bm25.select(e.question, e.document)[0].text for e in examples],
        f'always "{constant}"': [constant] * len(examples),
    }


def figures(bench: Bench, runs: Sequence[Sequence[str]], floor: Sequence[str]) -> list[str]:
    """The first seed's metrics, and then each seed's gain over the floor on why-questions."""
    first = evaluate(bench.scored, as_answers(runs[0]))["metrics"]
    why = [n for n, e in enumerate(bench.scored) if re.match(WHY, e.question)]
    why = why or list(range(len(bench.scored)))
    examples, below = [bench.scored[n] for n in why], as_answers([floor[n] for n in why])
    reports = [evaluate(examples, as_answers([run[n] for n in why]), below) for run in runs]
    gains = [Estimate(**report["difference"]["metrics"]["rougeL"]) for report in reports]
    cells = [f"{Estimate(**first[metric]):.1f}" for metric in bench.table.metrics]
    return [*cells, "; ".join(f"{gain:+.1f}" for gain in gains)]


def lead(bench: Bench, model: str, other: str, seeds: int) -> list[str]:
    """In ROUGE-L: the mean over the seeds, with an interval over questions, and each seed's."""

    def scores(system: str, seed: int) -> np.ndarray:
        pairs = zip(bench.answers(system, seed), bench.scored, strict=True)
        return np.array([rouge(answer, example.answers)["rougeL"] for answer, example in pairs])

    leads = np.array([scores(model, seed) - scores(other, seed) for seed in range(seeds)])
    each = "; ".join(f"{100 * mean:+.1f}" for mean in leads.mean(axis=1))
    return [f"{estimate(leads.mean(axis=0)):+.1f}", each]


def as_answers(texts: Sequence[str]) -> list[Answer]:
    return [Answer("", text, 1, []) for text in texts]


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("train")
    parser.add_argument("val")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--test", help="report on this, and not on VAL")
    parser.add_argument("--index")
    parser.add_argument("--systems", nargs="+", help="only these rows")
    parser.add_argument("--seeds", type=int, default=3, help="for the rows that carry a claim")
    parser.add_argument("--set", nargs="+", default=[])
    return parser


def main() -> None:
    options = parser().parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("zoomqa").setLevel(logging.INFO)
    table = TABLES[options.table]
    bench = Bench(table, options)

    def show(*cells: str) -> None:
        print(f"| {' | '.join(cells)} |", flush=True)

    show(f"{len(bench.scored)} questions", *table.metrics, "over BM25", "published", "q/s")
    lowest = floors(bench)
    floor = next(iter(lowest.values()))
    for name, answers in lowest.items():
        show(name, *figures(bench, [answers], floor), "", "")
    names = options.systems or table.systems
    for name in names:
        seeds = range(options.seeds if name in table.claims else 1)
        runs = [bench.answers(name, seed) for seed in seeds]
        speed = fmean(row["questions_per_second"] for row in saved_history(bench.folder(name, 0)))
        show(name, *figures(bench, runs, floor), table.systems[name][1], f"{speed:.0f}")
    for model, other in product(table.claims[:1], table.claims[1:]):
        if model in names and other in names:
            show(f"{model} over {other}", *lead(bench, model, other, options.seeds))


if __name__ == "__main__":
    main()
