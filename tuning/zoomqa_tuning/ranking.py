"""The trials in order, and which of them the validation data can't tell from the best."""

from dataclasses import dataclass

import numpy as np

from zoomqa.metrics.intervals import estimate
from zoomqa.settings import RECIPES
from zoomqa.training.run import Row, best_row, merit, saved_scores
from zoomqa_tuning.record import Sweep, TrialRecord, trial_folder


@dataclass(frozen=True)
class Standing:
    trial: TrialRecord
    history: list[Row]
    best: Row | None  # None if it failed, or has no validation.
    within_noise: bool = False


def metric_of(sweep: Sweep) -> str:
    return RECIPES[sweep.plan["recipe"]].of(sweep.plan["settings"]).metric


def ranked(sweep: Sweep) -> list[Standing]:
    metric = metric_of(sweep)
    trials = [(trial, sweep.history(trial)) for trial in sweep.trials]
    scored = [(t, rows, best_row(rows, metric)) for t, rows in trials if rows and not t.error]
    scored.sort(key=lambda each: -merit(metric, each[2][metric]))
    scores = [np.array(saved_scores(trial_folder(sweep.folder, t.choice))) for t, *_ in scored]
    # A paired bootstrap over the validation questions.
    close = [n > 0 and estimate(scores[0] - each).low <= 0 for n, each in enumerate(scores)]
    return [
        *(Standing(*each, within) for each, within in zip(scored, close, strict=True)),
        *(Standing(trial, rows, None) for trial, rows in trials if trial.error or not rows),
    ]
