"""Giving a correction in place of an answer, recording the question, and saving its mark."""

import asyncio
import hashlib
import json
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from fastapi import HTTPException

from zoomqa.core.answer import Answer, Reading
from zoomqa.core.errors import IndexUnavailableError, UnknownDocumentError, ZoomQAError
from zoomqa.data.feedback.records import Cited, Correction, Mark, Record, Source
from zoomqa.data.feedback.store import FeedbackStore, new_id
from zoomqa.documents.scope import Scope
from zoomqa.index.index import Index
from zoomqa.pipeline.corrections import Match, best_match, covers, is_follow_up, source_for
from zoomqa.pipeline.rewordings import SAME, Rewordings, agrees, pair_of
from zoomqa.pipeline.select import Selection
from zoomqa.readers.base import Task
from zoomqa.text.intents import MENTIONS
from zoomqa_serve.access import Caller
from zoomqa_serve.feedback.schemas import MarkRequest, PassageBody
from zoomqa_serve.schemas import AnswerRequest
from zoomqa_serve.settings import ServiceSettings

logger = logging.getLogger("ray.serve")

Performer = Callable[[Task, str], Awaitable[Reading | None]]
Read = Callable[[Selection], Awaitable[Answer]]

_SWEEP_SECONDS = 3600
_NOT_RECORDED = "the question could not be recorded, so this answer takes no feedback"


class Recorder:
    def __init__(self, settings: ServiceSettings, perform: Performer) -> None:
        self.store = FeedbackStore.create(Path(str(settings.feedback)), settings.feedback_days)
        self.index = Index(str(settings.index), timeout=settings.index_timeout_s)
        self._rewordings, self._perform = Rewordings(), perform

    async def answer(
        self, caller: Caller, request: AnswerRequest, selection: Selection, read: Read
    ) -> tuple[Answer, dict[str, Any]]:
        """A correction, or else what `read` gives; and the fields that the response gains."""
        match = await self._corrected(caller, request, selection)
        answer = match.answer(selection.question) if match else await read(selection)
        fields: dict[str, Any] = {}
        if match:
            given = match.correction
            fields["correction"] = {"question": given.question, "time": iso_time(given.time)}
        try:  # It is on disk before anyone has its id.
            fields["id"] = await asyncio.to_thread(self._record, caller, selection, answer)
        except (OSError, ZoomQAError) as error:
            logger.error("a question could not be recorded: %s", error)
            fields["warnings"] = [_NOT_RECORDED]
        return answer, fields

    async def _corrected(
        self, caller: Caller, request: AnswerRequest, selection: Selection
    ) -> Match | None:
        match = await asyncio.to_thread(self._match, caller, request, selection)
        if match is None:
            return None
        pair = pair_of(match.correction.question, selection.question)
        return match if match.is_sure or agrees(await self._perform(SAME, pair)) else None

    def _match(self, caller: Caller, request: AnswerRequest, selection: Selection) -> Match | None:
        """Hidden corrections are dropped first, so that not even the time taken reveals them."""
        own = [c for c in self.store.all(Correction) if covers(caller.readable, c.source.place)]
        asked = Scope.of(request.within or (), request.meta, on_disk=False)
        searched = self.index.restricted_to(caller.readable & asked)
        return best_match(selection, own, searched, self._rewordings)

    def _record(self, caller: Caller, selection: Selection, answer: Answer) -> str:
        id_, evidence = new_id(), tuple(Cited(**asdict(each)) for each in answer.evidence)
        index = self.index.restricted_to(caller.readable)
        places = {_place(index, name) for name in {each.document_id for each in evidence}}
        folders = caller.folders or ("",)
        if answer.answer and selection.intent.name == MENTIONS:
            places.update(folders)  # It tells of the documents that it doesn't cite, too.
        # Nothing says what these are about, so they may be about anything that was searched.
        is_unplaced = answer.answer is None or not evidence
        record = Record(
            id=id_,
            time=time.time(),
            asker=asker_digest(caller, id_),
            question=answer.question,
            answer=answer.answer,
            evidence=evidence,
            places=tuple(sorted(places)),
            searched=folders if is_unplaced else (),
            explanation=answer.explanation,
        )
        self.store.put(record)
        return id_

    def mark(self, caller: Caller, request: MarkRequest) -> Mark:
        """Saves the asker's verdict, in place of any earlier one."""
        record = self.store.get(Record, request.id)
        if not record or record.asker != asker_digest(caller, record.id):
            raise HTTPException(404, "you were given no answer with that id, or it has expired")
        index = self.index.restricted_to(caller.readable)
        source = None
        if request.verdict == "right":
            source = _support(index, record)
        elif request.evidence:
            source = source_at(index, record.question, request.evidence)
        mark = Mark(
            id=record.id,
            time=time.time(),
            verdict=request.verdict,
            answer=request.answer,
            source=source,
        )
        self.store.put(mark)
        return mark

    async def sweep(self) -> None:
        """Deletes what has expired, every hour, until the service ends."""
        while True:
            try:
                await asyncio.to_thread(self.store.sweep)
            except OSError as error:
                logger.error("expired feedback could not be deleted: %s", error)
            await asyncio.sleep(_SWEEP_SECONDS)


def asker_digest(caller: Caller, id_: str) -> str:
    """The folder holds no names, and doesn't show which questions came from one person."""
    return hashlib.sha256(json.dumps([caller.name, id_]).encode()).hexdigest()


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def source_at(index: Index, question: str, passage: PassageBody | Cited) -> Source:
    if passage.text is not None and passage.text != text_at(index, passage):
        raise ZoomQAError("the document has changed there; select the evidence again")
    return source_for(index, question, passage.document_id, passage.start, passage.end)


def text_at(index: Index, place: PassageBody | Cited) -> str:
    start, end = place.start, place.end
    return "".join(
        each.text[max(start - each.start, 0) : max(end - each.start, 0)]
        for each in index.text_of(place.document_id)
    )


def _support(index: Index, record: Record) -> Source | None:
    """What a plain answer from one document rested on, unless that has changed since."""
    support = [each for each in record.evidence if each.supports]
    is_from_one = len({each.document_id for each in support}) == 1
    if record.explanation or not is_from_one or is_follow_up(record.question):
        return None
    try:
        return source_at(index, record.question, support[0])
    except IndexUnavailableError:
        raise
    except ZoomQAError:
        return None


def _place(index: Index, document_id: str) -> str:
    with suppress(UnknownDocumentError):  # It has just been removed.
        return index.origin(document_id) or document_id
    return ""
