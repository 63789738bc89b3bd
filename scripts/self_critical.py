"""What the ROUGE reward adds to the shipped adapter. Run it again to resume.

python scripts/self_critical.py DATA OUT [--seeds 0 1 2] [--more DATASET...] [--set KEY=VALUE...]

DATA is as for reinforcement.py. The control learns the same questions' references, and has no
reward. Every question has to be answered.
"""

import argparse
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from default_model import PUBLIC, Data, once

from zoomqa import ZoomQA, load_dataset
from zoomqa.data.examples import Example, spread
from zoomqa.metrics.intervals import estimate
from zoomqa.recipes.gain import scores_of
from zoomqa.recipes.reader import ReaderRecipe
from zoomqa.settings import ReaderSettings, read_overrides
from zoomqa.training.corpus import Corpus
from zoomqa.training.learner import Job
from zoomqa.training.run import fingerprint

QUESTIONS = 200  # Of each validation set.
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

Readers = dict[str, str | None]


class KeepingTheLast(ReaderRecipe):
    """The start is not validated, so it can't be chosen, and no validation question chooses."""

    def job(self, corpus: Corpus) -> Job:
        return replace(super().job(corpus), pretrained=False)


def measure(readers: Readers, examples: Sequence[Example], kept: Path) -> np.ndarray:
    """Each answer's ROUGE-L. Shape: (readers, questions)."""
    kept.mkdir(exist_ok=True)
    for name, reader in readers.items():
        if not (file := kept / f"{name}.npy").exists():
            np.save(file, scores_of(ZoomQA(reader=reader, min_confidence=0), examples))
    return np.array([np.load(kept / f"{name}.npy") for name in readers])


def report(title: str, readers: Readers, figures: np.ndarray) -> None:
    rows = dict(zip(readers, figures, strict=True))
    shipped = rows.pop("shipped")
    rewarded = np.mean([own for name, own in rows.items() if name != "control"], axis=0)
    gains = {name: own - shipped for name, own in (rows | {"the seeds' mean": rewarded}).items()}
    if "control" in rows:
        gains["that, over the control"] = rewarded - rows["control"]
    print(f"{title}: {100 * shipped.mean():.1f} as shipped")
    for name, gain in zip(gains, map(estimate, gains.values()), strict=True):
        print(f"  {name:<23} {gain.value:+.1f} [{gain.low:+.1f}, {gain.high:+.1f}]", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--no-control", action="store_true")
    parser.add_argument("--more", nargs="+", default=[], help="sets to report, but not to pool")
    parser.add_argument("--set", nargs="+", default=[])
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("zoomqa").setLevel(logging.INFO)
    data, out = Data(options.data), options.out
    train, val = data.train(MIX, held_out=True), data.val(2)
    runs = {f"seed-{seed}": {"seed": seed} for seed in options.seeds}
    runs |= {} if options.no_control else {"control": {"self_critical": 0}}
    readers: Readers = {"shipped": "fast"}
    for name, own in runs.items():
        recipe = KeepingTheLast(
            ReaderSettings.of(SETTINGS | read_overrides(None, options.set) | own)
        )
        readers[name] = str(
            once(out / name, partial(recipe.fit, train, val, workers=0, resume=True))
        )

    pooled = []
    for name in (*PUBLIC, "narrativeqa"):
        examples = spread(load_dataset(options.data / name / "val"), QUESTIONS)
        pooled.append(measure(readers, examples, out / name))
        report(name, readers, pooled[-1])
    report("pooled", readers, np.concatenate(pooled, axis=1))
    for dataset in options.more:
        examples = load_dataset(dataset)
        report(dataset, readers, measure(readers, examples, out / fingerprint(examples)[:8]))


if __name__ == "__main__":
    main()
