"""What training was worth: a new model against the one before it, on the same questions."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from zoomqa.core.answer import Answer, Reading
from zoomqa.data.examples import Example
from zoomqa.metrics.found import is_found
from zoomqa.metrics.intervals import estimate
from zoomqa.metrics.report import hits_evidence
from zoomqa.metrics.rouge import rouge
from zoomqa.pipeline.api import ZoomQA
from zoomqa.readers import is_endpoint
from zoomqa.readers.base import Reader, Task
from zoomqa.readers.chat import ChatReader
from zoomqa.reviews.journal import Journal, digest
from zoomqa.text.questions import without_verdict
from zoomqa.text.words import words

logger = logging.getLogger("zoomqa.train")

_FEWEST_TO_TELL = 10  # Questions. A bootstrap of fewer is sure of what is only chance.


@dataclass(frozen=True)
class Paired:
    """A figure for each question, from two models. It is shown times 100."""

    before: np.ndarray
    after: np.ndarray

    @property
    def is_better(self) -> bool:
        return len(self.after) >= _FEWEST_TO_TELL and estimate(self.after - self.before).low > 0

    @property
    def is_worse(self) -> bool:
        return estimate(self.after - self.before).high < 0

    def __str__(self) -> str:
        count, gain = len(self.after), estimate(self.after - self.before)
        told = f"{gain:+.1f}" if count >= _FEWEST_TO_TELL else f"{gain.value:+.1f}, too few to tell"
        before, after = 100 * self.before.mean(), 100 * self.after.mean()
        return f"{after:.1f} against {before:.1f} on {count:,} questions: {told}"


class Gain:
    """Over the shipped model, for a recipe that has only its validation questions to go by."""

    def __init__(self, index: str | None, reader: str | None) -> None:
        self._index, self._reader = index, reader

    def begin(self, val: Sequence[Example]) -> None:
        """Scores the shipped model, so that the user sees the figure to beat."""
        self._val = [example for example in val if example.answers]
        self._before = scores_of(ZoomQA(reader=self._reader, index=self._index), self._val)
        logger.info("the shipped model's ROUGE-L on --val is %.1f", 100 * self._before.mean())

    def of(self, model: Path) -> str:
        endpoint = self._reader if is_endpoint(self._reader or "") else None  # It must be named.
        after = scores_of(ZoomQA(model, reader=endpoint, index=self._index), self._val)
        gain = Paired(self._before, after)
        return (
            f"Beside the shipped model, its ROUGE-L is {gain}. They also chose it, which flatters "
            f"it a little.\n{advice(model, [endpoint] if gain.is_better else [])}"
        )


def advice(model: Path, better_with: Sequence[str | None]) -> str:
    """`better_with` has each reader with which it gained. None is the model's own."""
    uses = [f"--model {model}" + (f" --reader {name}" if name else "") for name in better_with]
    if not uses:
        return "It is not shown to be better by more than noise, so keep the model that you have."
    return f"It is better by more than noise. Use it with {', or with '.join(uses)}"


def scores_of(qa: ZoomQA, examples: Sequence[Example]) -> np.ndarray:
    """Each answer's ROUGE-L. For a question that has no answer, whether it was refused."""
    return np.array(
        [
            rouge(answer.answer or "", e.answers)["rougeL"]
            if e.answers
            else float(not answer.answer)
            for answer, e in zip(_answers(qa, examples), examples, strict=True)
        ]
    )


def compared_picks(
    before: str | Path, after: Path, examples: Sequence[Example], index: str | None = None
) -> dict[str, Paired]:
    """How often a chat reader's evidence holds the answer, and its words. No reader is run."""
    found, sizes = [], []
    for model in (before, after):
        answers = _answers(ZoomQA(model, reader=Silent(), index=index), examples)
        found.append(np.array([*map(_holds_answer, examples, answers)], float))
        counts = [sum(len(words(each.text)) for each in answer.evidence) for answer in answers]
        sizes.append(np.array(counts) / 100)  # `Paired` shows it times 100.
    return {"answer in evidence, %": Paired(*found), "words read": Paired(*sizes)}


def _answers(qa: ZoomQA, examples: Sequence[Example]) -> list[Answer]:
    return list(tqdm(qa.predict(examples), "scoring", len(examples), leave=False, disable=None))


def _holds_answer(example: Example, answer: Answer) -> bool:
    if example.evidence:
        return hits_evidence(example, answer)
    evidence = " ".join(each.text for each in answer.evidence)
    return any(is_found(without_verdict(each), evidence) for each in example.answers)


class Silent(ChatReader):
    """It gets a chat reader's evidence, and reads none of it."""

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        return [Reading("")] * len(questions)


@dataclass(frozen=True)
class Reply:
    key: str
    reading: Reading | None


class JournalledReader(ChatReader):
    """A slow reader, which reads nothing twice: two policies often pick the same evidence."""

    def __init__(self, reader: Reader, journal: Journal[Reply]) -> None:
        self._reader, self._journal = reader, journal

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        return list(map(self._read, questions, contexts))

    def perform(self, task: Task, text: str) -> Reading | None:
        return self._once(digest(task, text), lambda: self._reader.perform(task, text))

    def verify(self, question: str, answer: str, support: str) -> float | None:
        reading = self._once(
            digest(question, answer, support),
            lambda: Reading(answer, check=self._reader.verify(question, answer, support)),
        )
        return reading.check if reading else None

    def _read(self, question: str, context: str) -> Reading:
        key = digest(question, context)
        return self._once(key, lambda: self._reader.read([question], [context])[0]) or Reading("")

    def _once(self, key: str, reply: Callable[[], Reading | None]) -> Reading | None:
        if key not in self._journal.entries:
            self._journal.add(Reply(key, reply()))
        return self._journal.entries[key].reading
