"""A question with its document and reference answers, and how a table row becomes one."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.tables import Row
from zoomqa.data.exports import listed_in
from zoomqa.documents.document import Document
from zoomqa.documents.query import Query

_ANSWER_COLUMN = re.compile(r"answers?(?:[._]text)?|answer_?\d+")
NO_DOCUMENT = Document("", "")  # The question is asked of an index.


@dataclass(frozen=True)
class Example:
    id: str
    question: str
    document: Document
    answers: tuple[str, ...] = ()
    kind: str | None = None
    # For measuring a selector only: users have no such labels, so nothing trains on them.
    evidence: tuple[tuple[int, int], ...] = ()

    @classmethod
    def from_row(cls, row: Row, document: Document, default_id: str) -> "Example":
        return cls(
            id=(row.optional("id") or default_id).strip(),
            question=row.text("question").strip(),
            document=document,
            answers=answers_in(row, *filter(_ANSWER_COLUMN.fullmatch, row.fields)),
            kind=(row.optional("kind") or "").strip() or None,
            evidence=_evidence_in(row, document),
        )


def spread(examples: Sequence[Example], most: int) -> list[Example]:
    """Evenly from first to last, so that a sample isn't all about the first few documents."""
    count = min(most, len(examples))
    return [examples[number * len(examples) // count] for number in range(count)]


def answers_in(row: Row, *columns: str) -> tuple[str, ...]:
    texts = (row.as_text(name, item) for name in columns for item in _flat(listed_in(row, name)))
    return tuple(text.strip() for text in texts if text.strip())


def _flat(value: object) -> list[object]:
    """SQuAD has a list of {"text": ...}; its JSON Lines exports have {"text": [...]}."""
    leaves, waiting = [], [value]
    while waiting:  # Not by recursion, as JSON nests deeper than Python does.
        item = waiting.pop()
        if isinstance(item, list):
            waiting += reversed(item)
        elif isinstance(item, dict) and "text" in item:
            waiting.append(item["text"])
        else:
            leaves.append(item)
    return leaves


def _evidence_in(row: Row, document: Document) -> tuple[tuple[int, int], ...]:
    spans = row.fields.get("evidence")
    if not isinstance(spans, list) or document is NO_DOCUMENT:
        return ()
    for span in spans:
        match span:
            case [int(start), int(end)] if 0 <= start < end <= len(document.text):
                pass
            case _:
                raise row.error(f'"evidence" {span} is not a [start, end] inside the document')
    return tuple((start, end) for start, end in spans)


def queries_of(examples: Sequence[Example]) -> list[Query]:
    queries = []
    for example in examples:
        try:
            documents = [] if example.document is NO_DOCUMENT else [example.document]
            queries.append(Query.about(example.question, documents))
        except ZoomQAError as error:
            raise ZoomQAError(f"question {example.id}: {error}") from error
    return queries
