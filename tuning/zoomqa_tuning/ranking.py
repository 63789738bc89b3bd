"""The trials in order, and which of them the validation data can't tell from the best."""

from dataclasses import dataclass, replace

import numpy as np

from zoomqa.metrics.intervals import estimate
from zoomqa.settings import settings_class
from zoomqa.training.run import Row, best_row, objective, saved_scores
from zoomqa_tuning.record import Sweep, TrialRecord, trial_folder


@dataclass(frozen=True)
class RankedTrial:
    trial: TrialRecord
    history: list[Row]
    best: Row | None  # None if it failed, or has no validation.
    within_noise: bool = False


def metric_of(sweep: Sweep) -> str:
    return settings_class(sweep.plan["recipe"]).as_saved(sweep.plan["settings"]).metric


def ranked(sweep: Sweep) -> list[RankedTrial]:
    """The best first, and those with no score last."""
    metric, scored, unscored = metric_of(sweep), [], []
    for trial in sweep.trials:
        history = sweep.history(trial)
        if history and not trial.error:
            scored.append(RankedTrial(trial, history, best_row(history, metric)))
        else:
            unscored.append(RankedTrial(trial, history, None))
    if not scored:
        return unscored
    leader, *others = sorted(
        scored, key=lambda each: -objective(metric, best_row(each.history, metric)[metric])
    )
    others = [replace(each, within_noise=_within_noise(sweep, leader, each)) for each in others]
    return [leader, *others, *unscored]


def _within_noise(sweep: Sweep, leader: RankedTrial, other: RankedTrial) -> bool:
    """By a paired bootstrap over the validation questions."""
    ahead = saved_scores(trial_folder(sweep.folder, leader.trial.choice))
    behind = saved_scores(trial_folder(sweep.folder, other.trial.choice))
    return estimate(np.subtract(ahead, behind)).low <= 0
