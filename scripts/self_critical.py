"""What the ROUGE reward adds to the shipped adapter. Run it again to resume.

python scripts/self_critical.py DATA OUT [--more DATASET...] [--set KEY=VALUE...]

DATA is as for reinforcement.py. Every question has to be answered.
"""

import argparse
import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from default_model import PUBLIC, Data, once
from reinforcement import QUESTIONS

from zoomqa import ZoomQA, load_dataset
from zoomqa.data.examples import Example, spread
from zoomqa.metrics.intervals import estimate
from zoomqa.recipes.gain import scores_of
from zoomqa.recipes.reader import ReaderRecipe
from zoomqa.settings import ReaderSettings, read_overrides
from zoomqa.training.corpus import Corpus
from zoomqa.training.learner import Job

MIX = {
    "manuals": (150, 30),
    "covidqa": (150, 0),
    "fairytaleqa": (300, 0),
    "squad2-articles": (100, 30),
    "tatqa": (150, 0),
}
SETTINGS = {
    "self_critical": 1,
    "own_picks": True,
    "sample_size": 6,
    "learning_rate": 5e-4,
    "validate_every": 1,
}


class KeepingTheLast(ReaderRecipe):
    """The start is not validated, so it can't be chosen, and no validation question chooses."""

    def job(self, corpus: Corpus) -> Job:
        return replace(super().job(corpus), pretrained=False)


def report(title: str, figures: np.ndarray) -> None:
    (before, after), gain = 100 * figures.mean(axis=1), estimate(figures[1] - figures[0])
    print(
        f"{title}: {before:.1f} to {after:.1f}, {gain.value:+.1f} "
        f"[{gain.low:+.1f}, {gain.high:+.1f}]",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--more", nargs="+", default=[], help="sets to report, but not to pool")
    parser.add_argument("--set", nargs="+", default=[])
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("zoomqa").setLevel(logging.INFO)
    data = Data(options.data)
    recipe = KeepingTheLast(ReaderSettings.of(SETTINGS | read_overrides(None, options.set)))
    train, val = data.train(MIX, held_out=True), data.val(2)
    trained = once(
        options.out / "adapter", lambda out: recipe.fit(train, val, out, workers=0, resume=True)
    )

    def measure(examples: Sequence[Example]) -> np.ndarray:
        systems = (ZoomQA(reader=reader, min_confidence=0) for reader in (None, str(trained)))
        return np.array([scores_of(qa, examples) for qa in systems])

    pooled = []
    for name in (*PUBLIC, "narrativeqa"):
        if not (kept := options.out / f"{name}.npy").exists():
            np.save(kept, measure(spread(load_dataset(options.data / name / "val"), QUESTIONS)))
        pooled.append(np.load(kept))
        report(name, pooled[-1])
    report("pooled", np.concatenate(pooled, axis=1))
    for dataset in options.more:
        report(dataset, measure(load_dataset(dataset)))


if __name__ == "__main__":
    main()
