"""Putting questions to one document at a time, in this process or on Ray."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

from zoomqa.core.errors import ReaderUnavailableError, ZoomQAError
from zoomqa.core.files import name_of
from zoomqa.core.warnings import recording_warnings
from zoomqa.documents.document import Document
from zoomqa.documents.formats.recognition import read_file_bytes
from zoomqa.documents.query import Query
from zoomqa.pipeline.api import ZoomQA
from zoomqa.pipeline.distributed import on_ray
from zoomqa.reviews.grid import Cell
from zoomqa.reviews.journal import Entry

_EASY = ("Who ran home?", Document("test", "Tom ran home."))


class Job(NamedTuple):
    row: int
    name: str
    content: bytes | Document
    questions: Mapping[str, str]  # By their keys in the journal.


class Failure(NamedTuple):
    """It is not journalled, as its cause may pass."""

    row: int
    cause: str
    questions: int  # How many were not asked.


def done_here(arguments: Mapping[str, Any], jobs: Iterable[Job]) -> Iterator[Entry | Failure]:
    load = cache(partial(ZoomQA, **arguments))  # Not if the journal has every answer.
    for job in jobs:
        yield from _results(load(), job)


def done_on_ray(
    arguments: Mapping[str, Any], jobs: Iterable[Job], workers: int | None, address: str | None
) -> Iterator[Entry | Failure]:
    """A document's results come when it is finished, without waiting for those before it."""
    for results in on_ray(
        arguments,
        _all_results,
        jobs,
        workers=workers,
        address=address,
        in_order=False,
        size_of=_size,
    ):
        yield from results


def _size(job: Job) -> int:
    return len(job.content if isinstance(job.content, bytes) else job.content.text)


def _all_results(qa: ZoomQA, job: Job) -> list[Entry | Failure]:
    return list(_results(qa, job))


def _results(qa: ZoomQA, job: Job) -> Iterator[Entry | Failure]:
    try:
        with recording_warnings() as logged:
            content = job.content
            document = read_file_bytes(content, job.name) if isinstance(content, bytes) else content
        Query.about(next(iter(job.questions.values())), [document])  # It may be too long.
    except ZoomQAError as error:
        yield Failure(job.row, without_name(str(error), job.name), len(job.questions))
        return
    warnings = tuple(without_name(warning, job.name) for warning in logged)
    # One at a time: in a batch, an answer's figures would depend on where the run was resumed.
    for key, question in job.questions.items():
        yield Entry(key, _cell(qa, question, document), warnings)


def _cell(qa: ZoomQA, question: str, document: Document) -> Cell:
    try:
        return Cell.of(qa.ask(question, document).to_dict())
    except ReaderUnavailableError:
        raise
    except ZoomQAError as error:
        qa.ask(*_EASY)  # If this fails too, the fault is not the cell's, and it stops the review.
        return Cell(None, 0.0, explanation=str(error))


def without_name(message: str, name: str) -> str:
    """The row says which document it is."""
    return name_of(message).removeprefix(f"{name}: ").removeprefix(f"{name}, ")
