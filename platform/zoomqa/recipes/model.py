"""A recipe that validates as it trains, and so can be resumed and swept."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from tqdm.contrib.logging import logging_redirect_tqdm

from zoomqa.cluster import ray_session
from zoomqa.cluster.resources import Share
from zoomqa.data.examples import Example
from zoomqa.index.index import Index, open_index
from zoomqa.recipes.base import Recipe, TrainingJob
from zoomqa.settings import ModelSettings
from zoomqa.training.run import Row, Run, fingerprint

logger = logging.getLogger("zoomqa.train")

Own = TypeVar("Own", bound=ModelSettings)
Prepared = TypeVar("Prepared")
# It gets the validation questions, after the quick checks and before the slow work.
Starting = Callable[[Sequence[Example]], None]


class ModelRecipe(Recipe, ABC, Generic[Own, Prepared]):
    options: ClassVar[tuple[str, ...]] = ("workers", "gpus", "resume", "address", "index")
    default_workers: ClassVar[int] = 1
    reserves_workers: ClassVar[bool] = True  # Or else a trial has to reserve them for it.
    paper_grid: ClassVar[Mapping[str, list[Any]]] = {}

    def __init__(self, settings: Own) -> None:
        self.settings = settings

    @abstractmethod
    def check(self, train: Sequence[Example], workers: int, gpus: float | None) -> None:
        """Refuses what can't be trained, before the slow work."""

    @abstractmethod
    def share(self, workers: int, gpus: float | None) -> Share:
        """What each of one or more workers gets."""

    @abstractmethod
    def prepare(
        self, train: Sequence[Example], val: Sequence[Example], index: Index | None
    ) -> Prepared:
        """The slow work before training, which a sweep does once: see `settings.preparation`."""

    @abstractmethod
    def validations(
        self, prepared: Prepared, run: Run, *, workers: int, share: Share | None
    ) -> Iterator[Row]:
        """Trains, and yields each validation once it is recorded. Stop iterating to stop early."""

    @abstractmethod
    def summary(self, history: Sequence[Row]) -> str: ...

    @property
    def always_on_ray(self) -> bool:
        """Even with no workers."""
        return False

    def inert_settings(self) -> set[str]:
        """Those that a built-in search space leaves out, as they can't affect this run."""
        return set()

    def train(self, job: TrainingJob, starting: Starting | None = None) -> str:
        history = self.fit(
            *job.datasets(),
            job.out,
            workers=job.workers,
            gpus=job.gpus,
            resume=job.resume,
            address=job.address,
            index=job.index,
            starting=starting,
        )
        return f"{self.summary(history)} in {job.out}."

    def fit(
        self,
        train: Sequence[Example],
        val: Sequence[Example],
        out: Path,
        *,
        workers: int | None = None,
        gpus: float | None = None,
        resume: bool = False,
        address: str | None = None,
        index: Index | str | None = None,
        starting: Starting | None = None,
    ) -> list[Row]:
        """Leaves the model that did best on `val` in `out`, and returns the validation history."""
        workers = self.default_workers if workers is None else workers
        self.check(train, workers, gpus)
        opened = open_index(index)
        with (
            Run.open(out, self.settings, fingerprint(train, val), resume=resume) as run,
            ray_session(address) if workers or self.always_on_ray else nullcontext(),
            logging_redirect_tqdm([logging.getLogger("zoomqa")]),
        ):
            share = self.share(workers, gpus) if workers else None
            if starting:
                starting(val)
            logger.info("preparing %d training and %d validation questions", len(train), len(val))
            prepared = self.prepare(train, val, opened)
            for _ in self.validations(prepared, run, workers=workers, share=share):
                pass
            run.finish()
            return run.history
