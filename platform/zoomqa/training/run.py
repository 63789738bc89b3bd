"""A training run's folder: its history, logs, learning curve and checkpoint."""

import hashlib
import logging
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import exclusive
from zoomqa.core.versions import read_versioned, write_versioned
from zoomqa.data.examples import Example
from zoomqa.settings import RecipeSettings
from zoomqa.settings.upgrades import translated

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
_RECORD = "run.json"
_SCORES = "val-scores.json"
_MAY_CHANGE_ON_RESUME = {"epochs", "validate_every", "slow_questions"}

Row = dict[str, float]  # The figures of one validation.


def saved_settings(folder: Path) -> dict[str, Any]:
    """The settings of the run in `folder`, so that resuming needn't repeat them."""
    record = folder / _RECORD
    return read_versioned(record, FORMAT_VERSION)["settings"] if record.exists() else {}


def saved_history(folder: Path) -> list[Row]:
    record = folder / _RECORD
    return read_versioned(record, FORMAT_VERSION)["history"] if record.exists() else []


def saved_scores(folder: Path) -> list[float]:
    """The best model's score for each validation question."""
    return read_versioned(folder / _SCORES, FORMAT_VERSION)["scores"]


def remove_checkpoints(folder: Path) -> None:
    """Some are pickles, which have no place in a finished model."""
    shutil.rmtree(folder / "checkpoints", ignore_errors=True)


def objective(metric: str, value: float) -> float:
    """The value, turned so that more is better."""
    return -value if metric == "val_perplexity" else value


def best_row(history: Sequence[Row], metric: str) -> Row:
    return max(history, key=lambda row: objective(metric, row[metric]))


def require_empty(folder: Path, record: str = _RECORD) -> None:
    if any(not path.name.startswith(".") for path in folder.glob("*")):
        advice = "add --resume to go on, or " if (folder / record).exists() else ""
        raise ZoomQAError(f"{folder}: is not empty; {advice}choose another --out")


def fingerprint(*datasets: Sequence[Example]) -> str:
    digest = hashlib.sha256()
    for examples in datasets:
        digest.update(repr([(e.question, e.answers) for e in examples]).encode())
        for document in dict.fromkeys(example.document for example in examples):
            digest.update(document.text.encode())
    return digest.hexdigest()


class Run:
    """`run.json` is replaced last at each step, so what it says is always on disk."""

    def __init__(self, folder: Path, settings: RecipeSettings, data: str) -> None:
        self.folder = folder
        self.history: list[Row] = []
        self.draws_curve = True
        self._started, self._recipe = time.monotonic(), settings.recipe
        self._identity: dict[str, Any] = {"settings": settings.model_dump(), "data": data}

    @classmethod
    @contextmanager
    def open(
        cls, folder: Path, settings: RecipeSettings, data: str, *, resume: bool
    ) -> Iterator["Run"]:
        with exclusive(folder):
            run = cls(folder, settings, data)
            if resume and (folder / _RECORD).exists():
                run._restore()
            else:
                require_empty(folder)
            yield run

    @property
    def step(self) -> int:
        return int(self.history[-1]["step"]) if self.history else 0

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoints" / str(self.step)

    def is_best(self, metric: str, value: float) -> bool:
        score = objective(metric, value)
        return all(score > objective(metric, row[metric]) for row in self.history)

    def keep_scores(self, scores: Sequence[float]) -> None:
        write_versioned(self.folder / _SCORES, FORMAT_VERSION, {"scores": list(scores)})

    def begin(self) -> None:
        """Marks the folder as a run's, so that a kill from here on can be resumed."""
        write_versioned(
            self.folder / _RECORD, FORMAT_VERSION, {**self._identity, "history": self.history}
        )

    def record(
        self,
        step: int,
        figures: Mapping[str, float],
        save_checkpoint: Callable[[Path], object] | None = None,
    ) -> Row:
        from tensorboardX import SummaryWriter

        figures = {**figures, "seconds": time.monotonic() - self._started}
        self.history.append({"step": step, **figures})
        if self.draws_curve:  # Matplotlib takes a second to import, and no trial needs it.
            from zoomqa.training.curves import draw_learning_curve

            draw_learning_curve(self.history, self.folder / "learning-curve.png")
        if save_checkpoint:
            shutil.rmtree(self.checkpoint, ignore_errors=True)  # Half written before a kill.
            save_checkpoint(self.checkpoint.resolve())
        self.begin()
        for stale in set(self.checkpoint.parent.glob("*")) - {self.checkpoint}:
            shutil.rmtree(stale)
        with SummaryWriter(str(self.folder / "tensorboard"), filename_suffix=f".{step}") as board:
            for name, value in figures.items():
                board.add_scalar(name, value, step)
        logger.info("%7d  %s", step, "  ".join(f"{n} {v:.2f}" for n, v in figures.items()))
        return self.history[-1]

    def finish(self) -> None:
        remove_checkpoints(self.folder)

    def _restore(self) -> None:
        record = read_versioned(self.folder / _RECORD, FORMAT_VERSION)
        if record["data"] != self._identity["data"]:
            raise ZoomQAError(f"{self.folder}: can't resume, as that run had other data")
        for name, before in translated(self._recipe, record["settings"]).items():
            if name not in _MAY_CHANGE_ON_RESUME and self._identity["settings"].get(name) != before:
                raise ZoomQAError(f"{self.folder}: can't resume, as that run had {name}={before}")
        self.history = record["history"]
        self._started -= self.history[-1]["seconds"] if self.history else 0
