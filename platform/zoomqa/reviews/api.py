"""The Python API of a review."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import replacing
from zoomqa.core.registry import OWN_SELECTOR
from zoomqa.documents.formats import suffix_of
from zoomqa.documents.reading.sources import Source
from zoomqa.documents.scope import Places, Scope
from zoomqa.index.index import Index
from zoomqa.readers.base import Reader
from zoomqa.reviews.filling import Filling
from zoomqa.reviews.grid import Row
from zoomqa.reviews.journal import Journal, has_own_parts, journal_for, model_digest
from zoomqa.reviews.questions import checked, read_questions
from zoomqa.reviews.sheet import WRITERS, is_sheet
from zoomqa.reviews.subjects import Subject, in_index, in_sources
from zoomqa.reviews.work import done_here, done_on_ray
from zoomqa.selectors.base import Selector


@dataclass(frozen=True)
class Review:
    questions: list[str]
    rows: list[Row]  # One for each document, with a cell for each question.


def review(
    questions: Iterable[str] | str | PathLike[str],
    *documents: Source,
    out: str | PathLike[str] | None = None,
    exclude: Sequence[str] = (),
    index: Index | str | PathLike[str] | None = None,
    within: Places = (),
    meta: Mapping[str, Any] | None = None,
    model: str | PathLike[str] | None = None,
    selector: str | Selector = OWN_SELECTOR,
    reader: str | Reader | None = None,
    sentences: int | None = None,
    theta: float | None = None,
    min_confidence: float | None = None,
    workers: int | None = None,
    address: str | None = None,
    on_progress: Callable[[int, int], None] | None = None,
) -> Review:
    """Puts each question to each document, alone.

    >>> review(["Which law governs it?"], "agreements", out="review.xlsx").rows[0].cells[0].answer

    `questions` is a list, or the path of a file of them. The documents are those that are named,
    less what `exclude` matches; or those of an `index` that are `within` these folders and have
    this `meta`. With `out`, it writes that sheet, and goes on from where an earlier call stopped.
    `workers` or `address` runs it on Ray. `on_progress` gets how many questions have been asked,
    and how many there are to ask. The rest are the arguments of `ZoomQA`.
    """
    arguments: dict[str, Any] = {"model": model, "selector": selector, "reader": reader}
    arguments |= {"sentences": sentences, "theta": theta, "min_confidence": min_confidence}
    arguments["index"] = None  # It would bring the causal relations of other documents.
    if (workers or address) and has_own_parts(arguments):
        raise ZoomQAError("a review on Ray takes its reader and its selector by name")
    if isinstance(questions, str | PathLike):
        file, asked = Path(questions), read_questions(Path(questions))
    else:
        file, asked = None, checked(questions, "the review")
    path = None if out is None else _checked_out(Path(out), file)
    subjects = _subjects(documents, exclude, index, Scope.of(within, meta))
    subjects = [s for s in subjects if not (_is_same(s.file, file) or _is_out(s, path))]
    if not subjects:
        raise ZoomQAError("there is no document to review")
    model_key = model_digest(arguments)
    with journal_for(path) if path else nullcontext(Journal[Any]()) as journal:
        filling = Filling(asked, subjects, journal, model_key, on_progress)
        if workers or address:
            rows = filling.rows(done_on_ray(arguments, filling.jobs(), workers, address))
        else:
            rows = filling.rows(done_here(arguments, filling.jobs()))
        if path:
            sheet = WRITERS[suffix_of(path.name)](asked, rows)
            with replacing(path, private=True) as scratch:
                scratch.write_bytes(sheet)
    return Review(asked, rows)


def _subjects(
    documents: Sequence[Source],
    exclude: Sequence[str],
    index: Index | str | PathLike[str] | None,
    scope: Scope,
) -> Iterable[Subject]:
    if bool(documents) == (index is not None):
        raise ZoomQAError("name either files and folders, or an index")
    if index is None:
        if scope:
            raise ZoomQAError("a filter by folder or meta is for an index, and there is none")
        return in_sources(documents, [exclude] if isinstance(exclude, str) else exclude)
    if exclude:
        raise ZoomQAError("a pattern to exclude is for files; narrow an index by folder or meta")
    subjects = in_index(index if isinstance(index, Index) else Index(index), scope)
    if not subjects:
        raise ZoomQAError(f"the index holds no document {scope.description}".strip())
    return subjects


def _checked_out(out: Path, questions: Path | None) -> Path:
    if suffix_of(out.name) not in WRITERS or (out.exists() and not out.is_file()):
        raise ZoomQAError(f"{out}: the sheet must be an .xlsx or a .csv file")
    if _is_same(out, questions):
        raise ZoomQAError(f"{out}: the sheet would overwrite the questions")
    return out


def _is_out(subject: Subject, out: Path | None) -> bool:
    """An earlier sheet may lie among the documents. Any other file there is one of them."""
    if out is None or not _is_same(subject.file, out):
        return False
    if not is_sheet(out):
        raise ZoomQAError(f"{out}: the sheet would overwrite a document that is to be reviewed")
    return True


def _is_same(one: Path | None, other: Path | None) -> bool:
    try:
        return bool(one and other and one.samefile(other))
    except OSError:
        return False
