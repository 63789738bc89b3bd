"""What a recipe gives the training loop."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from torch import Tensor, nn

from zoomqa.data.items import Item
from zoomqa.settings import LoopSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.group import WorkerGroup


@dataclass(frozen=True)
class Step:
    """What a module needs to know of an update, besides its items."""

    group: WorkerGroup
    seeds: Sequence[int]  # One for each item, the same however many workers there are.
    pretraining: bool = False


class Evaluation(NamedTuple):
    answer: str
    negative_log_likelihood: float  # Of the first reference.
    tokens: int


class TrainingModule(nn.Module, ABC):
    @abstractmethod
    def forward(self, items: Sequence[Item], step: Step) -> dict[str, Tensor]:
        """The `loss` of each item's first answer, and any other figures. Shapes: (items,)."""

    @abstractmethod
    def evaluate(self, items: Sequence[Item]) -> list[Evaluation]: ...

    @abstractmethod
    def length(self, item: Item) -> tuple[int, ...]:
        """Items that are close in this share a batch, so that little of it is padding."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Writes a saved model."""


@dataclass(frozen=True)
class Job:
    """All that the loop trains on. It is sent to every worker."""

    settings: LoopSettings
    train: list[Item]
    val: list[Item]
    # Takes a saved model to go on from, if any, and whether precision is mixed.
    build: Callable[[Path | None, bool], TrainingModule]
    pretrained: bool = False  # If so it is large, and already has answers worth validating.
    selector: SavedModel | None = None  # What picked the regions. It is saved with the model.
