"""Makes the shipped model again, and puts it in the package. Run it again to resume.

python scripts/default_model.py DATA OUT [--steps warm reader picker confidence chat large]

DATA holds covidqa, fairytaleqa, squad2-articles and tatqa, each with train and val; and
office-corpus/files, with the documents that sources.tsv lists in data/offices and data/staff.
"""

import argparse
import logging
import shutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.numpy import load_file, save_file

from zoomqa import load_dataset
from zoomqa.data.examples import Example, spread
from zoomqa.pipeline.confidence import Scorer, load_calibration, save_calibration
from zoomqa.pipeline.features import OF_LIKELIHOOD
from zoomqa.readers import LARGE
from zoomqa.readers.base import OTHER
from zoomqa.recipes.confidence import fit_confidence
from zoomqa.recipes.reader import ReaderRecipe
from zoomqa.selectors.picker import with_picker
from zoomqa.settings import CHAT, FAST, ConfidenceSettings, ReaderSettings, SelectorSettings
from zoomqa.settings.saved import DEFAULT_MODEL, SHIPPED, SavedModel
from zoomqa.text.languages import is_foreign
from zoomqa_envs.picker import Picker
from zoomqa_envs.recipe import SelectorRecipe
from zoomqa_tuning.ranking import ranked
from zoomqa_tuning.record import trial_folder
from zoomqa_tuning.search import SearchSettings
from zoomqa_tuning.sweep import run_sweep

BASE = "google/flan-t5-base"
OWN_DATA = Path(__file__).parents[1] / "data"
MANUALS = OWN_DATA / "manuals" / "questions.jsonl"
OFFICE_QUESTIONS = (180, 60)  # With an answer, and without.
PUBLIC = ("covidqa", "fairytaleqa", "squad2-articles", "tatqa")
HELD_OUT_EVERY = 6  # Confidence is fitted on documents that neither policy nor reader has seen.

# How many questions of each set a step takes at most: with an answer, and without.
Mix = Mapping[str, tuple[int, int]]
POLICY_MIX = {
    "manuals": (1000, 0),
    "covidqa": (800, 0),
    "fairytaleqa": (2400, 0),
    "squad2-articles": (800, 0),
    "tatqa": (800, 0),
}
READER_MIX = {
    "manuals": (1000, 250),
    "covidqa": (500, 0),
    "fairytaleqa": (1100, 0),
    "squad2-articles": (300, 250),
    "tatqa": (600, 0),
}
# A story's answer lies further from the question's words than a handbook's does.
PICKER_STORIES = {"fairytaleqa": (500, 0)}
CHAT_STORIES = {"fairytaleqa": (40, 0)}
PICKER_SETTINGS = {
    "reader": CHAT,
    "freeze_scorer": True,
    "metric": "val_recall",
    "warm_start": 20,
    "epochs": 20,
    "batch_size": 512,
    "validate_every": 18_000,
    "word_budget": 280,
}
PICKER_SPACE = {"word_price": [2e-4, 3e-4, 4e-4], "picker_layers": [1, 2], "max_passages": [8, 12]}
PICKER_TRIALS = [  # Half of that grid.
    *[(2e-4, 1, 8), (3e-4, 1, 8), (4e-4, 2, 8)],
    *[(2e-4, 1, 12), (3e-4, 2, 12), (4e-4, 1, 12)],
]
CONFIDENCE_MIX = {
    "manuals": (200, 60),
    "covidqa": (80, 0),
    "fairytaleqa": (100, 0),
    "squad2-articles": (100, 100),
    "tatqa": (80, 0),
}


class Data:
    def __init__(self, folder: Path, without: Collection[str] = ()) -> None:
        self._folder = folder
        sets = [name for name in PUBLIC if name not in without]
        self._train = {n: load_dataset(folder / n / "train", unanswerable=True) for n in sets}
        self._train["manuals"] = load_dataset(MANUALS, unanswerable=True)
        self._train |= {name: [] for name in without}
        self._val = {n: load_dataset(folder / n / "val", unanswerable=True) for n in sets}

    def train(self, mix: Mix, *, held_out: bool = False) -> list[Example]:
        examples = []
        for name, counts in mix.items():
            documents = list(dict.fromkeys(e.document.id for e in self._train[name]))
            kept_back = set(documents[1::HELD_OUT_EVERY])
            share = [e for e in self._train[name] if (e.document.id in kept_back) == held_out]
            examples += sample(share, *counts)
        return examples

    def offices(self, scratch: Path) -> list[Example]:
        """Questions in the asker's own words, and the notes that tempt a reader to invent."""
        examples = load_dataset(self.with_files("offices", scratch), unanswerable=True)
        notes = load_dataset(OWN_DATA / "notes", unanswerable=True)
        return [*sample(examples, *OFFICE_QUESTIONS), *notes]

    def staff(self, split: str, scratch: Path) -> list[Example]:
        return load_dataset(self.with_files(f"staff/{split}", scratch))

    def with_files(self, name: str, scratch: Path) -> Path:
        """One of the project's files of questions, with the documents beside it."""
        folder = shutil.copytree(OWN_DATA / name, scratch / name, dirs_exist_ok=True)
        files = self._folder / "office-corpus" / "files"
        shutil.copytree(files, folder / "files", copy_function=shutil.copyfile, dirs_exist_ok=True)
        return folder / "questions.jsonl"

    def val(self, answerable: int, unanswerable: int = 0) -> list[Example]:
        return [e for each in self._val.values() for e in sample(each, answerable, unanswerable)]


