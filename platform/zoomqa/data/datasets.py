"""Recognising a data set's layout and reading it."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import replacing
from zoomqa.core.tables import CSV_SUFFIXES, JSON_LINES_SUFFIXES, Row, read_json_lines, read_table
from zoomqa.data.examples import NO_DOCUMENT, Example
from zoomqa.data.published import named_document, read_fairytaleqa, read_narrativeqa, read_squad
from zoomqa.documents.document import Document
from zoomqa.documents.sources import stream_documents

_CONTEXT_COLUMNS = ("context", "document", "passage", "text", "file")


def load_dataset(
    location: str | PathLike[str], *, need_answers: bool = True, need_documents: bool = True
) -> list[Example]:
    """Reads any supported layout. `FOLDER:SPLIT` names a split of a published data set.

    Without `need_documents`, a question may name none, and is then for an index to answer.
    """
    examples = list(_read(str(location), need_documents))
    if not examples:
        raise ZoomQAError(f"{location}: holds no questions")
    repeated, count = Counter(example.id for example in examples).most_common(1)[0]
    if count > 1:
        raise ZoomQAError(f'{location}: {count} questions have the id "{repeated}"')
    if need_answers:
        require_answers(examples, str(location))
    return examples


def write_dataset(path: Path, examples: Iterable[Example]) -> None:
    """As one JSON Lines table, without the `evidence` labels."""
    rows = (
        {"id": e.id, "question": e.question, "context": e.document.text, "answers": e.answers}
        for e in examples
    )
    with replacing(path) as scratch:
        scratch.write_text("".join(json.dumps(row) + "\n" for row in rows))


def require_answers(examples: Sequence[Example], source: str) -> None:
    for example in examples:
        if not example.answers:
            raise ZoomQAError(
                f'{source}: question {example.id} ({example.question[:60]!r}) has no "answer"'
            )


def _read(location: str, need_documents: bool) -> Iterable[Example]:
    path, split = Path(location), None
    if not path.exists() and ":" in path.name:
        folder, _, split = location.rpartition(":")
        path = Path(folder)
    if not path.exists():
        raise ZoomQAError(f"{location}: no such file or folder")
    if (path / "qaps.csv").exists():
        return read_narrativeqa(path, split)
    for root in (path, path / "data-by-train-split"):
        if (root / "section-stories").is_dir() and (root / "questions").is_dir():
            return read_fairytaleqa(root, split)
    if split is not None:
        raise ZoomQAError(f"{location}: only NarrativeQA and FairytaleQA folders have splits")
    return (_read_folder if path.is_dir() else _read_file)(path, need_documents)


def _read_folder(folder: Path, need_documents: bool) -> Iterable[Example]:
    if (folder / "questions.jsonl").exists():
        return _read_layout(folder, need_documents)
    if squad_files := sorted(folder.glob("*.json")):
        return (example for path in squad_files for example in read_squad(path))
    raise ZoomQAError(f"{folder}: not a data set; expected questions.jsonl and documents.jsonl")


def _read_file(path: Path, need_documents: bool) -> Iterable[Example]:
    if path.suffix.lower() == ".json":
        return read_squad(path)
    if path.suffix.lower() in CSV_SUFFIXES + JSON_LINES_SUFFIXES:
        return _read_single_table(path, need_documents)
    raise ZoomQAError(f"{path}: a data set is a .csv, .tsv, .jsonl or .json file, or a folder")


def _read_layout(folder: Path, need_documents: bool) -> Iterator[Example]:
    source = folder / "documents.jsonl"
    sources = [source] if need_documents or source.exists() else []
    documents = {document.id: document for document in stream_documents(sources)}
    for number, row in enumerate(read_json_lines(folder / "questions.jsonl"), start=1):
        named = need_documents or row.optional("document_id")
        document = named_document(row, documents, source) if named else NO_DOCUMENT
        yield Example.from_row(row, document, str(number))


def _read_single_table(path: Path, need_documents: bool) -> Iterator[Example]:
    """Rows with the same context, or that name the same file, share one document."""
    documents = {"": NO_DOCUMENT}
    columns = [("question",), _CONTEXT_COLUMNS] if need_documents else [("question",)]
    for number, row in enumerate(read_table(path, columns), start=1):
        column = next((name for name in _CONTEXT_COLUMNS if name in row.fields), "context")
        cell = row.text(column) if need_documents else row.optional(column) or ""
        if cell not in documents:
            in_cell = Document(f"context-{len(documents)}", cell)
            documents[cell] = _named_file(row, path.parent) if column == "file" else in_cell
        yield Example.from_row(row, documents[cell], str(number))


def _named_file(row: Row, folder: Path) -> Document:
    try:
        document, *others = stream_documents([folder / row.text("file").strip()])
    except ZoomQAError as error:
        raise row.error(str(error)) from error
    if others:
        raise row.error('"file" must name one document')
    return document
