"""One run of the `selector` recipe: a warm start, reinforcement learning, and validations."""

import math
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from tqdm import tqdm

from zoomqa.cluster.shares import Share
from zoomqa.core.batches import batched
from zoomqa.metrics.rouge import rouge
from zoomqa.readers import load_reader
from zoomqa.selectors.features import all_features, features_of
from zoomqa.selectors.picking import Shortlist, has_picker, pick
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.run import Row, Run
from zoomqa_envs.judges import judges
from zoomqa_envs.picker import Picker
from zoomqa_envs.policy import Policy
from zoomqa_envs.questions import QuestionBank
from zoomqa_envs.replay import Replay, priced_task
from zoomqa_envs.task import Episode, Task
from zoomqa_envs.warm_start import warm_start

_VALIDATION_BATCH = 64


class Learning(NamedTuple):
    """An algorithm at work."""

    update: Callable[[], float]  # Plays a batch and learns from it. Gives the mean reward.
    save: Callable[[Path], object]


class Trainer:
    def __init__(
        self, settings: SelectorSettings, val: QuestionBank, run: Run, share: Share | None
    ) -> None:
        self._settings, self._run, self._share = settings, run, share
        self.policy, self.picker = first_policy(settings), Picker()
        self._has_picker = False  # Until it has one, it picks by `stop_at`.
        if settings.start != "untrained":
            self._start_from(SavedModel.load(settings.start))
        self._reader = load_reader(settings.judge, share.threads if share else None)
        self._val = Task(val, reader=self._reader, sample_size=settings.sample_size)

    def begin(self, bank: QuestionBank) -> Iterator[Row]:
        """A trained start is validated first, so that it is kept if the warm start harms it."""
        settings, history = self._settings, self._run.history
        first_rows = 2 if settings.warm_start and settings.start != "untrained" else 1
        if len(history) < first_rows - 1:
            yield self._validate(episodes=0)
        if len(history) < first_rows and not self._run.step:
            if settings.warm_start:
                warm_start(self.policy, bank, settings)
            yield self._validate(episodes=0)

    def reinforce(self, bank: QuestionBank, workers: int) -> Iterator[Row]:
        settings, run = self._settings, self._run
        remaining = round(settings.epochs * len(bank)) - run.step
        if remaining <= 0:
            return
        updates = math.ceil(remaining / settings.batch_size)
        unit = settings.episodes_in_step(workers)
        size = math.ceil(remaining / updates / unit) * unit
        total, rewards = run.step + updates * size, []
        # A resumed run must not replay the questions that it began with.
        own = settings.but(batch_size=max(size, 2), seed=(settings.seed + run.step) % 2**31)
        algorithm = self._replay if settings.algorithm == "replay" else self._rllib
        progress = tqdm(
            total=total, initial=run.step, desc="training", unit="episode", disable=None
        )
        with algorithm(own, bank, workers) as learning, progress:
            for episodes in range(run.step + size, total + 1, size):
                rewards.append(100 * learning.update())
                progress.set_postfix(reward=f"{fmean(rewards):.1f}", refresh=False)
                progress.update(size)
                if episodes - run.step >= settings.validate_every or episodes == total:
                    yield self._validate(episodes, learning.save, train_reward=fmean(rewards))
                    rewards = []

    @contextmanager
    def _replay(
        self, settings: SelectorSettings, bank: QuestionBank, workers: int
    ) -> Iterator[Learning]:
        self._start_from(SavedModel.load(self._run.folder))
        self._has_picker = True
        panel: AbstractContextManager = nullcontext(self._reader)
        if workers and self._share:
            panel = judges(settings.judge, workers, self._share)
        with panel as reader:
            replay = Replay(priced_task(bank, reader, settings), self.policy, self.picker, settings)
            if self._run.checkpoint.exists():
                replay.restore(self._run.checkpoint)
            yield Learning(lambda: replay.round(settings.batch_size), replay.save)

    @contextmanager
    def _rllib(
        self, settings: SelectorSettings, bank: QuestionBank, workers: int
    ) -> Iterator[Learning]:
        from zoomqa_envs.rllib import algorithms

        run, best = self._run, SavedModel.load(self._run.folder)
        self._has_picker = False  # Its episodes have `sample_size` picks, and train the scores.
        with algorithms.running_algorithm(
            settings, bank, settings.judge, workers=workers, seed=settings.seed, share=self._share
        ) as algorithm:
            # A checkpoint from before a feature was added has another shape.
            if run.checkpoint.exists() and features_of(best) == self.policy.features:
                algorithm.learner_group.restore_from_path(str(run.checkpoint.resolve()))
                algorithms.share_weights(algorithm)
            else:
                self.policy.start_from(best)
                algorithms.set_policy_weights(algorithm, self.policy.weights())

            def update() -> float:
                reward = algorithms.mean_reward_of_an_update(algorithm)
                self.policy.load(algorithms.policy_weights(algorithm))
                return reward

            yield Learning(update, algorithm.learner_group.save_to_path)

    def _start_from(self, model: SavedModel) -> None:
        self.policy.start_from(model)
        self._has_picker = has_picker(weights := model.weights())
        if self._has_picker:
            self.picker.load(weights)

    def _validate(
        self,
        episodes: int,
        save_checkpoint: Callable[[Path], object] | None = None,
        **figures: float,
    ) -> Row:
        """Scores the reader's own words on the policy's picks, and keeps the policy if it leads."""
        task, bank, metric = self._val, self._val.bank, self._settings.metric
        picker = self.picker.weights() if self._has_picker else {}
        played = [Episode(q, 0, self._picks(q, picker)) for q in range(len(bank))]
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
            model.write(self.policy.weights() | picker)
            self._run.keep_scores(scores[metric])
        words = {"val_words": fmean(episode.words for episode in played)}
        return self._run.record(episodes, means | words | figures, save_checkpoint)

    def _picks(self, question: int, picker: dict[str, np.ndarray]) -> list[int]:
        bank, most = self._val.bank, self._settings.sample_size
        ranking = bank.ranking(question, self.policy.probabilities)
        if not picker:
            return ranking.decided(most, self._settings.stop_at)
        return ranking.completed(pick(picker, Shortlist.of(bank.seen(question), ranking), most))


def first_policy(settings: SelectorSettings) -> Policy:
    torch.manual_seed(settings.seed)
    policy = Policy(features=all_features(), width=settings.width, layers=settings.layers)
    if settings.start != "untrained":
        policy.start_from(SavedModel.load(settings.start))
    return policy
