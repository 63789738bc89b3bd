"""The `selector` recipe: from question-answer pairs to a saved model."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from zoomqa.cluster.shares import Share
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example
from zoomqa.index.index import Index
from zoomqa.pretrained.gpu import reading_share
from zoomqa.readers import load_reader
from zoomqa.readers.base import check_language
from zoomqa.recipes.base import Order
from zoomqa.recipes.gain import Gain
from zoomqa.recipes.model import ModelRecipe, Starting
from zoomqa.settings import SelectorSettings
from zoomqa.training.run import Row, Run, best_row
from zoomqa_envs.questions import QuestionBank
from zoomqa_envs.trainer import Trainer, first_policy

logger = logging.getLogger("zoomqa.train")

_MAX_BATCH_BYTES = 2 << 30


@dataclass(frozen=True)
class Banks:
    train: QuestionBank
    val: QuestionBank


class SelectorRecipe(ModelRecipe[SelectorSettings, Banks]):
    options: ClassVar = ("workers", "resume", "address", "index", "unanswerable")
    default_workers = 0
    reserves_workers = False  # RLlib's runners go inside the trial's reservation.
    paper_grid: ClassVar = {"sample_size": [1, 3, 5, 7]}

    @property
    def always_on_ray(self) -> bool:
        return self.settings.algorithm != "replay"

    def train(self, order: Order, starting: Starting | None = None) -> str:
        gain = Gain(order.index, self.settings.reader)
        return f"{super().train(order, gain.begin)}\n{gain.of(order.out)}"

    def check(self, train: Sequence[Example], workers: int, gpus: float | None) -> None:
        size, unit = self.settings.batch_size, self.settings.episodes_in_step(workers)
        if size % unit:
            raise ZoomQAError(
                f"batch_size={size} can't be shared by {workers} workers; "
                f"try --set batch_size={math.ceil(size / unit) * unit}"
            )
        first_policy(self.settings)
        _with_a_choice(QuestionBank(train, self.settings), self.settings)

    def share(self, workers: int, gpus: float | None) -> Share:
        return reading_share(f"--workers {workers}", workers, cpus=1)

    def prepare(
        self, train: Sequence[Example], val: Sequence[Example], index: Index | None
    ) -> Banks:
        settings = self.settings
        check_language(load_reader(settings.judge, threads=1), [*train, *val])
        banks = Banks(QuestionBank(train, settings, index), QuestionBank(val, settings, index))
        banks.train.prepare()
        banks.val.prepare()
        return banks

    def validations(
        self, prepared: Banks, run: Run, *, workers: int, share: Share | None
    ) -> Iterator[Row]:
        settings = self.settings
        bank = prepared.train.narrowed(_with_a_choice(prepared.train, settings), settings.theta)
        if len(bank) < len(prepared.train):
            logger.warning(
                "left out %d training questions whose documents have no more than %d regions",
                len(prepared.train) - len(bank),
                settings.sample_size,
            )
        val = prepared.val.narrowed(range(len(prepared.val)), settings.theta)
        trainer = Trainer(settings, val, run, share)
        run.begin()
        yield from trainer.begin(bank)
        yield from trainer.reinforce(bank, workers)

    def summary(self, history: Sequence[Row]) -> str:
        first, last, best = history[0], history[-1], best_row(history, self.settings.metric)
        return (
            f"The reader's own words had a ROUGE-L of {first['val_rougeL']:.1f} at the start, and "
            f"{last['val_rougeL']:.1f} after {last['step']:,} episodes.\n"
            f"The best policy ({best['val_rougeL']:.1f}, at episode {best['step']:,}) is saved"
        )

    def inert_settings(self) -> set[str]:
        inert = set()
        if not self.settings.causal_features:
            inert.add("theta")
        if self.settings.start != "untrained":  # Trained weights fit one depth only.
            inert.add("layers")
        return inert


def _with_a_choice(bank: QuestionBank, settings: SelectorSettings) -> list[int]:
    """The questions that leave the policy a choice."""
    sizes = [len(regions) for regions in bank.regions]
    kept = [question for question, size in enumerate(sizes) if size > settings.sample_size]
    if not kept:
        raise ZoomQAError(
            f"no training document has more than sample_size={settings.sample_size} regions, "
            "so there is nothing to choose; use longer documents or a smaller sample_size"
        )
    episode_bytes = (settings.sample_size + 1) * max(sizes) * len(bank.feature_names) * 4
    if settings.algorithm != "replay" and settings.batch_size * episode_bytes > _MAX_BATCH_BYTES:
        raise ZoomQAError(
            f"a document has {max(sizes):,} regions, too many for this batch_size; "
            f"set it to {_MAX_BATCH_BYTES // episode_bytes} or less, or set chunk_words"
        )
    return kept
