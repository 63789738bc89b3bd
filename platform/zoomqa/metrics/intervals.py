"""Percentile bootstrap intervals over questions."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

_RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval, all times 100."""

    value: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.value:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def estimate(
    rows: np.ndarray, statistic: Callable[[np.ndarray], float | np.floating] = np.mean
) -> Estimate:
    """`rows` has one row a question. The seed is fixed, so that a report repeats exactly."""
    generator = np.random.default_rng(0)
    resampled = [
        statistic(rows[generator.integers(len(rows), size=len(rows))]) for _ in range(_RESAMPLES)
    ]
    figures = statistic(rows), *np.percentile(np.array(resampled), [2.5, 97.5])
    return Estimate(*(round(100 * float(figure), 2) for figure in figures))
