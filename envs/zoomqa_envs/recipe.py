"""The `selector` recipe: from question-answer pairs to a saved model."""

import logging
import math
from collections.abc import Iterator, Sequence
from typing import ClassVar

from zoomqa.cluster.resources import Share
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example
from zoomqa.index.index import Index
from zoomqa.pretrained.gpu import reading_share
from zoomqa.readers import load_reader
from zoomqa.readers.base import check_language
from zoomqa.recipes.base import TrainingJob
from zoomqa.recipes.gain import Gain
from zoomqa.recipes.model import ModelRecipe, Starting
from zoomqa.settings import SelectorSettings
from zoomqa.training.run import Row, Run, best_row
from zoomqa_envs.questions import QuestionBank
from zoomqa_envs.rewards import reward_class
from zoomqa_envs.trainer import Prepared, Trainer, first_scorer, unit_for

logger = logging.getLogger("zoomqa.train")


class SelectorRecipe(ModelRecipe[SelectorSettings, Prepared]):
    options: ClassVar = ("workers", "resume", "address", "index", "unanswerable")
    default_workers = 0
    reserves_workers = False  # RLlib's runners go inside the trial's reservation.
    paper_grid: ClassVar = {"sample_size": [1, 3, 5, 7]}

    @property
    def always_on_ray(self) -> bool:
        return self.settings.epochs > 0

    def train(self, job: TrainingJob, starting: Starting | None = None) -> str:
        if not self.settings.needs_reader:
            return super().train(job)
        gain = Gain(job.index, self.settings.reader)
        return f"{super().train(job, gain.begin)}\n{gain.of(job.out)}"

    def check(self, train: Sequence[Example], workers: int, gpus: float | None) -> None:
        size = self.settings.batch_size
        if workers and size % workers:
            raise ZoomQAError(
                f"batch_size={size} can't be shared by {workers} workers; "
                f"try --set batch_size={math.ceil(size / workers) * workers}"
            )
        first_scorer(self.settings)
        _trainable_questions(QuestionBank(train, self.settings), self.settings)

    def share(self, workers: int, gpus: float | None) -> Share:
        return reading_share(f"--workers {workers}", workers, cpus=1)

    def prepare(
        self, train: Sequence[Example], val: Sequence[Example], index: Index | None
    ) -> Prepared:
        settings = self.settings
        if settings.needs_reader:
            check_language(load_reader(settings.rewarded_reader, threads=1), [*train, *val])
        prepared = Prepared(QuestionBank(train, settings, index), val, index)
        if settings.freeze_scorer:
            prepared.bank([*train, *val], settings)
        elif settings.warm_start:
            prepared.train.prepare()
        return prepared

    def validations(
        self, prepared: Prepared, run: Run, *, workers: int, share: Share | None
    ) -> Iterator[Row]:
        questions = _trainable_questions(prepared.train, self.settings)
        if left_out := len(prepared.train) - len(questions):
            logger.warning(
                "left out %d training questions, whose documents have no more than %d regions, or "
                "whose answers have no words to look for",
                left_out,
                self.settings.sample_size,
            )
        trainer = Trainer(self.settings, prepared, run, share)
        run.begin()
        yield from trainer.train(questions, workers)

    def summary(self, history: Sequence[Row]) -> str:
        first, last, best = history[0], history[-1], best_row(history, self.settings.metric)
        if self.settings.needs_reader:
            name, subject = "val_rougeL", "The reader's own words had a ROUGE-L"
        else:
            name, subject = "val_recall", "The picks had a recall"
        return (
            f"{subject} of {first[name]:.1f} at the start, and "
            f"{last[name]:.1f} after {last['step']:,} episodes.\n"
            f"The best policy ({best[name]:.1f}, in {best['val_words']:.0f} words, "
            f"at episode {best['step']:,}) is saved"
        )

    def inert_settings(self) -> set[str]:
        inert = set()
        if not self.settings.causal_features:
            inert.add("theta")
        if self.settings.start != "untrained":  # Trained weights fit one depth only.
            inert.add("layers")
        if unit_for(self.settings) == "passages":
            inert.add("sample_size")
        return inert


def _trainable_questions(bank: QuestionBank, settings: SelectorSettings) -> list[int]:
    """The questions that leave the policy a choice, and whose reward depends on it."""
    kept = [n for n, regions in enumerate(bank.regions) if len(regions) > settings.sample_size]
    if not kept:
        raise ZoomQAError(
            f"no training document has more than sample_size={settings.sample_size} regions, "
            "so there is nothing to choose; use longer documents or a smaller sample_size"
        )
    reward = reward_class(settings.reward)
    kept = [question for question in kept if reward.applies_to(bank.examples[question])]
    if not kept:
        raise ZoomQAError("no answer has words to look for in its document; add --set reward=rouge")
    return kept
