"""Answers that an owner has corrected: which one a question gets, and whether it still stands."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

from zoomqa.core.answer import Answer
from zoomqa.core.errors import UnknownDocumentError, ZoomQAError
from zoomqa.data.feedback.records import Correction, Source
from zoomqa.data.feedback.sources import found_again, regions_at, rows_digest, source_of
from zoomqa.documents.editions.reading import edition_of
from zoomqa.documents.scope import Scope, tags_of
from zoomqa.documents.splitting.regions import Region
from zoomqa.index.index import Index
from zoomqa.pipeline.plans.choosing import intent_of
from zoomqa.pipeline.rewordings import Rewordings
from zoomqa.pipeline.select import Candidate, Selection
from zoomqa.pipeline.support import evidence_of, support_of
from zoomqa.text.intents import CALCULATION, FOLLOW_UP, LOOK_UP

# The answer to any other rests on many documents, of which a reader may know only some.
_CORRECTABLE = (LOOK_UP, CALCULATION)
_LIKELY = 0.5  # Of an intent.


class Match(NamedTuple):
    correction: Correction
    regions: list[Region]
    is_sure: bool  # Or else a reader has to agree that the questions are the same.

    def answer(self, question: str) -> Answer:
        text, evidence = self.correction.answer, evidence_of(self.regions)
        _, span = support_of(Candidate(self.regions, evidence), question, text)
        return Answer(question, text, 1.0, evidence, span=span)


def best_match(
    selection: Selection, corrections: Sequence[Correction], index: Index, rewordings: Rewordings
) -> Match | None:
    """`index` is the part that was searched. Of equals, the first of `corrections` is taken."""
    if not corrections or selection.intent.name not in _CORRECTABLE:
        return None
    if is_follow_up(selection.question):
        return None
    read = selection.candidates[0].regions if selection.candidates else []
    documents = {region.document_id for region in read}
    set_aside = {name for region in read for name in region.edition.set_aside}
    alike = []
    for correction in corrections:
        document_id = correction.source.document_id
        names = " ".join(PurePath(document_id).parts[-2:])
        if likeness := rewordings.likeness(correction.question, selection.question, names):
            alike.append((likeness, document_id in documents, correction))
    for likeness, _, correction in sorted(alike, key=lambda each: each[:2], reverse=True):
        regions = current_regions(correction.source, index)
        if regions and set_aside.isdisjoint({regions[0].document_id, *regions[0].block.headings}):
            return Match(correction, regions, likeness.is_sure)
    return None


def is_follow_up(question: str) -> bool:
    """Its meaning is then in a conversation, which a correction doesn't keep."""
    intent = intent_of(question, in_conversation=True)
    return intent.name == FOLLOW_UP and intent.probability >= _LIKELY


def check_correctable(question: str) -> None:
    if is_follow_up(question):
        raise ZoomQAError("the question reads as a follow-up; write it out in full")
    if intent_of(question).name not in _CORRECTABLE:
        raise ZoomQAError(
            "a list of documents, a comparison or a summary can't be corrected; "
            "put it as a question about one fact in one document"
        )


def source_for(index: Index, question: str, document_id: str, start: int, end: int) -> Source:
    """What a correction keeps of its evidence, to find it again and to notice a change.

    A total rests on the rows that aren't cited too, and on there being no others.
    """
    whole, intent = _regions(index, document_id), intent_of(question)
    regions = regions_at(whole, start, end)
    has_row = any(region.block.kind == "row" for region in regions)
    is_total = intent.name == CALCULATION and (has_row or intent.probability >= _LIKELY)
    return source_of(regions, index.origin(document_id), rows_digest(whole) if is_total else "")


def current_regions(source: Source, index: Index) -> list[Region]:
    """Nothing if the passage has changed, or its document has gone or is now another file."""
    with suppress(UnknownDocumentError):
        if index.origin(source.document_id) == source.origin:
            return found_again(source, _regions(index, source.document_id))
    return []


def covers(scope: Scope, place: str) -> bool:
    """Whether a scope of folders holds a document's place. Only the whole holds an unknown one."""
    return not scope or (bool(place) and scope.holds(tags_of(place, "", {})))


def _regions(index: Index, document_id: str) -> list[Region]:
    passages = index.text_of(document_id)
    edition = edition_of(passages[0])
    return [region for each in passages for region in replace(each, edition=edition).regions()]
