"""The `all` recipe: questions if there are none, the policy, the fast reader and its confidence."""

import logging
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from zoomqa.core.errors import ZoomQAError
from zoomqa.data.datasets import is_documents
from zoomqa.data.examples import Example, spread
from zoomqa.data.splits import Splits, documents_of, split
from zoomqa.data.written import QUESTIONS, is_model_written
from zoomqa.documents.document import Document
from zoomqa.pipeline import confidence
from zoomqa.pipeline.api import ZoomQA
from zoomqa.questions.api import check_writer, documents_in, write_questions
from zoomqa.readers import class_of, is_endpoint, load_reader
from zoomqa.readers.chat import ChatReader
from zoomqa.readers.prompts import Prompts
from zoomqa.recipes import recipe_for
from zoomqa.recipes.base import Recipe, TrainingJob
from zoomqa.recipes.confidence import fit_confidence, with_other_documents
from zoomqa.recipes.gain import JournalledReader, Paired, Reply, advice, compared_picks, scores_of
from zoomqa.reviews.journal import opened_journal
from zoomqa.settings import (
    CHAT,
    DEFAULT,
    FAST,
    AllSettings,
    ConfidenceSettings,
    ModelSettings,
    ReaderSettings,
    SelectorSettings,
)
from zoomqa.settings.saved import READER, SHIPPED, SavedModel
from zoomqa.training.calibration import adapted
from zoomqa.training.examples import load_examples
from zoomqa.training.finetuning import pretrained_name
from zoomqa.training.run import Run, fingerprint, saved_settings

logger = logging.getLogger("zoomqa.train")

_FEWEST_DOCUMENTS = 3
_FEWEST_TO_CALIBRATE = 40  # Questions.
# No reader is run. The price is the shipped policy's: at a higher one, written questions, which
# are easier than people's, could teach it to stop too soon.
_SELECTOR = {"reader": CHAT, "metric": "val_reward", "word_price": 0.0002}
# The selector decides how many regions the reader gets. One epoch gives too few updates.
_READER = {"sample_size": 0, "epochs": 2, "validate_every": 1}


