"""The `all` recipe: the selector, the reader and confidence, in turn."""

import logging
import random
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example
from zoomqa.documents.document import Document
from zoomqa.recipes import recipe_for
from zoomqa.recipes.base import Recipe, TrainingJob
from zoomqa.recipes.confidence import fit_confidence
from zoomqa.recipes.gain import Gain
from zoomqa.recipes.model import ModelRecipe
from zoomqa.settings import AllSettings, ConfidenceSettings, ReaderSettings, SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.examples import load_examples
from zoomqa.training.run import Run, fingerprint

logger = logging.getLogger("zoomqa.train")

_FEWEST_TO_CALIBRATE = 50  # Questions.


@dataclass(frozen=True)
class AllRecipe(Recipe):
    options: ClassVar = ("workers", "resume", "address", "index", "unanswerable")
    settings: AllSettings

    def train(self, job: TrainingJob) -> str:
        train, val = job.datasets() if job.val else self._split(job)
        steps = job.out.resolve() / "steps"
        selector = SelectorSettings.for_training(self.settings.selector)
        reader = {
            "selector": str(steps / "selector"),
            "reader": selector.reader,
            "sample_size": 0,  # The selector decides.
            "epochs": 2,  # A few hundred questions give too few updates in one.
            "validate_every": 1,
        }
        recipes = [
            recipe_for(selector),
            recipe_for(ReaderSettings.of(reader | self.settings.reader)),
        ]
        confidence = ConfidenceSettings.of(self.settings.confidence)
        with Run.open(job.out, self.settings, fingerprint(train, val), resume=job.resume) as run:
            run.begin()
            gain = Gain(job.index, selector.reader)
            gain.begin(val)
            for recipe in recipes:
                _fit_once(recipe, train, val, steps / recipe.settings.recipe, job)
            best = gain.best(steps / "selector", steps / "reader")
            if len(val) >= _FEWEST_TO_CALIBRATE and len(_documents(val)) > 1:
                shutil.rmtree(calibrated := steps / "confidence", ignore_errors=True)
                fit_confidence(confidence.with_changes(model=str(best)), val, calibrated, job.index)
                best = calibrated
                if all(example.answers for example in val):
                    logger.warning("it will seldom refuse; to teach it to, add --unanswerable")
            else:
                logger.warning(
                    "confidence was not fitted: that needs %d validation questions, about two "
                    "documents or more",
                    _FEWEST_TO_CALIBRATE,
                )
            SavedModel.load(best).replace(job.out)
        return f"{gain.of(job.out)}\nUse it with --model {job.out}"

    def _split(self, job: TrainingJob) -> tuple[list[Example], list[Example]]:
        examples = load_examples(job.train, unanswerable=job.unanswerable, index=job.index)
        train, val = split_by_document(examples, self.settings.val_share)
        logger.info("validating on %d questions about %d documents", len(val), len(_documents(val)))
        return train, val


def split_by_document(
    examples: Sequence[Example], share: float
) -> tuple[list[Example], list[Example]]:
    """Whole documents go to validation, until it has about that share of the questions."""
    sizes = Counter(example.document for example in examples)
    if len(sizes) < 2:
        raise ZoomQAError(
            "the questions are about one document, so none can be kept back; give --val"
        )
    documents, held = random.Random(0).sample(list(sizes), len(sizes)), set()
    room = share * len(examples)
    for document in documents:
        if sizes[document] <= room:
            held.add(document)
            room -= sizes[document]
    held = held or {min(documents, key=sizes.__getitem__)}
    return [e for e in examples if e.document not in held], [
        e for e in examples if e.document in held
    ]


def _fit_once(
    recipe: ModelRecipe,
    train: Sequence[Example],
    val: Sequence[Example],
    out: Path,
    job: TrainingJob,
) -> None:
    if not (done := out.with_suffix(".done")).exists():
        logger.info("training the %s", recipe.settings.recipe)
        workers, address = job.workers or 0, job.address
        recipe.fit(train, val, out, workers=workers, resume=True, address=address, index=job.index)
        done.touch()


def _documents(examples: Sequence[Example]) -> set[Document]:
    return {example.document for example in examples}
