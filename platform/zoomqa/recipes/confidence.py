"""The `confidence` recipe: fits a model's confidence to questions that it was not trained on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import ClassVar

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from tqdm import tqdm

from zoomqa.core.batches import batched
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.registry import OWN_SELECTOR
from zoomqa.data.examples import Example, queries_of, spread
from zoomqa.index.index import Index, open_index
from zoomqa.metrics.confidence import RIGHT_FROM, auroc, calibration_error
from zoomqa.metrics.intervals import Estimate
from zoomqa.metrics.rouge import rouge
from zoomqa.pipeline.confidence import BIAS, Calibration, Signs
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.pipeline.select import select
from zoomqa.readers.base import check_language
from zoomqa.recipes.base import Figures, Order, Recipe
from zoomqa.selectors import load_selector
from zoomqa.settings import ConfidenceSettings, SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.run import require_empty

_FOREIGN_SHARE = 0.1  # As if one question in eleven were asked of the wrong document.
_PENALTY = 0.2
_BATCH_QUESTIONS = 64


@dataclass(frozen=True)
class _Outcomes:
    own: list[Signs]
    right: np.ndarray
    unanswerable: list[Signs]
    foreign: list[Signs]  # Of questions that were asked of another document.


@dataclass(frozen=True)
class ConfidenceRecipe(Recipe):
    options: ClassVar = ("index", "unanswerable")
    settings: ConfidenceSettings

    def train(self, order: Order) -> Figures:
        return calibrate(self.settings, *order.datasets(), order.out, index=order.index)


def calibrate(
    settings: ConfidenceSettings,
    train: Sequence[Example],
    val: Sequence[Example],
    out: Path,
    *,
    index: Index | str | None = None,
) -> Figures:
    """Saves the model in `out` with a calibration fitted to `train`, and measures it on `val`."""
    require_empty(out)
    samples = [spread(examples, settings.questions) for examples in (train, val)]
    swapped = [_swapped(sample) for sample in samples]
    model = _answering_with(SavedModel.load(settings.model), settings.reader)
    observer = _Observer(model, open_index(index))
    fitted, checked = map(observer.outcomes, samples, swapped)
    calibration = _fit(fitted, settings.withheld)
    _save(model, calibration, out)
    return {
        "the reader's own": _figures(checked, lambda s: np.exp(s["reader"]) * (1 - s["doubt"])),
        "calibrated": _figures(checked, calibration.confidence),
    }


def fit_confidence(
    settings: ConfidenceSettings, examples: Sequence[Example], out: Path, index: str | None
) -> None:
    """The same, where there are no other questions to measure it on."""
    sample = spread(examples, settings.questions)
    model = _answering_with(SavedModel.load(settings.model), settings.reader)
    outcomes = _Observer(model, open_index(index)).outcomes(sample, _swapped(sample))
    _save(model, _fit(outcomes, settings.withheld), out)


def _save(model: SavedModel, calibration: Calibration, out: Path) -> None:
    model.copy_to(out)
    replace(model, folder=out).write()
    calibration.save(out)


def _answering_with(model: SavedModel, reader: str | None) -> SavedModel:
    if reader is None:
        return model
    if not isinstance(model.settings, SelectorSettings):
        raise ZoomQAError(f"{model.folder}: is a reader itself, so it can't be given another")
    return replace(model, settings=model.settings.but(reader=reader))


def _fit(outcomes: _Outcomes, withheld: float) -> Calibration:
    groups = (outcomes.own, outcomes.unanswerable, outcomes.foreign)
    sizes = [len(group) for group in groups]
    labels = np.repeat([1.0, 0.0, 0.0], sizes)
    weights = np.repeat([1, 1, _FOREIGN_SHARE * sizes[0] / sizes[2]], sizes)
    calibration = Calibration(
        answerable=_regression([signs for group in groups for signs in group], labels, weights),
        right=_regression(outcomes.own, outcomes.right, np.ones(sizes[0])),
    )
    if not outcomes.unanswerable or not outcomes.right.any():
        return calibration
    of_right = [*map(calibration.confidence, compress(outcomes.own, outcomes.right))]
    return replace(calibration, threshold=round(float(np.quantile(of_right, withheld)), 3))


def _figures(outcomes: _Outcomes, confidence: Callable[[Signs], float]) -> dict[str, Estimate]:
    own, unanswerable, foreign = (
        np.array([*map(confidence, group)])
        for group in (outcomes.own, outcomes.unanswerable, outcomes.foreign)
    )
    figures = {
        "calibration error": calibration_error(own, outcomes.right),
        "AUROC, wrong document": auroc(own, foreign),
    }
    if outcomes.unanswerable:
        figures["AUROC, unanswerable"] = auroc(own, unanswerable)
    return figures


def _swapped(examples: Sequence[Example]) -> list[Example]:
    """A few will do where there are unanswerable questions on the topic, which teach more."""
    swapped = with_other_documents([example for example in examples if example.answers])
    if len(swapped) == len(examples):
        return swapped
    return spread(swapped, math.ceil(_FOREIGN_SHARE * len(swapped)))


def with_other_documents(examples: Sequence[Example]) -> list[Example]:
    documents = list(dict.fromkeys(example.document for example in examples))
    if len(documents) < 2:
        raise ZoomQAError("confidence needs questions about two documents or more in each data set")
    others = dict(zip(documents, np.roll(range(len(documents)), len(documents) // 2), strict=True))
    return [replace(e, document=documents[others[e.document]], evidence=()) for e in examples]


class _Observer:
    def __init__(self, model: SavedModel, index: Index | None) -> None:
        self._retriever = Retriever(model.settings, index)
        self._selector, self._answerer = load_selector(OWN_SELECTOR, model), Answerer(model)

    def outcomes(self, examples: Sequence[Example], swapped: Sequence[Example]) -> _Outcomes:
        check_language(self._answerer.reader, examples)
        answerable = [example for example in examples if example.answers]
        answers, own = self._read(answerable)
        scores = [rouge(a, e.answers)["rougeL"] for a, e in zip(answers, answerable, strict=True)]
        _, unanswerable = self._read([example for example in examples if not example.answers])
        _, foreign = self._read(swapped)
        return _Outcomes(own, (np.array(scores) >= RIGHT_FROM).astype(float), unanswerable, foreign)

    def _read(self, examples: Sequence[Example]) -> tuple[list[str], list[Signs]]:
        answers: list[str] = []
        signs: list[Signs] = []
        batches = batched(queries_of(examples), _BATCH_QUESTIONS)
        for batch in tqdm(batches, desc="answering", unit="batch", disable=None, leave=False):
            selections = select(self._selector, self._retriever.retrieve(batch))
            for best, *_ in self._answerer.drafts(selections):
                if not best.signs:
                    raise ZoomQAError(
                        "confidence can't be fitted in a language that is only quoted"
                    )
                answers.append(best.reading.text)
                signs.append(best.signs)
        return answers, signs


def _regression(signs: Sequence[Signs], labels: np.ndarray, weights: np.ndarray) -> Signs:
    names = list(signs[0])
    table = np.array([[row[name] for name in names] for row in signs])
    penalty = _PENALTY * np.array([name != BIAS for name in names])

    def loss(slopes: np.ndarray) -> tuple[float, np.ndarray]:
        logits = table @ slopes
        value = weights @ (np.logaddexp(0, logits) - labels * logits) + penalty @ slopes**2 / 2
        return value, table.T @ (weights * (expit(logits) - labels)) + penalty * slopes

    slopes = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, slopes.round(4).tolist(), strict=True))
