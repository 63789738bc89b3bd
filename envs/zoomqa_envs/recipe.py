"""The `selector` recipe: from question-answer pairs to a saved model."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import ClassVar

import torch
from tqdm import tqdm

from zoomqa.cluster.shares import Share, worker_share
from zoomqa.core.batches import batched
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example
from zoomqa.index.index import Index
from zoomqa.metrics.rouge import rouge
from zoomqa.readers import load_reader
from zoomqa.readers.base import check_language
from zoomqa.recipes.model import ModelRecipe
from zoomqa.selectors.base import Ranking
from zoomqa.selectors.features import all_features, features_of
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.run import Row, Run, best_row
from zoomqa_envs.policy import Policy
from zoomqa_envs.questions import QuestionBank
from zoomqa_envs.rllib import algorithms
from zoomqa_envs.task import Episode, Task
from zoomqa_envs.warm_start import warm_start

logger = logging.getLogger("zoomqa.train")

_VALIDATION_BATCH = 64
_MAX_BATCH_BYTES = 2 << 30


@dataclass(frozen=True)
class Banks:
    train: QuestionBank
    val: QuestionBank


class SelectorRecipe(ModelRecipe[SelectorSettings, Banks]):
    options: ClassVar = ("workers", "resume", "address", "index", "unanswerable")
    default_workers = 0
    always_on_ray = True
    reserves_workers = False  # RLlib's runners go inside the trial's reservation.
    paper_grid: ClassVar = {"sample_size": [1, 3, 5, 7]}

    def check(self, train: Sequence[Example], workers: int, gpus: float | None) -> None:
        algorithms.episodes_per_runner(self.settings, workers)
        _first_policy(self.settings)
        _with_a_choice(QuestionBank(train, self.settings), self.settings)

    def share(self, workers: int, gpus: float | None) -> Share:
        return worker_share(f"--workers {workers}", workers, cpus=1, split_gpus=True)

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
        trainer = _Trainer(settings, val, run, share)
        run.begin()
        if not run.history:
            if settings.warm_start:
                warm_start(trainer.policy, bank, passes=settings.warm_start, seed=settings.seed)
            yield trainer.validate(episodes=0)
        yield from trainer.reinforce(bank, workers)

    def summary(self, history: Sequence[Row]) -> str:
        first, last, best = history[0], history[-1], best_row(history, self.settings.metric)
        return (
            f"Validation ROUGE-L was {first['val_rougeL']:.1f} before reinforcement learning and "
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


class _Trainer:
    def __init__(
        self, settings: SelectorSettings, val: QuestionBank, run: Run, share: Share | None
    ) -> None:
        self.policy = _first_policy(settings)
        self._settings, self._run, self._share = settings, run, share
        reader = load_reader(settings.judge, share.threads if share else None)
        self._val = Task(val, reader=reader, sample_size=settings.sample_size)

    def reinforce(self, bank: QuestionBank, workers: int) -> Iterator[Row]:
        settings, run = self._settings, self._run
        size = settings.batch_size
        total = math.ceil(settings.epochs * len(bank) / size) * size
        if run.step >= total:
            return
        # A resumed run must not replay the questions that it began with.
        seed = (settings.seed + run.step) % 2**31
        with (
            algorithms.running_algorithm(
                settings, bank, settings.judge, workers=workers, seed=seed, share=self._share
            ) as algorithm,
            tqdm(
                total=total, initial=run.step, desc="training", unit="episode", disable=None
            ) as bar,
        ):
            best = SavedModel.load(run.folder)
            # A checkpoint from before a feature was added has another shape.
            if run.checkpoint.exists() and features_of(best) == self.policy.features:
                algorithm.learner_group.restore_from_path(str(run.checkpoint.resolve()))
                algorithms.share_weights(algorithm)
            else:
                self.policy.start_from(best)
                algorithms.set_policy_weights(algorithm, self.policy.weights())
            rewards = []
            for episodes in range(run.step + size, total + 1, size):
                rewards.append(100 * algorithms.mean_reward_of_an_update(algorithm))
                bar.set_postfix(reward=f"{fmean(rewards):.1f}", refresh=False)
                bar.update(size)
                if episodes - run.step >= settings.validate_every or episodes == total:
                    self.policy.load(algorithms.policy_weights(algorithm))
                    yield self.validate(
                        episodes, algorithm.learner_group.save_to_path, train_reward=fmean(rewards)
                    )
                    rewards = []

    def validate(
        self,
        episodes: int,
        save_checkpoint: Callable[[Path], object] | None = None,
        **figures: float,
    ) -> Row:
        """Scores the policy's best regions, as `ask` picks them, and keeps it if it leads."""
        task, bank, metric = self._val, self._val.bank, self._settings.metric
        rankings = (
            Ranking(bank.regions[question], self.policy.probabilities(bank.features(question)))
            for question in range(len(bank))
        )
        played = [
            Episode(q, 0, ranking.decided(task.sample_size, self._settings.stop_at))
            for q, ranking in enumerate(rankings)
        ]
        # In pieces, to show progress and because Ctrl-C can't interrupt a call of the reader.
        batches = batched(played, _VALIDATION_BATCH)
        progress = tqdm(batches, desc="validating", unit="batch", disable=None, leave=False)
        rewards = [reward for batch in progress for reward in task.judge(batch)]
        pairs = zip(played, bank.examples, strict=True)
        scores = {
            "val_rougeL": [rouge(e.answer or "", asked.answers)["rougeL"] for e, asked in pairs],
            "val_reward": rewards,
        }
        means = {name: 100 * fmean(each) for name, each in scores.items()}
        if self._run.is_best(metric, means[metric]):
            model = SavedModel(self._run.folder, self._settings, self.policy.features)
            model.write(self.policy.weights())
            self._run.keep_scores(scores[metric])
        return self._run.record(episodes, means | figures, save_checkpoint)


def _first_policy(settings: SelectorSettings) -> Policy:
    torch.manual_seed(settings.seed)
    policy = Policy(features=all_features(), width=settings.width, layers=settings.layers)
    if settings.start != "untrained":
        policy.start_from(SavedModel.load(settings.start))
    return policy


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
    if settings.batch_size * episode_bytes > _MAX_BATCH_BYTES:
        raise ZoomQAError(
            f"a document has {max(sizes):,} regions, too many for this batch_size; "
            f"set it to {_MAX_BATCH_BYTES // episode_bytes} or less, or set chunk_words"
        )
    return kept
