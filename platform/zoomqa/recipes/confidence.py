"""The `confidence` recipe: fits a model's confidence to questions that it was not trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from tqdm import tqdm

from zoomqa.core.batches import batched
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.registry import OWN_SELECTOR
from zoomqa.data.datasets import load_dataset
from zoomqa.data.examples import Example, queries_of, spread
from zoomqa.index.index import Index, open_index
from zoomqa.metrics.confidence import auroc, calibration_error
from zoomqa.metrics.rouge import rouge
from zoomqa.pipeline.confidence import BIAS, Calibration, Signs
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.pipeline.select import select
from zoomqa.readers.base import check_language
from zoomqa.recipes.base import Figures, Order, Recipe
from zoomqa.selectors import load_selector
from zoomqa.settings import ConfidenceSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.run import require_empty

RIGHT_FROM = 0.5  # The ROUGE-L at which an answer counts as right.
_UNANSWERABLE_WEIGHT = 0.1  # As if one question in eleven were asked of the wrong document.
_PENALTY = 0.05
_BATCH_QUESTIONS = 64


@dataclass(frozen=True)
class _Outcomes:
    own: list[Signs]
    foreign: list[Signs]  # Of the same questions, asked of another document.
    right: np.ndarray


@dataclass(frozen=True)
class ConfidenceRecipe(Recipe):
    options: ClassVar = ("index",)
    settings: ConfidenceSettings

    def train(self, order: Order) -> Figures:
        train, val = load_dataset(order.train), load_dataset(order.val)
        return calibrate(self.settings, train, val, order.out, index=order.index)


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
    swapped = [with_other_documents(sample) for sample in samples]
    model = SavedModel.load(settings.model)
    observer = _Observer(model, open_index(index))
    fitted, checked = map(observer.outcomes, samples, swapped)
    answerable = np.repeat([1.0, 0.0], len(fitted.own))
    weights = np.where(answerable, 1, _UNANSWERABLE_WEIGHT)
    calibration = Calibration(
        answerable=_regression(fitted.own + fitted.foreign, answerable, weights),
        right=_regression(fitted.own, fitted.right, np.ones(len(fitted.own))),
    )
    model.copy_to(out)
    calibration.save(out)
    figures = {}
    for name, confidence in (
        ("the reader's own", lambda signs: np.exp(signs["reader"])),
        ("calibrated", calibration.confidence),
    ):
        own, foreign = (np.array([*map(confidence, s)]) for s in (checked.own, checked.foreign))
        figures[name] = {
            "calibration error": calibration_error(own, checked.right),
            "AUROC, own document against another": auroc(own, foreign),
        }
    return figures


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
        (answers, own), (_, foreign) = self._read(examples), self._read(swapped)
        scores = [rouge(a, e.answers)["rougeL"] for a, e in zip(answers, examples, strict=True)]
        return _Outcomes(own, foreign, (np.array(scores) >= RIGHT_FROM).astype(float))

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
