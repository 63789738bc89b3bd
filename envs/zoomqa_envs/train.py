"""The `selector` recipe: from question-answer pairs to a saved model."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import torch
from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from zoomqa.cluster import ray_session, require_resources
from zoomqa.data.examples import Example
from zoomqa.errors import ZoomQAError
from zoomqa.index.index import Index, open_index
from zoomqa.metrics.rouge import rouge
from zoomqa.pipeline import check_language, queries_of
from zoomqa.readers import load_reader
from zoomqa.readers.base import Reader
from zoomqa.saved import SavedModel
from zoomqa.selectors.base import Ranking
from zoomqa.selectors.features import FEATURES
from zoomqa.selectors.lexical import RegionTable
from zoomqa.selectors.policy import Policy
from zoomqa.settings import SelectorSettings
from zoomqa.training.run import Run, fingerprint
from zoomqa_envs.questions import QuestionBank
from zoomqa_envs.rllib import algorithms
from zoomqa_envs.task import Episode, Task
from zoomqa_envs.warm_start import warm_start

logger = logging.getLogger("zoomqa.train")

METRIC = "val_rougeL"
_VALIDATION_BATCH = 64
_MAX_BATCH_BYTES = 2 << 30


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
) -> list[dict[str, float]]:
    """Leaves the model that did best on `val` in `out`, and returns the validation history."""
    started = time.monotonic()
    algorithms.episodes_per_runner(settings, workers)
    policy = _first_policy(settings)
    index = open_index(index)
    with Run.open(out, settings, fingerprint(train, val), resume=resume) as run:
        reader = load_reader(settings.judge)
        check_language(reader, [*train, *val])
        bank = QuestionBank(_with_a_choice(train, settings), settings, index)
        val_bank = QuestionBank(val, settings, index)
        with ray_session(address), logging_redirect_tqdm([logging.getLogger("zoomqa")]):
            require_resources(f"--workers {workers}", CPU=workers)
            logger.info("encoding %d training and %d validation questions", len(bank), len(val))
            bank.prepare()
            val_bank.prepare()
            trainer = _Trainer(settings, policy, reader, val_bank, run, started)
            run.begin()
            if not run.history:
                if settings.warm_start:
                    warm_start(policy, bank, passes=settings.warm_start, seed=settings.seed)
                trainer.validate(episodes=0)
            trainer.reinforce(bank, workers)
        run.finish()
        return run.history


class _Trainer:
    def __init__(
        self,
        settings: SelectorSettings,
        policy: Policy,
        reader: Reader,
        val: QuestionBank,
        run: Run,
        started: float,
    ) -> None:
        self._settings, self._policy, self._run = settings, policy, run
        self._started = started - (run.history[-1]["seconds"] if run.history else 0)
        self._val = Task(val, reader=reader, sample_size=settings.sample_size)

    def reinforce(self, bank: QuestionBank, workers: int) -> None:
        settings, run = self._settings, self._run
        size = settings.batch_size
        total = math.ceil(settings.epochs * len(bank) / size) * size
        if run.step >= total:
            return
        # A resumed run must not replay the questions that it began with.
        seed = (settings.seed + run.step) % 2**31
        with (
            algorithms.running_algorithm(
                settings, bank, settings.judge, workers=workers, seed=seed
            ) as algorithm,
            tqdm(
                total=total, initial=run.step, desc="training", unit="episode", disable=None
            ) as bar,
        ):
            if run.checkpoint.exists():
                algorithm.learner_group.restore_from_path(str(run.checkpoint.resolve()))
                algorithms.share_weights(algorithm)
            else:
                algorithms.set_policy_weights(algorithm, SavedModel.load(run.folder).weights)
            rewards = []
            for episodes in range(run.step + size, total + 1, size):
                rewards.append(100 * algorithm.train()["env_runners"]["episode_return_mean"])
                bar.set_postfix(reward=f"{fmean(rewards):.1f}", refresh=False)
                bar.update(size)
                if episodes - run.step >= settings.validate_every or episodes == total:
                    self._policy.load(algorithms.policy_weights(algorithm))
                    self.validate(
                        episodes, algorithm.learner_group.save_to_path, train_reward=fmean(rewards)
                    )
                    rewards = []

    def validate(
        self,
        episodes: int,
        save_checkpoint: Callable[[Path], object] | None = None,
        **figures: float,
    ) -> None:
        """Scores the policy's best regions, as `ask` picks them, and keeps it if it leads."""
        task, bank = self._val, self._val.bank
        rankings = (
            Ranking(bank.regions[question], self._policy.probabilities(bank.features(question)))
            for question in range(len(bank))
        )
        played = [
            Episode(q, 0, ranking.best(task.sample_size)) for q, ranking in enumerate(rankings)
        ]
        # In pieces, to show progress and because Ctrl-C can't interrupt a call of the reader.
        starts = range(0, len(played), _VALIDATION_BATCH)
        progress = tqdm(starts, desc="validating", unit="batch", disable=None, leave=False)
        rewards = [r for at in progress for r in task.judge(played[at : at + _VALIDATION_BATCH])]
        score = 100 * fmean(
            rouge(episode.answer or "", example.answers)["rougeL"]
            for episode, example in zip(played, bank.examples, strict=True)
        )
        if score > self._run.best(METRIC):
            SavedModel(self._settings, self._policy.weights()).save(self._run.folder)
        seconds = time.monotonic() - self._started
        figures = {METRIC: score, "val_reward": 100 * fmean(rewards), **figures, "seconds": seconds}
        self._run.record(episodes, figures, save_checkpoint)


def _first_policy(settings: SelectorSettings) -> Policy:
    torch.manual_seed(settings.seed)
    policy = Policy(width=settings.width, layers=settings.layers)
    if settings.start != "untrained":
        policy.load(SavedModel.load(settings.start).weights)
    return policy


def _with_a_choice(examples: Sequence[Example], settings: SelectorSettings) -> list[Example]:
    """The questions that leave the policy a choice."""
    sizes = [
        len(RegionTable(q.passages, settings.chunk_words).regions) for q in queries_of(examples)
    ]
    kept = [e for e, size in zip(examples, sizes, strict=True) if size > settings.sample_size]
    if not kept:
        raise ZoomQAError(
            f"no training document has more than sample_size={settings.sample_size} regions, "
            "so there is nothing to choose; use longer documents or a smaller sample_size"
        )
    if len(kept) < len(examples):
        logger.warning(
            "left out %d training questions whose documents have no more than %d regions",
            len(examples) - len(kept),
            settings.sample_size,
        )
    episode_bytes = (settings.sample_size + 1) * max(sizes) * len(FEATURES) * 4
    if settings.batch_size * episode_bytes > _MAX_BATCH_BYTES:
        raise ZoomQAError(
            f"a document has {max(sizes):,} regions, too many for this batch_size; "
            f"set it to {_MAX_BATCH_BYTES // episode_bytes} or less, or set chunk_words"
        )
    return kept
