"""Calibrated confidence: P(the documents answer the question) × P(the answer is right, if so)."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.versions import read_versioned, write_versioned

FORMAT_VERSION = 3  # 2 has a threshold, and 3 several scorers.

FILE = "confidence.json"
BIAS = "bias"
DEFAULT_THRESHOLD = 0.02  # Without questions to fit one to, it stops only those far off the topic.
# Before version 3, a rule capped confidence at 0.1 for each of these. This weight does as much.
_FORMER_CAPS = {"invented": -4.0, "asked_code_missing": -4.0}

Features = Mapping[str, float]


@dataclass(frozen=True)
class Scorer:
    """Two logistic regressions, each a weight for each feature, and the least that is answered."""

    answerable: Features
    right: Features
    threshold: float = DEFAULT_THRESHOLD

    @property
    def needs(self) -> set[str]:
        return {*self.answerable, *self.right}

    def confidence(self, features: Features) -> float:
        return _logistic(self.answerable, features) * _logistic(self.right, features)


def load_calibration(folder: Path) -> list[Scorer]:
    """Its scorers, from the one that needs the most features. None, if it has no calibration."""
    if not (folder / FILE).exists():
        return []
    content = read_versioned(folder / FILE, FORMAT_VERSION)
    try:
        if content["format_version"] < FORMAT_VERSION:
            return [_scorer(content | {"right": {**content["right"], **_FORMER_CAPS}})]
        return [_scorer(each) for each in content["scorers"]]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ZoomQAError(f"{folder / FILE}: is damaged ({first_line(error)})") from error


def save_calibration(scorers: Sequence[Scorer], folder: Path) -> None:
    write_versioned(folder / FILE, FORMAT_VERSION, {"scorers": [*map(asdict, scorers)]})


def scorer_for(features: Features, scorers: Sequence[Scorer]) -> Scorer | None:
    """Another selector or reader may give fewer features."""
    return next((scorer for scorer in scorers if scorer.needs <= features.keys()), None)


def _scorer(stored: Mapping[str, Any]) -> Scorer:
    threshold = float(stored.get("threshold", DEFAULT_THRESHOLD))
    return Scorer(dict(stored["answerable"]), dict(stored["right"]), threshold)


def _logistic(weights: Features, features: Features) -> float:
    return (1 + math.tanh(sum(weight * features[name] for name, weight in weights.items()) / 2)) / 2
