"""The `confidence` recipe: fits a model's confidence to questions that it was not trained on."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
from tqdm import tqdm

from zoomqa.core.batches import batched
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import make_private
from zoomqa.core.registry import OWN_SELECTOR
from zoomqa.data.examples import Example, queries_of, spread
from zoomqa.index.index import Index, open_index
from zoomqa.metrics.confidence import auroc, calibration_error, is_right
from zoomqa.metrics.intervals import Estimate
from zoomqa.pipeline.confidence import Features, Scorer, save_calibration, scorer_for
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.pipeline.select import select
from zoomqa.readers.base import check_language
from zoomqa.recipes.base import Figures, Recipe, TrainingJob
from zoomqa.selectors import load_selector
from zoomqa.settings import ConfidenceSettings, SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.calibration import FOREIGN_SHARE, Outcomes, fit_scorers
from zoomqa.training.run import require_empty

_BATCH_QUESTIONS = 64


@dataclass(frozen=True)
class ConfidenceRecipe(Recipe):
    options: ClassVar = ("index", "unanswerable")
    settings: ConfidenceSettings

    def train(self, job: TrainingJob) -> Figures:
        return calibrate(self.settings, *job.datasets(), job.out, index=job.index)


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
    observer = Observer(model, settings.reader, open_index(index))
    fitted, checked = map(observer.outcomes, samples, swapped)
    calibration = fit_scorers(fitted, settings.withheld)
    _save(model, calibration, out)
    return {
        "the reader's own": _figures(checked, _own_confidence),
        "calibrated": _figures(checked, partial(_calibrated, calibration)),
    }


def _own_confidence(features: Features | None) -> float:
    return math.exp(features["reader"]) * (1 - features["doubt"]) if features else 0


def _calibrated(calibration: Sequence[Scorer], features: Features | None) -> float:
    return (
        scorer.confidence(features)
        if features and (scorer := scorer_for(features, calibration))
        else 0
    )


def fit_confidence(
    settings: ConfidenceSettings, examples: Sequence[Example], out: Path, index: str | None
) -> None:
    """The same, where there are no other questions to measure it on."""
    sample = spread(examples, settings.questions)
    model = _answering_with(SavedModel.load(settings.model), settings.reader)
    outcomes = Observer(model, settings.reader, open_index(index)).outcomes(
        sample, _swapped(sample)
    )
    _save(model, fit_scorers(outcomes, settings.withheld), out)


def _save(model: SavedModel, calibration: Sequence[Scorer], out: Path) -> None:
    make_private(out)
    model.copy_to(out)
    replace(model, folder=out).write()
    save_calibration(calibration, out)


def _answering_with(model: SavedModel, reader: str | None) -> SavedModel:
    if reader is None:
        return model
    if not isinstance(model.settings, SelectorSettings):
        raise ZoomQAError(f"{model.folder}: is a reader itself, so it can't be given another")
    return replace(model, settings=model.settings.with_changes(reader=reader))


def _figures(
    outcomes: Outcomes, confidence: Callable[[Features | None], float]
) -> dict[str, Estimate]:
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
    return spread(swapped, math.ceil(FOREIGN_SHARE * len(swapped)))


def with_other_documents(examples: Sequence[Example]) -> list[Example]:
    documents = list(dict.fromkeys(example.document for example in examples))
    if len(documents) < 2:
        raise ZoomQAError("confidence needs questions about two documents or more in each data set")
    others = dict(zip(documents, np.roll(range(len(documents)), len(documents) // 2), strict=True))
    return [replace(e, document=documents[others[e.document]], evidence=()) for e in examples]


class Observer:
    def __init__(self, model: SavedModel, reader: str | None, index: Index | None) -> None:
        self._retriever = Retriever(model.settings, index)
        self._selector, self._answerer = (
            load_selector(OWN_SELECTOR, model),
            Answerer(model, model.reader if reader else None, min_confidence=0),
        )

    def outcomes(self, examples: Sequence[Example], swapped: Sequence[Example]) -> Outcomes:
        check_language(self._answerer.reader, examples)
        answerable = [example for example in examples if example.answers]
        answers, own = self._read(answerable)
        right = [is_right(a, e.answers) for a, e in zip(answers, answerable, strict=True)]
        _, unanswerable = self._read([example for example in examples if not example.answers])
        _, foreign = self._read(swapped)
        return Outcomes(own, np.array(right, float), unanswerable, foreign)

    def _read(self, examples: Sequence[Example]) -> tuple[list[str], list[Features | None]]:
        answers: list[str] = []
        features: list[Features | None] = []
        batches = batched(queries_of(examples), _BATCH_QUESTIONS)
        for batch in tqdm(batches, desc="answering", unit="batch", disable=None, leave=False):
            queries = [replace(q, words=self._answerer.reader.context_words) for q in batch]
            selections = select(self._selector, self._retriever.retrieve(queries))
            for best, *_ in self._answerer.drafts(selections):
                answers.append(best.reading.text)
                is_written = best.reading.text and "reader" in best.features  # And not just quoted.
                features.append(best.features if is_written else None)
        return answers, features
