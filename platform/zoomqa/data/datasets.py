"""Recognising a data set's layout and reading it."""

import json
import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import read_bytes, replacing
from zoomqa.core.tables import CSV_SUFFIXES, JSON_LINES_SUFFIXES, Row, read_json_lines, read_table
from zoomqa.data.examples import NO_DOCUMENT, Example
from zoomqa.data.exports import EXCEL_SUFFIXES, excel_rows, json_rows, read_json
from zoomqa.data.feedback.examples import Holder, read_feedback
from zoomqa.data.feedback.store import is_feedback
from zoomqa.data.published import (
    is_squad,
    named_document,
    read_fairytaleqa,
    read_narrativeqa,
    read_squad,
)
from zoomqa.data.written import (
    DOCUMENTS,
    QUESTIONS,
    UNANSWERABLE,
    is_model_written,
    with_structures,
)
from zoomqa.documents.document import Document
from zoomqa.documents.reading.sources import stream_documents

logger = logging.getLogger(__name__)

_CONTEXT_COLUMNS = ("context", "passage", "text", "file", "document")  # The last may be a title.
_LONGEST_TITLE_WORDS = 20


def load_dataset(
    location: str | PathLike[str],
    *,
    need_answers: bool = True,
    need_documents: bool = True,
    unanswerable: bool = False,
    holder: Holder | None = None,
) -> list[Example]:
    """Reads any supported layout. `FOLDER:SPLIT` names a split of a published data set.

    Without `need_documents`, a question may name none, and is then for an index to answer.
    With `need_answers`, those that the document doesn't answer are left out, with a warning.
    `unanswerable` keeps them, and adds those of an `unanswerable.jsonl` beside `questions.jsonl`.
    A folder of feedback takes its documents from their files, or from `holder`: `Index.document`.
    """
    if is_feedback(Path(location)):
        if not (examples := read_feedback(Path(location), holder)):
            raise ZoomQAError(f"{location}: holds no correction, and no answer marked right")
    else:
        examples = list(_read(str(location), need_documents, unanswerable))
    if not examples:
        raise ZoomQAError(f"{location}: holds no questions")
    repeated, count = Counter(example.id for example in examples).most_common(1)[0]
    if count > 1:
        raise ZoomQAError(f'{location}: {count} questions have the id "{repeated}"')
    if need_answers and not unanswerable:
        require_answers(examples, str(location))
        return answerable(examples, f"{location}: ")
    return examples


def is_documents(path: Path) -> bool:
    """Whether it is a folder in none of the layouts. A stray JSON file doesn't make a data set."""
    if not path.is_dir() or is_feedback(path) or _fairytaleqa_in(path):
        return False
    if (path / QUESTIONS).exists() or (path / "qaps.csv").exists():
        return False
    return not any(b'"question' in read_bytes(file).lower() for file in path.glob("*.json"))


def refuse_documents(path: Path) -> None:
    if is_documents(path):
        raise ZoomQAError(
            f"{path}: has no {QUESTIONS}; to write questions from its documents, run `zoomqa "
            f"questions {path} --out DATASET`, or to learn from them too, `zoomqa train all {path} "
            "--out DIR`"
        )


def write_dataset(path: Path, examples: Iterable[Example]) -> None:
    """As one JSON Lines table, without the `evidence` labels."""
    rows = (
        {"id": e.id, "question": e.question, "context": e.document.text, "answers": e.answers}
        for e in examples
    )
    with replacing(path) as scratch:
        scratch.write_text("".join(json.dumps(row) + "\n" for row in rows))


def require_answers(examples: Sequence[Example], source: str) -> None:
    if not any(example.answers for example in examples):
        raise ZoomQAError(f'{source}: has no "answer" to any question')


def answerable(examples: Sequence[Example], source: str = "") -> list[Example]:
    kept = [example for example in examples if example.answers]
    if left_out := len(examples) - len(kept):
        logger.warning(
            "%sleft out %d questions that have no answer (see --unanswerable)", source, left_out
        )
    return kept


