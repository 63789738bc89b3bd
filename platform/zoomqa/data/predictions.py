"""Prediction files: one answer a line, with its question's id."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from zoomqa.core.answer import Answer, Evidence
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.tables import Row, read_json_lines, write_json_lines
from zoomqa.data.examples import Example

_EVIDENCE = TypeAdapter(list[Evidence])


def write_predictions(path: Path, examples: Sequence[Example], answers: Iterable[Answer]) -> None:
    pairs = zip(examples, answers, strict=True)
    write_json_lines(path, ({"id": example.id, **answer.to_dict()} for example, answer in pairs))


def read_predictions(path: Path, examples: Sequence[Example]) -> list[Answer]:
    """The answers to `examples`, in their order. Another system's need only `id` and `answer`."""
    rows: dict[str, Row] = {}
    for row in read_json_lines(path):
        if rows.setdefault(row.text("id"), row) is not row:
            raise row.error(f'a second prediction for "{row.text("id")}"')
    if missing := [example.id for example in examples if example.id not in rows]:
        raise ZoomQAError(
            f"{path}: no prediction for {len(missing)} of {len(examples)} questions, "
            f'such as "{missing[0]}"; if it was made with --limit, give the same here'
        )
    return [_answer(rows[example.id], example) for example in examples]


def _answer(row: Row, example: Example) -> Answer:
    if "answer" not in row.fields:
        raise row.error('"answer" is missing')
    try:
        evidence = _EVIDENCE.validate_python(row.fields.get("evidence") or [])
    except ValidationError as error:
        raise row.error('"evidence" is not a list as `zoomqa predict` writes it') from error
    answer, confidence = row.optional("answer"), row.fields.get("confidence")
    if not isinstance(confidence, int | float) or not math.isfinite(confidence):
        confidence = float(bool(answer))  # All that is known of it.
    return Answer(example.question, answer, confidence, evidence, withheld=row.optional("withheld"))
