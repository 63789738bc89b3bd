"""Answers that an owner has corrected: which one a question gets, and whether it still stands."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple

import numpy as np

from zoomqa.core.answer import Answer, Evidence
from zoomqa.core.errors import UnknownDocumentError
from zoomqa.data.feedback.records import Correction, Source
from zoomqa.data.feedback.sources import found_again, regions_at, source_of
from zoomqa.documents.editions.reading import edition_of
from zoomqa.documents.regions import Region
from zoomqa.documents.scope import Scope, tags_of
from zoomqa.index.index import Index
from zoomqa.pipeline.rewordings import Rewordings
from zoomqa.pipeline.select import Candidate, Selection
from zoomqa.pipeline.support import support_of
from zoomqa.selectors.base import Ranking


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
        regions = standing(correction.source, index)
        if regions and set_aside.isdisjoint({regions[0].document_id, *regions[0].block.headings}):
            return Match(correction, regions, likeness.is_sure)
    return None


def pinned(index: Index, document_id: str, start: int, end: int) -> tuple[Source, list[Region]]:
    regions = regions_at(_regions(index, document_id), start, end)
    return source_of(regions, index.origin(document_id)), regions


def standing(source: Source, index: Index) -> list[Region]:
    """Nothing if the passage has changed, or its document has gone or is now another file."""
    with suppress(UnknownDocumentError):
        if index.origin(source.document_id) == source.origin:
            return found_again(source, _regions(index, source.document_id))
    return []


def covers(scope: Scope, place: str) -> bool:
    """Whether a scope of folders holds a document's place. Only the whole holds an unknown one."""
    return not scope or (bool(place) and scope.holds(tags_of(place, "", {})))


def evidence_of(regions: Sequence[Region]) -> list[Evidence]:
    evidence = Ranking(regions, np.ones(len(regions))).evidence(range(len(regions)))
    return [replace(each, supports=True) for each in evidence]


def _regions(index: Index, document_id: str) -> list[Region]:
    passages = index.text_of(document_id)
    edition = edition_of(passages[0])
    return [region for each in passages for region in replace(each, edition=edition).regions()]
