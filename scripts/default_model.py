"""Makes the shipped model again, from FairytaleQA, and puts it in the package.

python scripts/default_model.py TRAIN VAL OUT [--steps selector reader confidence]
"""

import argparse
import shutil
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from zoomqa import cli, load_dataset
from zoomqa.data.datasets import write_dataset
from zoomqa.settings.saved import DEFAULT_MODEL, SHIPPED, SavedModel

BASE = "reader=google/flan-t5-base"
STEPS = {
    "selector": [
        *(BASE, "start=untrained", "sample_size=5", "warm_start=6", "baseline=question"),
        *("epochs=0.75", "learning_rate=0.0005", "validate_every=3200"),
    ],
    "reader": [BASE, "sample_size=6", "epochs=0.4", "validate_every=0.2", "val_questions=64"],
    "confidence": ["questions=300"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("val")
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=list(STEPS))
    options = parser.parse_args()
    examples = load_dataset(options.train)
    stories = sorted({example.document.id for example in examples})
    # Confidence is fitted on stories that the reader has not seen.
    held_out = stories[::8]
    rest = [story for story in stories if story not in held_out]
    shares = {"selector": stories, "reader": rest, "confidence": held_out}
    options.out.mkdir(parents=True, exist_ok=True)
    for step in options.steps:
        table, model = options.out / f"{step}.jsonl", options.out / step
        write_dataset(table, [e for e in examples if e.document.id in shares[step]])
        data = ["--train", str(table), "--val", options.val, "--out", str(model)]
        local = [] if step == "confidence" else ["--workers", "0", "--resume"]
        if status := cli.main(["train", step, *data, *local, "--set", *STEPS[step]]):
            sys.exit(status)
        ship(step, SavedModel.load(model))


def ship(step: str, model: SavedModel) -> None:
    if step == "selector":
        settings = model.settings.but(reader="default", sample_size=6, stop_at=0.9)
        SavedModel(DEFAULT_MODEL, settings, model.features).write(model.weights())
    elif step == "reader":
        shutil.copytree(model.folder / "reader", SHIPPED / "reader", dirs_exist_ok=True)
        adapter = SHIPPED / "reader" / "adapter_model.safetensors"
        save_file({n: w.astype(np.float16) for n, w in load_file(adapter).items()}, adapter)
    else:
        shutil.copy(model.folder / "confidence.json", DEFAULT_MODEL)


if __name__ == "__main__":
    main()
