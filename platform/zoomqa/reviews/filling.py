"""Which of a review's cells are still to be filled, and its rows once they all are."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence

from zoomqa.reviews.grid import Row
from zoomqa.reviews.journal import Entry, Journal, content_digest, digest
from zoomqa.reviews.subjects import Subject, Unreadable
from zoomqa.reviews.work import Failure, Job, without_name

logger = logging.getLogger(__name__)


class Filling:
    """`model` is a digest. What need not be asked comes off the total that `on_progress` gets,
    so that it doesn't count towards the speed."""

    def __init__(
        self,
        questions: Sequence[str],
        subjects: Sequence[Subject],
        journal: Journal[Entry],
        model: str,
        on_progress: Callable[[int, int], None] | None,
    ) -> None:
        self._questions, self._subjects, self._journal = questions, subjects, journal
        self._model, self._on_progress = model, on_progress
        self._keys: dict[int, list[str]] = {}
        self._errors: dict[int, str] = {}
        self._asked, self._total = 0, len(questions) * len(subjects)

    def jobs(self) -> Iterator[Job]:
        """A document whose answers are all in the journal is not even parsed."""
        if kept := len(self._journal.entries):
            logger.info("going on from an earlier run, which left %s answers", f"{kept:,}")
        for row, (name, fetch, _) in enumerate(self._subjects):
            content = fetch()
            if isinstance(content, Unreadable):
                self._fail(Failure(row, without_name(content.cause, name), len(self._questions)))
                continue
            document = digest(self._model, name, content_digest(content))
            self._keys[row] = keys = [digest(document, question) for question in self._questions]
            pairs = zip(keys, self._questions, strict=True)
            wanted = {key: question for key, question in pairs if key not in self._journal.entries}
            self._total -= len(keys) - len(wanted)
            if wanted:
                yield Job(row, name, content, wanted)

    def rows(self, results: Iterable[Entry | Failure]) -> list[Row]:
        """From the results of `jobs`, in any order. Each is journalled as it comes."""
        for result in results:
            if isinstance(result, Failure):
                self._fail(result)
                continue
            self._journal.add(result)
            self._asked += 1
            if self._on_progress:
                self._on_progress(self._asked, self._total)
        return [self._row(row, subject.name) for row, subject in enumerate(self._subjects)]

    def _fail(self, failure: Failure) -> None:
        logger.warning("not read: %s: %s", self._subjects[failure.row].name, failure.cause)
        self._errors[failure.row] = failure.cause
        self._total -= failure.questions

    def _row(self, row: int, name: str) -> Row:
        if row in self._errors:
            return Row(name, error=self._errors[row])
        entries = [self._journal.entries[key] for key in self._keys[row]]
        return Row(name, [entry.cell for entry in entries], warnings=entries[0].warnings)
