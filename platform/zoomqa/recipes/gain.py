"""What training was worth: the new model against the shipped one, as `zoomqa eval` scores them."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from zoomqa.data.examples import Example
from zoomqa.metrics.intervals import estimate
from zoomqa.metrics.rouge import rouge
from zoomqa.pipeline.api import ZoomQA
from zoomqa.readers import is_endpoint

logger = logging.getLogger("zoomqa.train")


class Gain:
    def __init__(self, index: str | None, reader: str | None) -> None:
        self._index, self._reader = index, reader

    def begin(self, val: Sequence[Example]) -> None:
        """Scores the shipped model, so that the user sees the figure to beat."""
        self._val = [example for example in val if example.answers]
        self._before = scores_of(ZoomQA(reader=self._reader, index=self._index), self._val)
        logger.info("the shipped model's ROUGE-L on --val is %.1f", 100 * self._before.mean())

    def best(self, *models: Path) -> Path:
        """Each has to answer, as one may have no calibration yet. Of equals, the first."""
        answering = (ZoomQA(model, index=self._index, min_confidence=0) for model in models)
        return models[int(np.argmax([scores_of(qa, self._val).mean() for qa in answering]))]

    def of(self, model: Path) -> str:
        endpoint = self._reader if is_endpoint(self._reader or "") else None  # It must be named.
        after = scores_of(ZoomQA(model, reader=endpoint, index=self._index), self._val)
        gain = estimate(after - self._before)
        if gain.low > 0:
            verdict = "which is more than noise"
        elif gain.high < 0:
            verdict = "so the shipped model is better"
        else:
            verdict = "which is within noise"
        return (
            f"On {len(after):,} validation questions, ROUGE-L is {100 * after.mean():.1f} against "
            f"the shipped model's {100 * self._before.mean():.1f}: {gain.value:+.1f} "
            f"[{gain.low:+.1f}, {gain.high:+.1f}], {verdict}. They also chose the model, which "
            "flatters it a little."
        )


def scores_of(qa: ZoomQA, examples: Sequence[Example]) -> np.ndarray:
    """Each answer's ROUGE-L."""
    answers = tqdm(qa.predict(examples), "scoring", len(examples), leave=False, disable=None)
    pairs = zip(answers, examples, strict=True)
    return np.array([rouge(a.answer or "", example.answers)["rougeL"] for a, example in pairs])
