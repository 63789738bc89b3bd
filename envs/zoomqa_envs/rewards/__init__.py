"""What an agent earns for its picks. The table of rewards is in `zoomqa.core.registry`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pkgutil import resolve_name

import numpy as np

from zoomqa.core.registry import REWARDS
from zoomqa.data.examples import Example
from zoomqa.documents.showing.excerpts import line_of
from zoomqa.documents.splitting.regions import Region


class Reward(ABC):
    """Scores the picks for one question. It is made once, and serves all that question's episodes.

    A candidate is a sentence or a passage: the regions that one action picks.
    """

    def __init__(self, example: Example, candidates: Sequence[Sequence[Region]]) -> None:
        self.example, self.candidates = example, candidates

    @abstractmethod
    def score(self, picks: Sequence[int], answer: str = "") -> float:
        """From 0 to 1, before the price of words. `answer` is for one that `needs_reader`."""

    @staticmethod
    def applies_to(example: Example) -> bool:
        """Training leaves out a question for which this is false."""
        return True

    @cached_property
    def words(self) -> np.ndarray:
        """The length of each candidate."""
        lines = (" ".join(map(line_of, regions)) for regions in self.candidates)
        return np.array([len(line.split()) for line in lines])


def reward_class(name: str) -> type[Reward]:
    return resolve_name(REWARDS[name].reward)
