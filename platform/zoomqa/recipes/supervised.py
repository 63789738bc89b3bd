"""What the recipes of the Ray Train loop share: `reader`, `conznet` and `why`."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import TypeVar

from zoomqa.cluster.resources import Share, worker_share
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example
from zoomqa.recipes.model import ModelRecipe
from zoomqa.settings import LoopSettings
from zoomqa.training import supervised
from zoomqa.training.corpus import Corpus
from zoomqa.training.module import Job
from zoomqa.training.plan import batch_count
from zoomqa.training.run import Row, Run, best_row

Own = TypeVar("Own", bound=LoopSettings)


class SupervisedRecipe(ModelRecipe[Own, Corpus]):
    @abstractmethod
    def job(self, corpus: Corpus) -> Job:
        """From a corpus that may have been prepared for a lower θ or a larger sample size."""

    def check(self, train: Sequence[Example], workers: int, gpus: float | None) -> None:
        if gpus is not None and not workers:
            raise ZoomQAError("--gpus is each worker's share, so it needs --workers")
        if workers > (smallest := len(train) // batch_count(len(train), self.settings)):
            raise ZoomQAError(
                f"a batch has as few as {smallest} questions, which {workers} workers can't share; "
                "raise batch_size, or use fewer workers"
            )

    def share(self, workers: int, gpus: float | None) -> Share:
        return worker_share(f"--workers {workers}", workers, gpus=gpus)

    def validations(
        self, prepared: Corpus, run: Run, *, workers: int, share: Share | None
    ) -> Iterator[Row]:
        job = self.job(prepared)
        return supervised.validations(job, run, workers=workers, share=share or Share())

    def summary(self, history: Sequence[Row]) -> str:
        best = best_row(history, self.settings.metric)
        return (
            f"The best model by {self.settings.metric} (ROUGE-L {best['val_rougeL']:.1f}, "
            f"perplexity {best['val_perplexity']:.1f}, after {best['step']:,} questions) is saved"
        )