class AllRecipe(Recipe):
    options: ClassVar = ("workers", "resume", "address", "index", "unanswerable")

    def __init__(self, settings: AllSettings) -> None:
        self.settings = settings
        self._selector = selector = SelectorSettings.for_training(_SELECTOR | settings.selector)
        self._start = DEFAULT if selector.start == "untrained" else selector.start
        # A model that is to answer with a seq2seq reader has only that one, and fine-tunes it.
        self._chat = selector.reader if issubclass(class_of(selector.reader), ChatReader) else None
        fast = SavedModel.load(self._start).reader_named(FAST if self._chat else selector.reader)
        self._reader = ReaderSettings.of(_READER | {"reader": fast} | settings.reader)
        self._confidence = ConfidenceSettings.of(settings.confidence)

    def train(self, job: TrainingJob) -> str:
        splits = None if is_documents(Path(job.train)) else self._splits(job, job.train)
        if not splits:
            check_writer(self.settings.writer or self._selector.reader)
        data = fingerprint(*filter(None, splits)) if splits else str(Path(job.train).resolve())
        with Run.open(job.out, self.settings, data, resume=job.resume) as run:
            splits = splits or self._splits(job, self._written(job, run))
            run.begin()
            logger.info("%d questions to train on, %d to validate, %d to test", *map(len, splits))
            if all(example.answers for example in splits.train):
                logger.warning(
                    "every training question has an answer, so the new fast reader may seldom "
                    "refuse; to teach it to, add some that have none, and --unanswerable"
                )
            steps = job.out.resolve() / "steps"
            _fit_once(self._selector, splits, steps, job)
            _fit_once(
                self._reader.with_changes(selector=str(steps / "selector")), splits, steps, job
            )
            self._joined(steps, splits, job).replace(job.out)
            return self._report(splits, job)

    def _written(self, job: TrainingJob, run: Run) -> str:
        if not ((out := job.out / "questions") / QUESTIONS).exists():
            documents = self._legible(documents_in([job.train], job.out))
            if len(documents) < _FEWEST_DOCUMENTS and not job.val:
                raise ZoomQAError(
                    f"{job.train}: needs {_FEWEST_DOCUMENTS} documents or more: one to train on, "
                    "one to choose the model, and one to measure it"
                )
            run.begin()
            write_questions(
                documents,
                out,
                count=self.settings.questions,
                reader=self.settings.writer or self._selector.reader,
                model=self._start,
                workers=job.workers,
                address=job.address,
            )
        return str(out)

    def _legible(self, documents: Sequence[Document]) -> list[Document]:
        """Or one in another script would stop the fast reader's training, hours from now."""
        reader, kept = load_reader(pretrained_name(self._reader.reader)), []
        for document in documents:
            try:
                reader.check_language(document.text, document.id)
                kept.append(document)
            except ZoomQAError:
                logger.warning("skipped %s: the fast reader can't read its language", document.id)
        return kept

    def _splits(self, job: TrainingJob, location: str) -> Splits:
        unanswerable = job.unanswerable or is_model_written(location)
        train = load_examples(location, unanswerable=unanswerable, index=job.index)
        val = load_examples(job.val, unanswerable=unanswerable, index=job.index) if job.val else []
        return split(train, val, self.settings.val_share, self.settings.test_share)

    def _joined(self, steps: Path, splits: Splits, job: TrainingJob) -> SavedModel:
        """The policy, with the new reader as its `fast` one, and that reader's calibration.

        A chat reader keeps the shipped calibration. Written questions were kept because it got
        them right, so one that was fitted to them would trust it too far.
        """
        shutil.rmtree(folder := steps / "joined", ignore_errors=True)
        policy = SavedModel.load(steps / "selector")
        settings = policy.settings.with_changes(reader=self._chat or FAST)
        (model := SavedModel(folder, settings, policy.features)).write(policy.weights())
        shutil.copytree(steps / "reader" / READER, folder / READER)
        answerable = [example for example in splits.val if example.answers]
        if len(splits.val) < _FEWEST_TO_CALIBRATE or len(documents_of(answerable)) < 2:
            logger.warning(
                "the fast reader keeps the shipped calibration: a new one needs %d validation "
                "questions, about two documents or more",
                _FEWEST_TO_CALIBRATE,
            )
            return model
        if not (fitted := steps / "confidence" / confidence.FILE).exists():
            logger.info("fitting the fast reader's confidence")
            calibration = self._confidence.with_changes(model=str(folder), reader=FAST)
            fit_confidence(calibration, splits.val, fitted.parent, job.index)
        scorers = confidence.load_calibration(fitted.parent)
        # The shipped one is for a reader that can refuse, and `withheld` for a fit's own weights.
        if Prompts.of(str(folder / READER)).refusal and "withheld" not in self.settings.confidence:
            questions = min(len(splits.val), self._confidence.questions)
            scorers = adapted(confidence.load_calibration(SHIPPED / FAST), scorers, questions)
        confidence.save_calibration(scorers, folder / READER)
        return model

    def _report(self, splits: Splits, job: TrainingJob) -> str:
        logger.info("comparing it with the model that it started from")
        figures, better_with = self._compared(splits.test or splits.val, job)
        role = "neither trained nor chose it" if splits.test else "also chose it, and so flatter it"
        start = "the shipped one" if self._start == DEFAULT else self._start
        lines = [f"The new model against {start}, on documents that {role}, with 95% intervals:"]
        lines += [f"  {name:<24} {figure}" for name, figure in figures.items()]
        if is_model_written(job.train) or is_model_written(job.out / "questions"):
            lines.append("The questions are model-written, so the gain on people's may be less.")
        return "\n".join([*lines, advice(job.out, better_with)])

    def _compared(
        self, examples: Sequence[Example], job: TrainingJob
    ) -> tuple[dict[str, Paired], list[str | None]]:
        """The figures, and each `--reader` with which the new model is the better one."""
        test = [example for example in examples if example.answers]
        figures = compared_picks(self._start, job.out, test, job.index) if self._chat else {}
        better_with: list[str | None] = []
        if self._chat and self.settings.slow_questions:
            gain = self._with_chat(self._chat, spread(test, self.settings.slow_questions), job)
            figures["ROUGE-L, default reader"] = gain
            if gain.is_better:
                better_with.append(self._chat if is_endpoint(self._chat) else None)
        old = ZoomQA(self._start, reader=self._reader.reader, index=job.index)
        new = ZoomQA(job.out, reader=FAST, index=job.index)
        gain = figures["ROUGE-L, fast reader"] = Paired(scores_of(old, test), scores_of(new, test))
        is_better = gain.is_better
        # A reader can gain by never refusing, so those that have no answer can overrule the gain.
        # Few are written, so the others are also asked of a document that they are not about.
        unanswerable = [example for example in examples if not example.answers]
        if len(documents_of(test)) > 1:
            unanswerable += [replace(each, answers=()) for each in with_other_documents(test)]
        if unanswerable:
            refused = Paired(scores_of(old, unanswerable), scores_of(new, unanswerable))
            figures["refusals, fast reader"] = refused
            is_better = is_better and not refused.is_worse
        return figures, [*better_with, FAST] if is_better else better_with

    def _with_chat(self, name: str, examples: Sequence[Example], job: TrainingJob) -> Paired:
        logger.info("the default reader answers %d questions with each policy", len(examples))
        with opened_journal(job.out / "steps" / "replies.jsonl", Reply) as journal:
            reader = JournalledReader(load_reader(name), journal)
            models = (ZoomQA(m, reader=reader, index=job.index) for m in (self._start, job.out))
            return Paired(*(scores_of(qa, examples) for qa in models))


def _fit_once(settings: ModelSettings, splits: Splits, steps: Path, job: TrainingJob) -> None:
    """If the questions have been edited since, the step's own run refuses to go on.

    An earlier release left its mark empty.
    """
    out, data = steps / settings.recipe, fingerprint(splits.train, splits.val)
    if not (done := out.with_suffix(".done")).exists() or done.read_text() not in (data, ""):
        logger.info("training the %s", settings.recipe)
        if begun := saved_settings(out):  # The defaults may have changed since.
            settings = settings.as_saved(begun)
        options = {"workers": job.workers or 0, "address": job.address, "index": job.index}
        recipe_for(settings).fit(splits.train, splits.val, out, resume=True, **options)
        done.write_text(data)
