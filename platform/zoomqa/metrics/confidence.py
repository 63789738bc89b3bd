"""How far a confidence can be trusted."""

import numpy as np

from zoomqa.metrics.intervals import Estimate, estimate

_BINS = 5


def calibration_error(confidences: np.ndarray, right: np.ndarray) -> Estimate:
    """The gap between confidence and accuracy, in five bins, weighted by their sizes."""

    def error(rows: np.ndarray) -> float:
        bins = np.minimum(rows[:, 0] * _BINS, _BINS - 1).astype(int)
        return np.abs(np.bincount(bins, weights=rows[:, 0] - rows[:, 1])).sum() / len(rows)

    return estimate(np.stack([confidences, right], axis=1), error)


def auroc(higher: np.ndarray, lower: np.ndarray) -> Estimate:
    """How often one of `higher` is above one of `lower`. A tie counts as half."""

    def area(rows: np.ndarray) -> float:
        ordered = np.sort(rows[:, 1])
        below = sum(np.searchsorted(ordered, rows[:, 0], side) for side in ("left", "right"))
        return float(np.mean(below)) / 2 / len(rows)

    return estimate(np.stack([higher, lower], axis=1), area)
