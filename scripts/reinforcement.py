"""What reinforcement learning adds to the warm start, in several seeds. Run it again to resume.

python scripts/reinforcement.py DATA OUT [--seeds 0 1 2] [--only-train] [--more DATASET...]

DATA is as for default_model.py, and has narrativeqa/val too. Every question has to be answered.
"""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from default_model import PUBLIC, Data, picker_bank
from picking import ROUNDS, RememberingReader, train_picker

from zoomqa import Reader, ZoomQA, load_dataset
from zoomqa.data.examples import Example, queries_of, spread
from zoomqa.documents.context import context_of
from zoomqa.metrics.intervals import estimate
from zoomqa.metrics.rouge import rouge
from zoomqa.selectors.picking import PREFIX
from zoomqa.settings.saved import SavedModel
from zoomqa_envs.picker import Picker

QUESTIONS = 200  # Of each validation set.


def baselines(out: Path) -> list[Path]:
    """The scores alone, with their own rule for stopping; and with a picker that is untrained."""
    shipped = SavedModel.load(None)
    scores = {name: each for name, each in shipped.weights().items() if not name.startswith(PREFIX)}
    replace(shipped, folder=out / "warm-start").write(scores)
    replace(shipped, folder=out / "untrained-picker").write(scores | Picker().weights())
    return [out / "warm-start", out / "untrained-picker"]


def measure(models: Sequence[Path], examples: Sequence[Example], reader: Reader) -> np.ndarray:
    """Shape: (models, questions, 2), for ROUGE-L and the words read."""
    systems: list[Any] = [ZoomQA(model, reader=reader, min_confidence=0) for model in models]
    for system in systems:  # They have the same scores, so they can share what is encoded.
        system._selector._observers = systems[0]._selector._observers
    figures = np.zeros((len(models), len(examples), 2))
    for number, (example, query) in enumerate(zip(examples, queries_of(examples), strict=True)):
        for own, system in zip(figures, systems, strict=True):
            (selection,) = system._select([query])
            (answer,) = system._answerer.read([selection])
            words = context_of(selection.candidates[0].regions, query.question).split()
            own[number] = rouge(answer.answer or "", example.answers)["rougeL"], len(words)
    return figures


def report(title: str, models: Sequence[Path], figures: np.ndarray) -> None:
    print(f"{title}, {figures.shape[1]:,} questions")
    for model, own in zip(models, figures, strict=True):
        (score, words), gain = own.mean(axis=0), estimate(own[:, 0] - figures[0, :, 0])
        print(
            f"  {model.name:<17} ROUGE-L {100 * score:.1f}, {gain.value:+.1f} [{gain.low:+.1f}, "
            f"{gain.high:+.1f}]; {words:.0f} words, {words / figures[0, :, 1].mean() - 1:+.0%}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--rounds", type=int, default=ROUNDS)
    parser.add_argument("--sets", nargs="+", default=[*PUBLIC, "narrativeqa"])
    parser.add_argument("--only-train", action="store_true")
    parser.add_argument("--more", nargs="+", default=[], help="sets to report, but not to pool")
    options = parser.parse_args()
    reader, trained = RememberingReader(options.out / "judged"), []
    bank = picker_bank(Data(options.data), options.out)
    for seed in options.seeds:
        trained.append(options.out / f"seed-{seed}")
        train_picker(bank, reader, trained[-1], seed=seed, rounds=options.rounds)
    if options.only_train:
        return
    models, pooled = [*baselines(options.out), *trained], []
    for name in options.sets:
        if not (kept := options.out / f"{name}-{len(models)}.npy").exists():
            examples = spread(load_dataset(options.data / name / "val"), QUESTIONS)
            np.save(kept, measure(models, examples, reader))
        pooled.append(np.load(kept))
        report(name, models, pooled[-1])
    report("pooled", models, np.concatenate(pooled, axis=1))
    for dataset in options.more:
        report(dataset, models, measure(models, load_dataset(dataset), reader))


if __name__ == "__main__":
    main()
