"""A data set that a model wrote: the usual folder, with its documents' structure and a record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.tables import read_json_lines, write_json_lines
from zoomqa.core.versions import read_versioned, write_versioned
from zoomqa.data.examples import Example
from zoomqa.documents.document import Document
from zoomqa.documents.landmarks import Landmarks
from zoomqa.documents.structure import Structure, checksum

FORMAT_VERSION = 1
QUESTIONS, UNANSWERABLE, DOCUMENTS = "questions.jsonl", "unanswerable.jsonl", "documents.jsonl"
ANSWERED = "answered after all"  # Why a question that should have had no answer was dropped.

_RECORD, _STRUCTURES = "model-written.json", "structures.jsonl"


@dataclass(frozen=True)
class _Parsed:
    """What reading a file gave beside its text, which has this checksum."""

    id: str
    checksum: int
    structure: Structure | None = None
    landmarks: Landmarks = ()


_PARSED = TypeAdapter(_Parsed)


def save_written(
    folder: Path, examples: Sequence[Example], writer: str, dropped: Mapping[str, int]
) -> None:
    """The questions come last, so a folder that has them is whole."""
    documents = list(dict.fromkeys(example.document for example in examples))
    parsed = [_Parsed(d.id, checksum(d.text), d.structure, d.landmarks) for d in documents]
    write_versioned(folder / _RECORD, FORMAT_VERSION, {"writer": writer, "dropped": dict(dropped)})
    files: dict[str, list[Any]] = {
        DOCUMENTS: [{"id": d.id, "text": d.text, "meta": d.meta} for d in documents],
        _STRUCTURES: [_PARSED.dump_python(each, exclude_defaults=True) for each in parsed],
        UNANSWERABLE: [_row(example) for example in examples if not example.answers],
        QUESTIONS: [_row(example) for example in examples if example.answers],
    }
    for name, rows in files.items():
        write_json_lines(folder / name, rows)


def is_model_written(location: str | Path) -> bool:
    return (_folder_of(location) / _RECORD).is_file()


def caveat_of(location: str | Path) -> str:
    """What someone who is shown scores on it should know."""
    record = read_versioned(_folder_of(location) / _RECORD, FORMAT_VERSION)
    return (
        f"These questions are model-written, by {record.get('writer')}. They were kept only if it "
        "answered them from their passage, so expect lower scores on people's questions. Of those "
        f"meant to have no answer, {record.get('dropped', {}).get(ANSWERED, 0)} were dropped "
        "because it gave one, so its refusals here are no test of it."
    )


def with_structures(documents: Mapping[str, Document], folder: Path) -> dict[str, Document]:
    """As they were read from their files, but for any whose text has been edited since."""
    read_versioned(folder / _RECORD, FORMAT_VERSION)
    restored = dict(documents)
    for row in read_json_lines(folder / _STRUCTURES):
        try:
            parsed = _PARSED.validate_python(row.fields)
        except ValidationError as error:
            raise ZoomQAError(f"{row.place}: is damaged") from error
        if (document := documents.get(parsed.id)) and checksum(document.text) == parsed.checksum:
            restored[parsed.id] = replace(
                document, structure=parsed.structure, landmarks=parsed.landmarks
            )
    return restored


def _folder_of(location: str | Path) -> Path:
    """Someone may name the file of questions in place of its folder."""
    path = Path(location)
    return path.parent if path.name == QUESTIONS else path


def _row(example: Example) -> dict[str, Any]:
    row = {"id": example.id, "question": example.question, "answers": example.answers}
    return row | {"document_id": example.document.id, "evidence": example.evidence}