def sample(examples: list[Example], answerable: int, unanswerable: int) -> list[Example]:
    return [
        *spread([example for example in examples if example.answers], answerable),
        *spread([example for example in examples if not example.answers], unanswerable),
    ]


def scaled(mix: Mix, share: float) -> Mix:
    return {name: (int(some * share), int(none * share)) for name, (some, none) in mix.items()}


def warm(data: Data, out: Path) -> None:
    train_policy(data, out)
    ship_policy(out)


def train_policy(data: Data, out: Path) -> None:
    """The scorer, from where the answers' words are, to pick what the reader learns from."""
    settings = SelectorSettings(
        reader=BASE,
        start="untrained",
        sample_size=6,
        stop_at=0.9,
        warm_start=8,
        epochs=0,
        metric="val_recall",  # By a reader's few answers, the untrained scorer may win by chance.
    )
    SelectorRecipe(settings).fit(data.train(POLICY_MIX), data.val(100), out, resume=True)
    if not SavedModel.load(out).weights()["head.weight"].any():
        raise SystemExit(f"{out}: the scorer did not improve, so it was left untrained")


def train_adapter(data: Data, out: Path, mix: Mix = READER_MIX) -> None:
    settings = ReaderSettings(
        reader=BASE,
        selector=str(out.parent / "warm"),
        sample_size=5,
        validate_every=0.25,
        metric="val_perplexity",  # On so few questions, ROUGE-L would choose by chance.
    )
    ReaderRecipe(settings).fit(data.train(mix), data.val(12, 8), out, workers=0, resume=True)


def reader(data: Data, out: Path) -> None:
    train_adapter(data, out)
    shutil.copytree(out / "reader", SHIPPED / "reader", dirs_exist_ok=True)
    adapter = SHIPPED / "reader" / "adapter_model.safetensors"
    save_file({n: w.astype(np.float16) for n, w in load_file(adapter).items()}, adapter)


def picker(data: Data, out: Path) -> None:
    """Ray Tune chooses among pickers that reinforcement learning made for the shipped scorer."""
    fixed = picker_settings(out.parent).model_dump(include={*PICKER_SETTINGS, "start"})
    search = SearchSettings(early_stopping=False)
    train, val = (data.staff(split, out.parent) for split in ("train", "val"))
    train += data.train(PICKER_STORIES)
    options: dict[str, Any] = {"fixed": fixed, "search": search, "resume": out.exists()}
    trials = [dict(zip(PICKER_SPACE, values, strict=True)) for values in PICKER_TRIALS]
    sweep = run_sweep("selector", train, val, out, space=PICKER_SPACE, only=trials, **options)
    # A trial keeps its warm start if that led, which it may do by mere chance.
    reinforced = [each for each in ranked(sweep) if each.best and each.best["step"]]
    if not reinforced:
        raise SystemExit(f"{out}: reinforcement learning improved no trial's picker")
    ship_policy(trial_folder(out, reinforced[0].trial.choice))


def picker_settings(scratch: Path) -> SelectorSettings:
    """They start from the shipped scorer, with a picker that is untrained."""
    torch.manual_seed(0)
    shipped, untrained = SavedModel.load(None), Picker(layers=1)
    untrained.set_price(SelectorSettings().word_price)
    scorer = replace(shipped, folder=scratch.resolve() / "scorer")
    scorer.write(with_picker(shipped.weights(), "passages", untrained.weights()))
    return SelectorSettings.for_training(PICKER_SETTINGS | {"start": str(scorer.folder)})


def confidence(data: Data, out: Path) -> None:
    """Of the fast reader. Its scorers that need no reader's features serve other readers too."""
    english = [e for e in data.offices(out.parent) if not is_foreign(e.question + e.document.text)]
    examples = [*data.train(scaled(CONFIDENCE_MIX, 0.4), held_out=True), *english]
    scorers = ship_calibration(FAST, examples, out, withheld=0.07)
    save_calibration([each for each in scorers if not each.needs & OF_LIKELIHOOD], SHIPPED / OTHER)


def chat(data: Data, out: Path) -> None:
    examples = [*data.offices(out.parent), *data.train(CHAT_STORIES, held_out=True)]
    ship_calibration(CHAT, examples, out, withheld=0.03)


def large(data: Data, out: Path) -> None:
    examples = data.train(scaled(CONFIDENCE_MIX, 0.5), held_out=True)
    ship_calibration(LARGE, examples, out, withheld=0.07)


def ship_calibration(
    reader: str, examples: list[Example], out: Path, withheld: float
) -> list[Scorer]:
    settings = ConfidenceSettings(reader=reader, questions=len(examples), withheld=withheld)
    fit_confidence(settings, examples, out, None)
    save_calibration(scorers := load_calibration(out), SHIPPED / reader)
    return scorers


def ship_policy(folder: Path) -> None:
    model = SavedModel.load(folder)
    settings = model.settings.with_changes(
        reader=CHAT, start="untrained", sample_size=6, stop_at=0.9
    )
    SavedModel(DEFAULT_MODEL, settings, model.features).write(model.weights())


def once(out: Path, make: Callable[[Path], object]) -> Path:
    if not (done := out.with_suffix(".done")).exists():
        make(out)
        done.touch()
    return out


STEPS = {step.__name__: step for step in (warm, reader, picker, confidence, chat, large)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=list(STEPS))
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("zoomqa").setLevel(logging.INFO)
    data = Data(options.data)
    for step in options.steps:
        logging.getLogger("zoomqa").info("step: %s", step)
        once(options.out / step, partial(STEPS[step], data))


if __name__ == "__main__":
    main()
