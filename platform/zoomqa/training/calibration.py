"""Fits a calibration's scorers to what came of some questions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from zoomqa.core.errors import ZoomQAError
from zoomqa.pipeline.confidence import BIAS, Features, Scorer, scorer_for
from zoomqa.pipeline.features import (
    OF_DOUBT,
    OF_LIKELIHOOD,
    OF_THE_ANSWER,
    OF_THE_POLICY,
    WARNING_SIGNS,
    needs_policy,
)

FOREIGN_SHARE = 0.1  # As if one question in eleven were asked of the wrong document.
_INVERSE_PENALTY = 0.1
_PRIOR_QUESTIONS = 60  # A fit to so many counts as much as the calibration that it adapts.


@dataclass(frozen=True)
class Outcomes:
    """The features of each answer, or None where the reader wrote none."""

    own: list[Features | None]
    right: np.ndarray
    unanswerable: list[Features | None]
    foreign: list[Features | None]  # Of questions that were asked of another document.


def fit_scorers(outcomes: Outcomes, withheld: float) -> list[Scorer]:
    """One with every feature, and one for each way in which a reader or selector may give fewer."""
    answered = [features for features in outcomes.own if features]
    if not answered:
        raise ZoomQAError("the reader wrote no answer of its own, so confidence can't be fitted")
    others = filter(None, [*outcomes.unanswerable, *outcomes.foreign])
    names = set(answered[0]).intersection(*answered, *others) - {BIAS}
    return [_fit(outcomes, each, withheld) for each in dict.fromkeys(_subsets(names))]


def adapted(priors: Sequence[Scorer], fitted: Sequence[Scorer], questions: int) -> list[Scorer]:
    """Each prior, moved towards a fit to so many questions, and with its own threshold.

    Alone, a fit to a few dozen tells right from wrong less well, and withholds far too much.
    """
    share, scorers = questions / (questions + _PRIOR_QUESTIONS), []
    for prior in priors:
        if not needs_policy(prior):
            own = scorer_for(dict.fromkeys(prior.needs | WARNING_SIGNS, 0), fitted) or prior
            answerable = _between(prior.answerable, own.answerable, share)
            right = _between(prior.right, own.right, share)
            scorers.append(Scorer(answerable, right, prior.threshold))
    return scorers


def _between(first: Features, second: Features, share: float) -> Features:
    return {
        name: round((1 - share) * first.get(name, 0) + share * second.get(name, 0), 4)
        for name in {**first, **second}
    }


def _subsets(names: set[str]) -> Iterator[tuple[str, ...]]:
    for own in accumulate([OF_DOUBT, OF_LIKELIHOOD, OF_THE_ANSWER], set.difference, initial=names):
        yield tuple(sorted(own))
        yield tuple(sorted(name for name in own if not name.startswith(OF_THE_POLICY)))


def _fit(outcomes: Outcomes, names: Sequence[str], withheld: float) -> Scorer:
    groups = (outcomes.own, outcomes.unanswerable, outcomes.foreign)
    own, unanswerable, foreign = ([features for features in group if features] for group in groups)
    right = outcomes.right[[features is not None for features in outcomes.own]]
    sizes = [len(own), len(unanswerable), len(foreign)]
    foreign_weight = FOREIGN_SHARE * len(outcomes.own) / max(len(outcomes.foreign), 1)
    labels, weights = np.repeat([1, 0, 0], sizes), np.repeat([1, 1, foreign_weight], sizes)
    scorer = Scorer(
        answerable=_regression([*own, *unanswerable, *foreign], names, labels, weights),
        right=_regression(own, names, right, np.ones(len(own))),
    )
    if not outcomes.unanswerable or not right.any():
        return scorer
    of_right = np.array([*map(scorer.confidence, own)])[right > 0]
    return replace(scorer, threshold=round(float(np.quantile(of_right, withheld)), 3))


def _regression(
    features: Sequence[Features], names: Sequence[str], labels: np.ndarray, weights: np.ndarray
) -> Features:
    if labels.all() or not labels.any():  # Nothing tells them apart: Laplace's rule of succession.
        return {BIAS: round(float(logit((labels.sum() + 1) / (len(labels) + 2))), 4)}
    table = np.array([[row[name] for name in names] for row in features])
    scaler = StandardScaler().fit(table)
    model = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
    model.fit(scaler.transform(table), labels, sample_weight=weights)
    slopes = model.coef_[0] / scaler.scale_
    if reassuring := WARNING_SIGNS.intersection(compress(names, slopes > 0)):
        return _regression(features, [n for n in names if n not in reassuring], labels, weights)
    values = [model.intercept_[0] - slopes @ scaler.mean_, *slopes]
    return dict(zip([BIAS, *names], np.round(values, 4).tolist(), strict=True))
