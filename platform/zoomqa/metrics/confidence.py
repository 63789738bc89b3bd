"""How far a confidence can be trusted."""

from collections.abc import Sequence

import numpy as np

from zoomqa.metrics.intervals import Estimate, estimate
from zoomqa.metrics.rouge import rouge
from zoomqa.text.questions import verdict_of
from zoomqa.text.words import content_terms

RIGHT_FROM = 0.5  # The ROUGE-L at which an answer counts as right.
_LEAST_HELD = 0.75  # Or else, the share of a reference's terms that it holds.
_BINS = 5


def is_right(answer: str, references: Sequence[str]) -> bool:
    """What confidence is the probability of. ROUGE-L alone would pass "10 days" for "30 days",
    and fail a yes that gives its reason."""
    if verdict_of(answer) and (verdicts := set(filter(None, map(verdict_of, references)))):
        return verdict_of(answer) in verdicts
    return any(_matches(answer, reference) for reference in references)


def _matches(answer: str, reference: str) -> bool:
    said, wanted = set(content_terms(answer)), set(content_terms(reference))
    numbers = set(filter(str.isdigit, wanted))
    if numbers - said and any(map(str.isdigit, said - numbers)):
        return False
    holds_it = bool(wanted) and len(said & wanted) >= _LEAST_HELD * len(wanted)
    return holds_it or rouge(answer, [reference])["rougeL"] >= RIGHT_FROM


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
