"""Many episodes at once, so that the reader works in batches."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from zoomqa_envs.env import RegionSelectionEnv
from zoomqa_envs.questions import Bank, QuestionSampler
from zoomqa_envs.task import Episode, Observation, Task


class RegionSelectionVectorEnv(VectorEnv):
    """`RegionSelectionEnv` with one call of the reader for all the episodes that a step ends.

    With `draws`, that many episodes in a row play the same question. Without `autoreset`, one that
    has ended waits for the next `reset`, so that a batch is of whole episodes.
    """

    metadata = {**RegionSelectionEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        dataset: str | PathLike[str] | Bank,
        num_envs: int = 1,
        draws: int = 1,
        render_mode: str | None = None,
        autoreset: bool = True,
        **task: Any,
    ) -> None:
        self.num_envs = num_envs
        self.render_mode = render_mode
        if not autoreset:
            self.metadata = self.metadata | {"autoreset_mode": AutoresetMode.DISABLED}
        self._autoreset = autoreset
        self._task = Task(dataset, **task)
        self._sampler = QuestionSampler(len(self._task.bank), draws)
        self._episodes: list[Episode] = []
        self._observed: list[Observation] = []
        self.single_observation_space = self._task.observation_space()
        self.single_action_space = spaces.Discrete(self._task.actions)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._sampler.reset()
        self._episodes = [self._next_episode() for _ in range(self.num_envs)]
        self._observed = [self._task.observe(episode) for episode in self._episodes]
        return self._observations(), self._infos(range(self.num_envs))

    def step(
        self, actions: np.ndarray
    ) -> tuple[Observation, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if not self._episodes:
            raise gymnasium.error.ResetNeeded("no episode is under way: call reset()")
        slots = [n for n, each in enumerate(self._episodes) if self._autoreset or not each.done]
        for slot in slots:
            if self._episodes[slot].done:
                self._episodes[slot] = self._next_episode()
            else:
                self._task.pick(self._episodes[slot], int(actions[slot]))
            self._observed[slot] = self._task.observe(self._episodes[slot])
        terminated = np.array([episode.done for episode in self._episodes])
        ended, rewards = [slot for slot in slots if terminated[slot]], np.zeros(self.num_envs)
        rewards[ended] = self._task.finish([self._episodes[slot] for slot in ended])
        truncated = np.zeros_like(terminated)
        return self._observations(), rewards, terminated, truncated, self._infos(slots)

    def render(self) -> Any:
        return tuple(map(self._task.render, self._episodes)) if self.render_mode else None

    def _next_episode(self) -> Episode:
        return self._task.begin(self._sampler.sample(self.np_random))

    def _observations(self) -> Observation:
        each = self._observed
        return {name: np.stack([observation[name] for observation in each]) for name in each[0]}

    def _infos(self, slots: Iterable[int]) -> dict[str, Any]:
        infos: dict[str, Any] = {}
        for slot in slots:
            self._add_info(infos, self._task.info(self._episodes[slot]), slot)
        return infos
