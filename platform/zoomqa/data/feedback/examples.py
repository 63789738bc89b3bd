"""A folder of feedback as a data set: its corrections, and the answers that were marked right."""

import logging
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from zoomqa.core.errors import UnknownDocumentError, ZoomQAError
from zoomqa.data.examples import Example
from zoomqa.data.feedback.records import Correction, Mark, Record, Source
from zoomqa.data.feedback.sources import found_again
from zoomqa.data.feedback.store import FeedbackStore
from zoomqa.documents.document import Document
from zoomqa.documents.reading.sources import stream_documents
from zoomqa.documents.showing.context import searchable
from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.splitting.regions import Region
from zoomqa.text.questions import normal_form
from zoomqa.text.words import words

logger = logging.getLogger(__name__)

Holder = Callable[[str], Document]  # From an id in an index to its document.


class _Settled(NamedTuple):
    id: str
    kind: str
    question: str
    answer: str
    source: Source


def read_feedback(folder: Path, holder: Holder | None) -> list[Example]:
    """Each question once for a document, the oldest first. Without `holder`, files are opened."""

    @cache
    def opened(document_id: str, origin: str) -> tuple[Document | None, list[Region]]:
        try:
            document = holder(document_id) if holder else _in_file(document_id, Path(origin))
        except UnknownDocumentError:
            return None, []
        return document, Passage.whole(document).regions()

    examples: dict[tuple[str, str], Example] = {}
    lapsed = worked_out = 0
    for id_, kind, question, answer, source in _settled(FeedbackStore(folder)):
        document, regions = opened(source.document_id, source.origin)
        if not (document and (found := found_again(source, regions))):
            lapsed += 1
        elif source.rows and not _states(found, answer):
            worked_out += 1  # A reader would learn to make figures up.
        else:
            evidence = ((found[0].start, found[-1].end),)
            example = Example(id_, question, document, (answer,), kind, evidence)
            examples.setdefault((normal_form(question), source.place), example)
    if worked_out:
        logger.warning("%s: left out %d whose answer is a calculation", folder, worked_out)
    if lapsed:
        advice = "" if holder else "; for documents that came from no file, add --index"
        logger.warning(
            "%s: left out %d whose passage has changed or gone%s", folder, lapsed, advice
        )
    return sorted(examples.values(), key=lambda example: example.id)


def _states(regions: list[Region], answer: str) -> bool:
    return set(words(answer)) <= {word for each in regions for word in words(searchable(each))}


def _settled(store: FeedbackStore) -> Iterator[_Settled]:
    """Those that count for most come first. An owner's word outweighs an asker's."""
    corrections = {correction.id: correction for correction in store.all(Correction)}
    for each in corrections.values():
        yield _Settled(each.id, "corrected", each.question, each.answer, each.source)
    for mark in store.all(Mark):
        if mark.verdict == "right" and mark.source and mark.id not in corrections:
            record = store.get(Record, mark.id)
            if record and record.answer:
                yield _Settled(mark.id, "marked right", record.question, record.answer, mark.source)


def _in_file(document_id: str, file: Path) -> Document:
    """A JSON Lines file holds many, and any other one, which is named as its path was spelt."""
    if file.is_absolute() and file.is_file():
        try:
            documents = list(stream_documents([file]))
        except ZoomQAError as error:
            logger.warning("%s", error)
            documents = []
        for document in documents:
            if len(documents) == 1 or document.id == document_id:
                return document
    raise UnknownDocumentError(document_id)
