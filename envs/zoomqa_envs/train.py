"""The `selector` recipe: from question-answer pairs to a saved model."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from zoomqa.cluster import ray_session
from zoomqa.cluster.shares import Share, worker_share
from zoomqa.core.batches import batched
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example
from zoomqa.index.index import Index, open_index
from zoomqa.metrics.rouge import rouge
from zoomqa.readers import load_reader
from zoomqa.readers.base import check_language
from zoomqa.selectors.base import Ranking
from zoomqa.selectors.features import FEATURES
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.run import Row, Run, fingerprint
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


def train_selector(
    settings: SelectorSettings,
    train: Sequence[Example],
    val: Sequence[Example],
    out: Path,
    *,
    workers: int = 0,
    resume: bool = False,
    address: str | None = None,
    index: Index | str | None = None,
) -> list[Row]:
    """Leaves the model that did best on `val` in `out`, and returns the validation history."""
    algorithms.episodes_per_runner(settings, workers)
    _first_policy(settings)
    opened = open_index(index)
    _with_a_choice(QuestionBank(train, settings, opened), settings)  # Refuse before the slow work.
    with (
        Run.open(out, settings, fingerprint(train, val), resume=resume) as run,
        ray_session(address),
        logging_redirect_tqdm([logging.getLogger("zoomqa")]),
    ):
        share = None
        if workers:
            share = worker_share(f"--workers {workers}", workers, cpus=1, split_gpus=True)
        banks = prepare(settings, train, val, opened)
        for _ in validations(settings, banks, run, workers=workers, share=share):
            pass
        run.finish()
        return run.history


def prepare(
    settings: SelectorSettings,
    train: Sequence[Example],
    val: Sequence[Example],
    index: Index | None,
) -> Banks:
    """The slow work before training. It also serves a higher θ, and any sample size."""
    check_language(load_reader(settings.judge, threads=1), [*train, *val])
    logger.info("encoding %d training and %d validation questions", len(train), len(val))
    banks = Banks(QuestionBank(train, settings, index), QuestionBank(val, settings, index))
    banks.train.prepare()
    banks.val.prepare()
    return banks


def validations(
    settings: SelectorSettings, banks: Banks, run: Run, *, workers: int, share: Share | None
) -> Iterator[Row]:
    """Trains, and yields each validation once it is recorded. Stop iterating to stop early."""
    bank = banks.train.narrowed(_with_a_choice(banks.train, settings), settings.theta)
    if len(bank) < len(banks.train):
        logger.warning(
            "left out %d training questions whose documents have no more than %d regions",
            len(banks.train) - len(bank),
            settings.sample_size,
        )
    val = banks.val.narrowed(range(len(banks.val)), settings.theta)
    trainer = _Trainer(settings, val, run, share)
    run.begin()
    if not run.history:
        if settings.warm_start:
            warm_start(trainer.policy, bank, passes=settings.warm_start, seed=settings.seed)
        yield trainer.validate(episodes=0)
    yield from trainer.reinforce(bank, workers)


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
            if run.checkpoint.exists():
                algorithm.learner_group.restore_from_path(str(run.checkpoint.resolve()))
                algorithms.share_weights(algorithm)
            else:
                algorithms.set_policy_weights(algorithm, SavedModel.load(run.folder).weights())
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
            Episode(q, 0, ranking.best(ranking.enough(task.sample_size, self._settings.stop_at)))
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
            SavedModel(self._run.folder, self._settings).write(self.policy.weights())
            self._run.keep_scores(scores[metric])
        return self._run.record(episodes, means | figures, save_checkpoint)


def _first_policy(settings: SelectorSettings) -> Policy:
    torch.manual_seed(settings.seed)
    policy = Policy(width=settings.width, layers=settings.layers)
    if settings.start != "untrained":
        policy.load(SavedModel.load(settings.start).weights())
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
    episode_bytes = (settings.sample_size + 1) * max(sizes) * len(FEATURES) * 4
    if settings.batch_size * episode_bytes > _MAX_BATCH_BYTES:
        raise ZoomQAError(
            f"a document has {max(sizes):,} regions, too many for this batch_size; "
            f"set it to {_MAX_BATCH_BYTES // episode_bytes} or less, or set chunk_words"
        )
    return kept
