"""What a folder's owner does: listing recorded questions, accepting corrections, and deleting."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from fastapi import HTTPException

from zoomqa.data.feedback.records import Cited, Correction, Mark, Record, Source
from zoomqa.data.feedback.store import FeedbackStore, new_id
from zoomqa.documents.query import check_question
from zoomqa.index.index import Index
from zoomqa.pipeline.corrections import check_correctable, covers, current_regions
from zoomqa.pipeline.support import evidence_of
from zoomqa.text.questions import normal_form
from zoomqa_serve.access import Caller
from zoomqa_serve.errors import ForbiddenError
from zoomqa_serve.feedback.recorder import asker_digest, iso_time, source_at, text_at
from zoomqa_serve.feedback.schemas import CorrectionRequest, ListName


class Moderation:
    """The feedback as one caller sees it. What they may not see is treated as not existing."""

    def __init__(self, store: FeedbackStore, index: Index, caller: Caller) -> None:
        self._store, self._caller = store, caller
        self._index = index.restricted_to(caller.readable)

    def records(self, name: ListName, page: slice) -> dict[str, Any]:
        """Marked records are listed singly. Others are grouped by question, most asked first."""
        marks = {mark.id: mark for mark in self._store.all(Mark)}
        groups: dict[str, list[Record]] = {}
        for record in self._listed(name, marks):
            key = normal_form(record.question) if name in ("asked", "refused") else record.id
            groups.setdefault(key, []).append(record)
        ranked = sorted(groups.values(), key=lambda group: -len(group))
        shown = [self._group(group, marks.get(group[0].id)) for group in ranked[page]]
        return {"total": len(ranked), "records": shown}

    def _listed(self, name: ListName, marks: dict[str, Mark]) -> Iterator[Record]:
        settled = {each.id for each in self._own_corrections()}
        for record in self._store.all(Record):
            mark = marks.get(record.id)
            is_in = {
                "asked": True,
                "refused": record.answer is None,
                "wrong": mark and mark.verdict == "wrong" and record.id not in settled,
                "right": mark and mark.verdict == "right",
            }
            if is_in[name] and self._may_see(record, mark):
                yield record

    def _may_see(self, record: Record, mark: Mark | None) -> bool:
        """By selecting evidence, the asker has said what even a refused question is about."""
        about = [mark.source.place] if mark and mark.source else record.searched
        return all(covers(self._caller.owned, place) for place in (*record.places, *about))

    def _group(self, records: Sequence[Record], mark: Mark | None) -> dict[str, Any]:
        newest = records[0]
        return {
            **newest.model_dump(include={"question", "answer", "explanation", "evidence"}),
            "ids": [record.id for record in records],
            "time": iso_time(newest.time),
            "mark": mark and self.shown_mark(mark),
        }

    def shown_mark(self, mark: Mark) -> dict[str, Any]:
        evidence = mark.source and self._cited(mark.source)
        return {"verdict": mark.verdict, "answer": mark.answer, "evidence": evidence}

    def delete(self, ids: Sequence[str]) -> int:
        """Deletes records that the caller asked or may see. An owner deletes any correction too."""
        deleted = 0
        for id_ in ids:
            record, mark = self._store.get(Record, id_), self._store.get(Mark, id_)
            is_asker = record and record.asker == asker_digest(self._caller, id_)
            if record and (is_asker or self._may_see(record, mark)):
                self._store.delete(id_, Record, Mark)
                self.withdraw(id_)
                deleted += 1
        return deleted

    def corrections(self, page: slice) -> dict[str, Any]:
        own = self._own_corrections()
        return {"total": len(own), "corrections": [*map(self._shown_correction, own[page])]}

    def accept(self, request: CorrectionRequest) -> dict[str, Any]:
        check_question(request.question)
        check_correctable(request.question)
        source = source_at(self._index, request.question, request.evidence)
        if not self._owns(source):
            raise ForbiddenError(f'you may not change the folder of "{source.document_id[:200]}"')
        correction = Correction(
            id=self._id_for(request.id) if request.id else new_id(),
            time=time.time(),
            question=request.question,
            answer=request.answer,
            source=source,
        )
        self._store.put(correction)
        return self._shown_correction(correction)

    def _id_for(self, id_: str) -> str:
        """A correction takes its record's id, unless another owner's correction has that."""
        record, earlier = self._store.get(Record, id_), self._store.get(Correction, id_)
        if not record or not self._may_see(record, self._store.get(Mark, id_)):
            raise HTTPException(404, "there is no record with that id, or it has expired")
        return new_id() if earlier and not self._owns(earlier.source) else id_

    def withdraw(self, id_: str) -> int:
        correction = self._store.get(Correction, id_)
        if not correction or not self._owns(correction.source):
            return 0
        self._store.delete(id_, Correction)
        return 1

    def _own_corrections(self) -> list[Correction]:
        return [each for each in self._store.all(Correction) if self._owns(each.source)]

    def _owns(self, source: Source) -> bool:
        return covers(self._caller.owned, source.place)

    def _shown_correction(self, correction: Correction) -> dict[str, Any]:
        return {
            **correction.model_dump(include={"id", "question", "answer"}),
            "time": iso_time(correction.time),
            "document_id": correction.source.document_id,
            "evidence": self._cited(correction.source),
        }

    def _cited(self, source: Source) -> Cited | None:
        """The passage in one piece, where it stands now."""
        if not (regions := current_regions(source, self._index)):
            return None
        whole = Cited.model_validate(asdict(evidence_of(regions)[0]) | {"end": regions[-1].end})
        return whole.model_copy(update={"text": text_at(self._index, whole)})
