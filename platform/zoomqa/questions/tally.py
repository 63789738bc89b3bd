"""The questions that have been kept so far, and how long the rest will take."""

import logging
import math
import time
from collections import Counter

from zoomqa.data.examples import Example
from zoomqa.documents.document import Document
from zoomqa.questions.writing import Question, Written
from zoomqa.text.words import content_terms

logger = logging.getLogger(__name__)

_TRIAL_PASSAGES = 12  # A reader that gets no question from these will get none from more.
_SAME_SHARE = 0.8  # Of the terms of two questions.
_PRIOR_QUESTIONS, _PRIOR_PASSAGES = 6, 4  # The yield that is assumed, until more has been seen.
_REPORT_SECONDS = 60


class Tally:
    def __init__(self, count: int, most_passages: int, workers: int) -> None:
        self.kept: list[Example] = []
        self.dropped: Counter[str] = Counter()
        self._count, self._most_passages, self._workers = count, most_passages, workers
        self._terms: list[set[str]] = []
        self._seconds: list[float] = []  # What each passage took its worker.
        self._started = self._report_due = time.monotonic()

    @property
    def is_done(self) -> bool:
        is_hopeless = not self.kept and len(self._seconds) == _TRIAL_PASSAGES
        return is_hopeless or len(self.kept) == self._count

    def add(self, written: Written, document: Document) -> None:
        self._seconds.append(written.seconds)
        for question in written.questions:
            if question.fault or self._repeats(question, document):
                self.dropped[question.fault or "repeated"] += 1
            elif len(self.kept) < self._count:
                name, text, evidence = f"q{len(self.kept) + 1}", question.text, question.evidence
                self.kept.append(Example(name, text, document, question.answers, evidence=evidence))
                self._terms.append(set(content_terms(text)))

    def report(self, passages_done_before: int) -> None:
        passages, now = len(self._seconds), time.monotonic()
        if passages < passages_done_before or now < self._report_due:
            return
        pace = sum(self._seconds) / passages / self._workers
        if new := passages - passages_done_before:  # A cluster has more workers than we know of.
            pace = min(pace, (now - self._started) / new)
        questions_each = (len(self.kept) + _PRIOR_QUESTIONS) / (passages + _PRIOR_PASSAGES)
        left = min((self._count - len(self.kept)) / questions_each, self._most_passages - passages)
        message = "%d of %d questions; at %.1f s a passage, the rest will take about %d min"
        logger.info(message, len(self.kept), self._count, pace, math.ceil(pace * left / 60))
        self._report_due = now + _REPORT_SECONDS

    def _repeats(self, question: Question, document: Document) -> bool:
        """The same words are another question where another document gives another answer."""
        terms = set(content_terms(question.text))
        return any(
            (example.document is document or example.answers[:1] == question.answers[:1])
            and len(terms & other) >= _SAME_SHARE * len(terms | other)
            for example, other in zip(self.kept, self._terms, strict=True)
        )
