"""Writing questions about one passage, and checking them."""

import re
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zoomqa.core.errors import ReaderUnavailableError, ZoomQAError
from zoomqa.data.written import ANSWERED
from zoomqa.documents.document import Document
from zoomqa.documents.showing.excerpts import excerpts_of
from zoomqa.documents.splitting.regions import Region
from zoomqa.metrics.confidence import is_right
from zoomqa.pipeline.api import ZoomQA
from zoomqa.pipeline.grounding import is_grounded
from zoomqa.pipeline.select import Candidate
from zoomqa.pipeline.support import evidence_of, support_of
from zoomqa.questions.prompt import EXAMPLE, WRITING, pairs_in
from zoomqa.readers.instructions import is_refusal
from zoomqa.text.questions import without_verdict
from zoomqa.text.words import content_terms, words

_MOST_PAIRS = 6  # Of one reply, as each costs a read.
_COPIED_WORDS = 5  # In a row.
_MOST_ANSWER_WORDS = 40
_POINTS_AT_TEXT = re.compile(
    r"(?i)\b(?:th(?:e|is|at)|above|given) (?:passage|excerpt|text|document|section|paragraph|table)"
    r"\b(?! (?:\d|of\b))|\b(?:mentioned|listed|described|shown) (?:above|below|here)\b"
)


class Job(NamedTuple):
    key: str
    regions: list[Region]
    document: Document | None  # With it, one question that it doesn't answer is wanted too.


@dataclass(frozen=True)
class Question:
    text: str
    answers: tuple[str, ...] = ()  # The reader's own comes first, as that one is trained on.
    evidence: tuple[tuple[int, int], ...] = ()
    fault: str = ""  # Why it is dropped.


_REFUSED = Question("", fault="passage refused")


@dataclass(frozen=True)
class Written:
    """What came of a job, as the journal keeps it."""

    key: str
    questions: tuple[Question, ...]
    seconds: float


def write_about(qa: ZoomQA, jobs: Sequence[Job]) -> Iterator[Written]:
    """The reader writes about all at once, and then checks one job's questions at a time."""
    qa.reader.warm_up()  # A download or a load is no part of the pace.
    started = time.monotonic()
    replies = _replies(qa, jobs)
    writing = (time.monotonic() - started) / len(jobs)
    for job, reply in zip(jobs, replies, strict=True):
        started = time.monotonic()
        questions = _checked(qa, job, reply) or [Question("", fault="no question in the reply")]
        yield Written(job.key, tuple(questions), writing + time.monotonic() - started)


def _replies(qa: ZoomQA, jobs: Sequence[Job]) -> list[str | None]:
    """None for a passage that the reader refuses, which must not cost the others theirs."""
    texts = [f"Excerpt:\n{excerpts_of(job.regions)}" for job in jobs]
    try:
        return [reply.text if reply else "" for reply in qa.reader.perform_each(WRITING, texts)]
    except ZoomQAError as error:
        _blame_passage(qa, error)
    return [reply for job in jobs for reply in _replies(qa, [job])] if len(jobs) > 1 else [None]


def _checked(qa: ZoomQA, job: Job, reply: str | None) -> list[Question]:
    if reply is None:
        return [_REFUSED]
    try:
        return _questions(qa, job, reply)
    except ZoomQAError as error:
        _blame_passage(qa, error)
        return [_REFUSED]


def _blame_passage(qa: ZoomQA, error: ZoomQAError) -> None:
    """Raises if the fault is the reader's, as it is if even the example fails."""
    if isinstance(error, ReaderUnavailableError):
        raise error
    qa.reader.perform(WRITING, EXAMPLE)


def _questions(qa: ZoomQA, job: Job, reply: str) -> list[Question]:
    excerpt = excerpts_of(job.regions)
    questions, document = [], job.document
    for text, answer in pairs_in(reply)[:_MOST_PAIRS]:
        if not is_refusal(answer, excerpt):
            questions.append(_answerable(qa, text, answer, job.regions))
        elif document:
            questions.append(_unanswerable(qa, text, excerpt, document))
            document = None
    return questions


def _answerable(qa: ZoomQA, text: str, written: str, regions: list[Region]) -> Question:
    excerpt = excerpts_of(regions)
    if fault := fault_of(text, written, excerpt):
        return Question(text, fault=fault)
    (reading,) = qa.reader.read([text], [qa.reader.context(regions, text)])
    answer = reading.text
    if not (answer and (is_right(answer, [written]) or is_right(written, [answer]))):
        return Question(text, fault="answered otherwise")
    if len(answer.split()) > _MOST_ANSWER_WORDS or not is_grounded(answer, text, excerpt):
        return Question(text, fault="answer long or invented")
    support, _ = support_of(Candidate(regions, evidence_of(regions)), text, answer)
    evidence = tuple(sorted((region.start, region.end) for region in support))
    return Question(text, tuple(dict.fromkeys([answer, written])), evidence)


def _unanswerable(qa: ZoomQA, text: str, excerpt: str, document: Document) -> Question:
    """The writer saw one passage, and another may hold the answer."""
    if fault := fault_of(text, "", excerpt):
        return Question(text, fault=fault)
    if set(content_terms(text)).isdisjoint(content_terms(excerpt)):
        return Question(text, fault="off the subject")
    return Question(text, fault=ANSWERED if qa.ask(text, document).answer else "")


def fault_of(question: str, answer: str, excerpt: str) -> str:
    """What shows without a read that nobody who lacked the passage would ask this. Or nothing."""
    asked, said = set(content_terms(question)), set(content_terms(without_verdict(answer)))
    if not asked:
        return "no subject"
    if _POINTS_AT_TEXT.search(question):
        return "points at the text"
    if said and said <= asked:
        return "holds its answer"
    if _runs(words(question)) & _runs(words(excerpt)):
        return "copies the text"
    return ""


def _runs(tokens: Sequence[str]) -> set[tuple[str, ...]]:
    return set(zip(*(tokens[start:] for start in range(_COPIED_WORDS)), strict=False))
