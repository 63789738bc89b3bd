"""How far a confidence can be trusted."""

import numpy as np

from zoomqa.metrics.intervals import Estimate, estimate

RIGHT_FROM = 0.5  # The ROUGE-L at which an answer counts as right.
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
        values, is_higher = rows[:, 0], rows[:, 1] > 0
        if is_higher.all() or not is_higher.any():  # A resample of very few questions.
            return 0.5
        ordered = np.sort(values[~is_higher])
        below = sum(np.searchsorted(ordered, values[is_higher], side) for side in ("left", "right"))
        return float(np.mean(below)) / 2 / len(ordered)

    labels = np.repeat([1, 0], [len(higher), len(lower)])
    return estimate(np.stack([np.concatenate([higher, lower]), labels], axis=1), area)