def _read(location: str, need_documents: bool, unanswerable: bool) -> Iterable[Example]:
    path, split = Path(location), None
    if not path.exists() and ":" in path.name:
        folder, _, split = location.rpartition(":")
        path = Path(folder)
    if not path.exists():
        raise ZoomQAError(f"{location}: no such file or folder")
    if (path / "qaps.csv").exists():
        return read_narrativeqa(path, split)
    if root := _fairytaleqa_in(path):
        return read_fairytaleqa(root, split)
    if split is not None:
        raise ZoomQAError(f"{location}: only NarrativeQA and FairytaleQA folders have splits")
    if path.name == QUESTIONS and is_model_written(path):
        path = path.parent
    if path.name == QUESTIONS and unanswerable:
        return _read_single_table(_question_rows(path.parent, True), path.parent, need_documents)
    if (path / QUESTIONS).exists():
        return _read_layout(path, _question_rows(path, unanswerable), need_documents)
    return (_read_folder if path.is_dir() else _read_file)(path, need_documents)


def _fairytaleqa_in(folder: Path) -> Path | None:
    for root in (folder, folder / "data-by-train-split"):
        if (root / "section-stories").is_dir() and (root / "questions").is_dir():
            return root
    return None


def _question_rows(folder: Path, unanswerable: bool) -> Iterator[Row]:
    yield from read_json_lines(folder / QUESTIONS)
    if unanswerable and (folder / UNANSWERABLE).exists():
        yield from read_json_lines(folder / UNANSWERABLE)


def _read_folder(folder: Path, need_documents: bool) -> Iterable[Example]:
    refuse_documents(folder)
    files = sorted(folder.glob("*.json"))
    return (example for path in files for example in _read_file(path, need_documents))


def _read_file(path: Path, need_documents: bool) -> Iterable[Example]:
    suffix = path.suffix.lower()
    columns = [("question",), _CONTEXT_COLUMNS] if need_documents else [("question",)]
    if suffix == ".json":
        content = read_json(path)
        if is_squad(content):
            return read_squad(path, content)
        rows = json_rows(content, str(path))
    elif suffix in EXCEL_SUFFIXES:
        rows = excel_rows(path, columns)
    elif suffix in CSV_SUFFIXES + JSON_LINES_SUFFIXES:
        rows = read_table(path, columns)
    else:
        raise ZoomQAError(
            f"{path}: a data set is a .csv, .tsv, .xlsx, .jsonl or .json file, or a folder"
        )
    return _read_single_table(rows, path.parent, need_documents)


def _read_layout(folder: Path, rows: Iterable[Row], need_documents: bool) -> Iterator[Example]:
    source = folder / DOCUMENTS
    sources = [source] if need_documents or source.exists() else []
    documents = {document.id: document for document in stream_documents(sources)}
    if is_model_written(folder):
        documents = with_structures(documents, folder)
    for number, row in enumerate(rows, start=1):
        named = need_documents or row.optional("document_id")
        document = named_document(row, documents, source) if named else NO_DOCUMENT
        yield Example.from_row(row, document, str(number))


def _read_single_table(
    rows: Iterable[Row], folder: Path, need_documents: bool
) -> Iterator[Example]:
    """Rows with the same context, or that name the same file, share one document."""
    documents = {"": NO_DOCUMENT}
    for number, row in enumerate(rows, start=1):
        column = _context_column(row, folder)
        cell = row.text(column) if need_documents else row.optional(column) or ""
        if cell not in documents:
            in_cell = Document(f"context-{len(documents)}", cell)
            documents[cell] = _named_file(row, folder) if column == "file" else in_cell
        yield Example.from_row(row, documents[cell], str(number))


def _context_column(row: Row, folder: Path) -> str:
    column = next((name for name in _CONTEXT_COLUMNS if name in row.fields), "context")
    if column == "file" and not (folder / (row.optional("file") or "").strip()).is_file():
        is_whole_text = len((row.optional("document") or "").split()) > _LONGEST_TITLE_WORDS
        return "document" if is_whole_text else "file"
    return column


def _named_file(row: Row, folder: Path) -> Document:
    try:
        document, *others = stream_documents([folder / row.text("file").strip()])
    except ZoomQAError as error:
        raise row.error(str(error)) from error
    if others:
        raise row.error('"file" must name one document')
    return document
