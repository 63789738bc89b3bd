"""An env runner that plays one whole episode in each slot.

RLlib's own either cuts episodes, or keeps the first to end. That would favour stopping early, and
break up the draws of a question that share a baseline.
"""

from typing import Any

import numpy as np
import torch
from ray.rllib.core.columns import Columns
from ray.rllib.env.single_agent_env_runner import SingleAgentEnvRunner
from ray.rllib.env.single_agent_episode import SingleAgentEpisode
from ray.rllib.utils.metrics import (
    EPISODE_RETURN_MEAN,
    NUM_ENV_STEPS_SAMPLED,
    NUM_ENV_STEPS_SAMPLED_LIFETIME,
)
from torch.distributions import Categorical

from zoomqa_envs.task import Observation


class WholeEpisodeRunner(SingleAgentEnvRunner):
    _is_seeded = False  # Only once, or every batch would have the same questions.

    def sample(self, **options: Any) -> list[SingleAgentEpisode]:
        env = self.env.unwrapped
        seed = None if self._is_seeded else self.config.seed + (self.worker_index or 0)
        observation, infos = env.reset(seed=seed)
        self._is_seeded = True
        observations, steps = [observation], []
        lengths, playing = np.zeros(env.num_envs, int), np.ones(env.num_envs, bool)
        while playing.any():
            step = self._act(observations[-1], playing)
            observation, step[Columns.REWARDS], terminated, *_ = env.step(step[Columns.ACTIONS])
            observations.append(observation)
            steps.append(step)
            lengths, playing = lengths + playing, ~terminated
        seen, done = _by_slot(observations), _by_slot(steps)
        episodes = [
            _episode(seen, done, slot, length, {"question_id": infos["question_id"][slot]})
            for slot, length in enumerate(lengths.tolist())
        ]
        log = self.metrics.log_value
        log(EPISODE_RETURN_MEAN, float(done[Columns.REWARDS].sum(axis=1).mean()), window=1)
        log(NUM_ENV_STEPS_SAMPLED, int(lengths.sum()), reduce="sum")
        log(NUM_ENV_STEPS_SAMPLED_LIFETIME, int(lengths.sum()), reduce="lifetime_sum")
        return episodes

    def _act(self, observation: Observation, playing: np.ndarray) -> dict[str, np.ndarray]:
        """With zeros for the slots whose episode has ended."""
        device = next(self.module.parameters()).device
        own = {name: torch.tensor(each[playing]).to(device) for name, each in observation.items()}
        logits = self.module.forward_exploration({Columns.OBS: own})[Columns.ACTION_DIST_INPUTS]
        choice = Categorical(logits=logits)
        actions = choice.sample()
        columns = {
            Columns.ACTIONS: actions,
            Columns.ACTION_LOGP: choice.log_prob(actions),
            Columns.ACTION_DIST_INPUTS: logits,
        }
        step = {}
        for name, column in columns.items():
            values = column.detach().cpu().numpy()
            step[name] = np.zeros((len(playing), *values.shape[1:]), values.dtype)
            step[name][playing] = values
        return step


def _by_slot(steps: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """Each shape begins with (slots, steps)."""
    return {name: np.stack([step[name] for step in steps], axis=1) for name in steps[0]}


def _episode(
    seen: Observation, done: dict[str, np.ndarray], slot: int, length: int, info: dict[str, str]
) -> SingleAgentEpisode:
    own = {name: list(each[slot, :length]) for name, each in done.items()}
    episode = SingleAgentEpisode(
        observations=[{n: each[slot, t] for n, each in seen.items()} for t in range(length + 1)],
        infos=[info] * (length + 1),
        actions=own.pop(Columns.ACTIONS),
        rewards=own.pop(Columns.REWARDS),
        extra_model_outputs=own,
        terminated=True,
        len_lookback_buffer=0,
    )
    return episode.to_numpy()
