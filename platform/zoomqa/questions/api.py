"""From documents to a data set: passage after passage, until there are enough questions."""

import logging
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from functools import cache, partial
from itertools import chain
from pathlib import Path
from typing import Any

from zoomqa.core.batches import batched
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import make_private
from zoomqa.data.written import QUESTIONS, UNANSWERABLE, save_written
from zoomqa.documents.document import Document
from zoomqa.documents.query import Query
from zoomqa.documents.reading.sources import Sources
from zoomqa.documents.showing.excerpts import excerpts_of
from zoomqa.pipeline.api import ZoomQA
from zoomqa.pipeline.distributed import on_ray
from zoomqa.questions.passages import Chosen, spread_passages
from zoomqa.questions.prompt import WRITING
from zoomqa.questions.tally import Tally
from zoomqa.questions.writing import Job, Written, write_about
from zoomqa.readers import class_of, locate_reader
from zoomqa.readers.base import Reader
from zoomqa.reviews.journal import (
    Journal,
    content_digest,
    digest,
    journal_folder,
    journal_for,
    model_digest,
)

logger = logging.getLogger(__name__)

_UNANSWERABLE_EVERY = 2  # Passages. Checking one takes as long as a whole answer.
_PASSAGES_FOR_EACH = 2  # The most that are tried for each question that is wanted.


def check_writer(reader: str) -> None:
    if class_of(reader).perform is Reader.perform:
        raise ZoomQAError(
            f"the reader {reader} can only answer, and can't write questions; that takes a chat "
            "model, such as the default, or an endpoint"
        )


def check_unused(out: Path) -> None:
    """Nothing is ever replaced, but for the files of a run that was killed as it wrote them."""
    is_unfinished = journal_folder(out / QUESTIONS).exists() and not (out / QUESTIONS).exists()
    if out.is_file() or (any(out.glob("[!.]*")) and not is_unfinished):
        raise ZoomQAError(f"{out}: is in use, and may hold someone's edits; choose another --out")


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
    check_unused(out)
    passages = spread_passages(documents)[: _PASSAGES_FOR_EACH * count]
    if not passages:
        raise ZoomQAError("the documents hold no passage that is long enough to ask about")
    arguments = {"model": model, "reader": reader, "index": None}
    jobs = _jobs(passages, digest(model_digest(arguments), WRITING))
    tally = Tally(count, len(jobs), workers or 1)
    make_private(out)
    with journal_for(out / QUESTIONS, Written) as journal:
        if done := sum(job.key in journal.entries for job in jobs):
            logger.info("going on from an earlier run, which read %d passages", done)
        else:
            logger.info("timing the first passages, to tell how long %d questions will take", count)
        with closing(_results(jobs, journal, arguments, workers, address)) as results:
            for passage, written in zip(passages, results, strict=True):
                tally.add(written, passage.document)
                if tally.is_done:
                    break
                tally.report(passages_done_before=done)
        if has_answers := any(example.answers for example in tally.kept):
            save_written(out, tally.kept, locate_reader(reader), tally.dropped)
    dropped = ", ".join(f"{fault} {number}" for fault, number in tally.dropped.most_common())
    if not has_answers:  # Only now, without the journal: a server may do better the next time.
        raise ZoomQAError(f"the reader wrote no question worth keeping (dropped: {dropped})")
    logger.info("wrote %d questions to %s; dropped: %s", len(tally.kept), out, dropped or "none")
    if len(tally.kept) < count:
        logger.warning("that is fewer than %d, after trying %d passages", count, len(jobs))
    if all(example.answers for example in tally.kept):
        logger.warning(
            "every one has an answer; to test or teach refusals, add your own to %s",
            out / UNANSWERABLE,
        )


def _jobs(passages: Sequence[Chosen], writer: str) -> list[Job]:
    """A job's key changes with its document and its writer, so that nothing stale is resumed."""
    jobs, digest_of = [], cache(content_digest)
    for number, (document, regions) in enumerate(passages):
        whole = None if number % _UNANSWERABLE_EVERY else document
        key = digest(writer, digest_of(document), regions[0].start, excerpts_of(regions), not whole)
        jobs.append(Job(key, regions, whole))
    return jobs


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
    groups = batched(jobs, class_of(arguments["reader"]).texts_at_once)
    if workers or address:
        results = on_ray(
            arguments, _all_written, groups, workers=workers, address=address, size_of=_size
        )
        with closing(results):  # Or Ray would go on after enough questions were kept.
            yield from chain.from_iterable(results)
    else:
        yield from chain.from_iterable(map(partial(write_about, ZoomQA(**arguments)), groups))


def _all_written(qa: ZoomQA, jobs: Sequence[Job]) -> list[Written]:
    return list(write_about(qa, jobs))


def _size(jobs: Sequence[Job]) -> int:
    return sum(len(job.document.text) for job in jobs if job.document)
