"""Calibrated confidence: P(the documents answer the question) × P(the answer is right, if so)."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from zoomqa.core.answer import Reading
from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.versions import read_versioned, write_versioned
from zoomqa.text.questions import is_yes_or_no
from zoomqa.text.words import content_terms

FORMAT_VERSION = 2  # 2 has a threshold.

FILE = "confidence.json"
BIAS = "bias"
DEFAULT_THRESHOLD = 0.02  # Without questions to fit one to, it stops only those far off the topic.
_FLOOR = 1e-3

Signs = Mapping[str, float]


def signs_of(question: str, context: str, reading: Reading, support: Signs) -> dict[str, float]:
    """Their names are part of the saved model's format."""
    asked, read, said = (set(content_terms(text)) for text in (question, context, reading.text))
    return {
        BIAS: 1.0,
        "reader": math.log(max(reading.confidence, _FLOOR)),
        "doubt": reading.doubt,
        "doubt_log_odds": math.log((reading.doubt + _FLOOR) / (1 - reading.doubt + _FLOOR)),
        "yes_or_no": float(is_yes_or_no(reading.text)),
        "question_in_evidence": len(asked & read) / len(asked) if asked else 1.0,
        "answer_in_evidence": len(said & read) / len(said) if said else 0.0,
        "answer_in_question": len(said & asked) / len(said) if said else 0.0,
        "answer_length": math.log1p(len(said)),
        **support,
    }


@dataclass(frozen=True)
class Calibration:
    """Two logistic regressions, each a weight for each sign, and the least that is answered."""

    answerable: Signs
    right: Signs
    threshold: float = DEFAULT_THRESHOLD

    @classmethod
    def load(cls, folder: Path) -> "Calibration | None":
        if not (folder / FILE).exists():
            return None
        content = read_versioned(folder / FILE, FORMAT_VERSION)
        try:
            threshold = float(content.get("threshold", DEFAULT_THRESHOLD))
            return cls(dict(content["answerable"]), dict(content["right"]), threshold)
        except (KeyError, TypeError, ValueError) as error:
            raise ZoomQAError(f"{folder / FILE}: is damaged ({first_line(error)})") from error

    def save(self, folder: Path) -> None:
        write_versioned(folder / FILE, FORMAT_VERSION, asdict(self))

    def fits(self, signs: Signs) -> bool:
        """False with another kind of selector, which gives other signs."""
        return self.right.keys() <= signs.keys()

    def confidence(self, signs: Signs) -> float:
        return _logistic(self.answerable, signs) * _logistic(self.right, signs)


def _logistic(weights: Signs, signs: Signs) -> float:
    return (1 + math.tanh(sum(weight * signs[name] for name, weight in weights.items()) / 2)) / 2
