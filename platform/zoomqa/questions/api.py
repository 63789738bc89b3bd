"""From documents to a data set: passage after passage, until there are enough questions."""

import logging
import time
from collections import Counter
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import make_private
from zoomqa.data.examples import Example
from zoomqa.data.written import QUESTIONS, save_written
from zoomqa.documents.document import Document
from zoomqa.documents.query import Query
from zoomqa.documents.reading.sources import Sources
from zoomqa.documents.showing.excerpts import excerpts_of
from zoomqa.pipeline.api import ZoomQA
from zoomqa.pipeline.distributed import on_ray
from zoomqa.questions.passages import spread_passages
from zoomqa.questions.prompt import WRITING
from zoomqa.questions.writing import Job, Question, Written, write_about
from zoomqa.readers import class_of, locate_reader
from zoomqa.readers.base import Reader
from zoomqa.reviews.journal import Journal, content_digest, digest, journal_for, model_digest
from zoomqa.reviews.work import rounds
from zoomqa.text.words import content_terms

logger = logging.getLogger(__name__)

_UNANSWERABLE_EVERY = 2  # Passages. Checking one takes as long as a whole answer.
_PASSAGES_FOR_EACH = 2  # The most that are tried for each question that is wanted.
_TRIAL_PASSAGES = 12  # A reader that gets no question from these will get none from more.
_TIMED_PASSAGES = 3
_REPORT_SECONDS = 60
_SAME_SHARE = 0.8  # Of the terms of two questions.


def check_writer(reader: str) -> None:
    if class_of(reader).perform is Reader.perform:
        raise ZoomQAError(
            f"the reader {reader} can only answer, and can't write questions; that takes a chat "
            "model, such as the default, or an endpoint"
        )


def documents_in(sources: Sequence[str], out: Path, exclude: Sequence[str] = ()) -> list[Document]:
    """Those that can be asked about. `out` may lie among them."""
    documents = []
    for document in Sources(sources, [*exclude, str(out.resolve())]):
        try:
            Query.about("Why?", [document])
            documents.append(document)
        except ZoomQAError as error:
            logger.warning("skipped %s: %s", document.id, str(error).split(": ")[-1])
    return documents


def write_questions(
    documents: Sequence[Document],
    out: Path,
    *,
    count: int,
    reader: str,
    model: str | None = None,
    workers: int | None = None,
    address: str | None = None,
) -> None:
    """`model` looks for the answers to those that should have none. A stopped run goes on."""
    check_writer(reader)
    check_unused(out)
    chosen = spread_passages(documents)[: _PASSAGES_FOR_EACH * count]
    if not chosen:
        raise ZoomQAError("the documents hold no passage that is long enough to ask about")
    arguments = {"model": model, "reader": reader, "index": None}
    writer, digest_of, jobs = digest(model_digest(arguments), WRITING), cache(content_digest), []
    for number, (document, regions) in enumerate(chosen, start=1):
        whole = None if number % _UNANSWERABLE_EVERY else document
        key = digest(writer, digest_of(document), regions[0].start, excerpts_of(regions), not whole)
        jobs.append(Job(key, regions, whole))
    make_private(out)
    with journal_for(out / QUESTIONS, Written) as journal:
        if done := sum(job.key in journal.entries for job in jobs):
            logger.info("going on from an earlier run, which read %d passages", done)
        logger.info("timing the first passages, to tell how long %d questions will take", count)
        kept, clock = _Kept(count), _Clock(done, workers or 1)
        with closing(_results(jobs, journal, arguments, workers, address)) as results:
            for number, (passage, written) in enumerate(zip(chosen, results, strict=True), 1):
                kept.add(written.questions, passage.document)
                if len(kept.examples) == count or (number == _TRIAL_PASSAGES and not kept.examples):
                    break
                clock.report(number, len(jobs), len(kept.examples), count)
        dropped = ", ".join(f"{fault} {number}" for fault, number in kept.dropped.most_common())
        if not any(example.answers for example in kept.examples):
            raise ZoomQAError(f"the reader wrote no question worth keeping (dropped: {dropped})")
        save_written(out, kept.examples, locate_reader(reader), kept.dropped)
    logger.info("wrote %d questions to %s; dropped: %s", len(kept.examples), out, dropped or "none")
    if len(kept.examples) < count:
        logger.warning("that is fewer than %d, as all %d passages were tried", count, len(jobs))


def check_unused(out: Path) -> None:
    """Nothing is ever replaced, but for the files of a run that was killed as it wrote them."""
    is_unfinished = any(out.glob(".*.journal")) and not (out / QUESTIONS).exists()
    if out.is_file() or (any(out.glob("[!.]*")) and not is_unfinished):
        raise ZoomQAError(f"{out}: is in use, and may hold someone's edits; choose another --out")


def _results(
    jobs: Sequence[Job],
    journal: Journal[Written],
    arguments: Mapping[str, Any],
    workers: int | None,
    address: str | None,
) -> Generator[Written, None, None]:
    """In the jobs' order, so that which are kept depends on neither the workers nor a resume."""
    new = [job for job in jobs if job.key not in journal.entries]
    with closing(_done(new, arguments, workers, address)) as done:
        for job in jobs:
            if job.key not in journal.entries:
                journal.add(next(done))
            yield journal.entries[job.key]


def _done(
    jobs: Sequence[Job], arguments: Mapping[str, Any], workers: int | None, address: str | None
) -> Generator[Written, None, None]:
    if workers or address:
        for own in rounds(jobs, lambda job: job.size):
            yield from on_ray(arguments, write_about, own, workers=workers, address=address)
    else:
        yield from map(partial(write_about, ZoomQA(**arguments)), jobs)


class _Kept:
    def __init__(self, count: int) -> None:
        self.examples: list[Example] = []
        self.dropped: Counter[str] = Counter()
        self._count, self._terms = count, list[set[str]]()

    def add(self, questions: Sequence[Question], document: Document) -> None:
        for question in questions:
            if len(self.examples) == self._count:
                return
            if fault := question.fault or ("repeated" if self._has(question, document) else ""):
                self.dropped[fault] += 1
                continue
            number, answers = str(len(self.examples) + 1), question.answers
            example = Example(number, question.text, document, answers, evidence=question.evidence)
            self.examples.append(example)
            self._terms.append(set(content_terms(question.text)))

    def _has(self, question: Question, document: Document) -> bool:
        """The same words are another question where another document gives another answer."""
        terms = set(content_terms(question.text))
        return any(
            (example.document is document or example.answers[:1] == question.answers[:1])
            and len(terms & other) >= _SAME_SHARE * len(terms | other)
            for example, other in zip(self.examples, self._terms, strict=True)
        )


class _Clock:
    """It starts once each worker has done a passage, so that loading the reader doesn't count."""

    def __init__(self, done_before: int, workers: int) -> None:
        self._first, self._timed = done_before + workers, _TIMED_PASSAGES * workers
        self._started = self._due = 0.0

    def report(self, passages: int, most_passages: int, questions: int, count: int) -> None:
        now = time.monotonic()
        if passages == self._first:
            self._started = now
        if passages < self._first + self._timed or now < self._due:
            return
        needed = min(passages * count / max(questions, 1), most_passages)
        seconds = (now - self._started) / (passages - self._first)
        minutes = seconds * (needed - passages) / 60
        message = "%d of %d questions; at %.1f s a passage, about %.0f min are left"
        logger.info(message, questions, count, seconds, minutes)
        self._due = now + _REPORT_SECONDS
