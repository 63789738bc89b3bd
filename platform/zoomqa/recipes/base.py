"""What `zoomqa train` asks of a recipe."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Protocol

from zoomqa.data.examples import Example
from zoomqa.metrics.intervals import Estimate
from zoomqa.training.examples import load_splits

Figures = dict[str, dict[str, Estimate]]  # A row of estimates for each system.


@dataclass(frozen=True)
class TrainingJob:
    train: str
    val: str  # Empty only for a recipe that can split its own off.
    out: Path
    workers: int | None = None
    gpus: float | None = None
    resume: bool = False
    address: str | None = None
    index: str | None = None
    unanswerable: bool = False

    def datasets(self) -> tuple[list[Example], list[Example]]:
        return load_splits(self.train, self.val, unanswerable=self.unanswerable, index=self.index)


class Recipe(Protocol):
    """It is constructed from its settings."""

    options: ClassVar[tuple[str, ...]]  # Those optional parts of a job that it has a use for.

    def train(self, job: TrainingJob) -> str | Figures:
        """Leaves its result in `job.out`, and returns what to tell the user."""
