"""What each setting of the why-summarizer is worth: a sweep that changes one at a time.

python benchmarks/sweep.py TRAIN VAL --out DIR [--index INDEX] [--set KEY=VALUE...]

It goes on from where it was stopped.
"""

import argparse
import logging
from pathlib import Path

import numpy as np

from zoomqa import load_dataset
from zoomqa.metrics.intervals import estimate
from zoomqa.settings import read_overrides
from zoomqa.training.run import best_row, saved_history, saved_scores
from zoomqa_tuning.record import trial_folder
from zoomqa_tuning.search import SearchSettings
from zoomqa_tuning.sweep import run_sweep

METRIC = "val_rougeL"
SPACE: dict[str, list[float]] = {  # The first values make the base.
    "sample_size": [100, 3],  # 100 sentences are the whole of a marked section.
    "min_tf_idf": [1.0, 6.0, 8.5],  # On FairytaleQA: all, half and a twentieth of the causes.
    "layers": [1, 3],
    "alpha": [0.5, 0.1, 0.9],
    "beta": [0.5, 0.1, 0.9],
    "seed": [0, 1, 2],  # What chance alone is worth.
}
BASE = {name: values[0] for name, values in SPACE.items()}
TRIALS = {"the base": BASE} | {
    f"`{name}={value}`": BASE | {name: value} for name in SPACE for value in SPACE[name][1:]
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("val")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--index")
    parser.add_argument("--set", nargs="+", default=[])
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("zoomqa").setLevel(logging.INFO)
    run_sweep(
        "why",
        load_dataset(options.train),
        load_dataset(options.val),
        options.out,
        space=SPACE,
        only=[*TRIALS.values()],
        fixed={"selector": "bm25", **read_overrides(None, options.set), "metric": METRIC},
        search=SearchSettings(early_stopping=False),
        resume=True,
        index=options.index,
    )
    base = saved_scores(trial_folder(options.out, BASE))
    print("| trial | perplexity | ROUGE-L | over the base |")
    for name, choice in TRIALS.items():
        folder = trial_folder(options.out, choice)
        best = best_row(saved_history(folder), METRIC)
        gain = estimate(np.subtract(saved_scores(folder), base))
        print(f"| {name} | {best['val_perplexity']:.2f} | {best[METRIC]:.1f} | {gain:+.1f} |")


if __name__ == "__main__":
    main()
