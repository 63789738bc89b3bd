"""The ConZNet paper's reward: how close the reader's answer is to a reference."""

from collections.abc import Sequence

from zoomqa.metrics.rouge import reward
from zoomqa_envs.rewards import Reward


class Rouge(Reward):
    """The mean of the ROUGE-1, -2 and -L F-scores."""

    def score(self, picks: Sequence[int], answer: str = "") -> float:
        return reward(answer, self.example.answers)
