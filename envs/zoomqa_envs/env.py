"""The Gymnasium environment."""

from os import PathLike
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from zoomqa.core.errors import ZoomQAError
from zoomqa_envs.questions import Bank, QuestionSampler
from zoomqa_envs.task import Episode, Observation, Task


class RegionSelectionEnv(gymnasium.Env[Observation, np.int64]):
    """Pick the few regions of a document from which a reader can answer a question.

    ## Action space
    `Discrete(max_regions + 1)`: the next region, or as the last action, stopping. One that is
    masked wastes the step, and sets `info["invalid_action"]`.

    ## Observation space
    `features` has a row for each region, padded to `max_regions`. `present` marks the rows that
    aren't padding, `picked` the picks so far, and `action_mask` the actions that can be taken.

    ## Rewards
    Zero until the last step. Then the mean of the ROUGE-1, -2 and -L F-scores of the reader's
    answer from the picked regions; or with `reward="recall"`, how much of the reference they hold.
    Either is less `word_price` for each word. With `unanswerable`, the reader may refuse, which
    earns 1 if the question has no answer and 0 if it has.

    ## Starting state
    The next question of a shuffled pass through the data set, or the one that
    `options={"question_id": ...}` names.

    ## Episode end
    It terminates when the agent stops, after `sample_size` steps, or when no region is left.

    ## Arguments
    See `Task`. With `may_stop=False` there is no action that stops, as in the paper. With
    `shortlist`, the rows are the shipped policy's best `"passages"` or `"sentences"`.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012 (Gymnasium's own type)

    def __init__(
        self,
        dataset: str | PathLike[str] | Bank,
        render_mode: str | None = None,
        **task: Any,
    ) -> None:
        self.render_mode = render_mode
        self._task = Task(dataset, **task)
        self._sampler = QuestionSampler(len(self._task.bank))
        self._episode = Episode(question=0, steps_left=0)
        self.observation_space = self._task.observation_space()
        self.action_space = spaces.Discrete(self._task.actions)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._sampler.reset()
        if options and "question_id" in options:
            question = self._find(options["question_id"])
        else:
            question = self._sampler.sample(self.np_random)
        self._episode = self._task.begin(question)
        return self._task.observe(self._episode), self._task.info(self._episode)

    def step(self, action: np.int64) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if episode.done:
            raise gymnasium.error.ResetNeeded("no episode is under way: call reset()")
        self._task.pick(episode, int(action))
        reward = self._task.finish([episode])[0] if episode.done else 0.0
        return self._task.observe(episode), reward, episode.done, False, self._task.info(episode)

    def render(self) -> Any:
        return self._task.render(self._episode) if self.render_mode else None

    def _find(self, question_id: str) -> int:
        for question, example in enumerate(self._task.bank.examples):
            if example.id == question_id:
                return question
        raise ZoomQAError(f'no question has the id "{question_id}"')
