"""A request's way through the deployments."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from fastapi import HTTPException
from ray.exceptions import RayActorError
from ray.serve.exceptions import RayServeException
from ray.serve.handle import DeploymentHandle

from zoomqa.core.answer import Answer, Reading, Turn
from zoomqa.documents.query import check_question
from zoomqa.documents.scope import Scope
from zoomqa.documents.showing.view import Stretch
from zoomqa.pipeline.plans.following import Request
from zoomqa.pipeline.select import Selection
from zoomqa.readers.base import Task
from zoomqa_serve.access import Caller
from zoomqa_serve.collection import Addition, Context, Job
from zoomqa_serve.extraction import Upload
from zoomqa_serve.feedback.keeper import Keeper
from zoomqa_serve.guards import Places
from zoomqa_serve.layout import Sent
from zoomqa_serve.metrics import Metrics
from zoomqa_serve.models import Models
from zoomqa_serve.printing import Printing
from zoomqa_serve.schemas import (
    AddRequest,
    AnswerRequest,
    CausesRequest,
    DocumentBody,
    SelectRequest,
)
from zoomqa_serve.settings import ServiceSettings
from zoomqa_serve.stages import Asked, Errand, Retrieved
from zoomqa_serve.uploads import Uploads

_ATTEMPTS = 4
_LONG_READING = 1500  # Characters of evidence. They take twice as long as a usual reading.
_INDEX_MISSING = "causal knowledge was missing: the index can't be reached"


class Service:
    def __init__(
        self, settings: ServiceSettings, deployments: dict[str, DeploymentHandle], metrics: Metrics
    ) -> None:
        self._settings, self._deployments, self._metrics = settings, deployments, metrics
        self._uploads, self._places = Uploads(settings), Places(settings.max_requests)
        self._started = False
        self.models = Models(settings, deployments, metrics)
        self.keeper = Keeper(settings, self._perform) if settings.feedback else None

    @property
    def _words(self) -> int:
        return self.models.pinned.words

    async def causes(self, caller: Caller, request: CausesRequest) -> dict[str, Any]:
        return _with_causes(request, await self._retrieve(caller, request))

    async def select(self, caller: Caller, request: SelectRequest) -> dict[str, Any]:
        retrieved = await self._retrieve(caller, request, sentences=request.sentences)
        evidence = [asdict(region) for region in (await self._select(retrieved)).evidence]
        return _with_causes(request, retrieved) | {"evidence": evidence}

    async def answer(self, caller: Caller, request: AnswerRequest) -> dict[str, Any]:
        words = 0 if self._settings.sentences else self._words
        wishes = {"top": request.top, "sentences": request.sentences, "depth": request.depth}
        understood = await self._understood(request)
        whole = request.model_copy(update={"question": understood.question})
        retrieved = await self._retrieve(
            caller, whole, words=words, intent=understood.intent, **wishes
        )
        selection = await self._select(retrieved)
        if self.keeper and not request.documents:
            answer, fields = await self.keeper.answer(caller, request, selection, self._read)
        else:
            answer, fields = await self._read(selection), {}
        self._metrics.answers.labels("refused" if answer.answer is None else "answered").inc()
        return answer.to(request.question).to_dict() | fields | _warnings(retrieved)

    async def _read(self, selection: Selection) -> Answer:
        # `bulk` has no GPU, and no room for another copy of a chat model.
        may_move = not (self._settings.generation.gpus or self._words)
        is_long = may_move and _is_long_reading(selection)
        return await self._stage("generation", selection, in_bulk=is_long)

    async def _perform(self, task: Task, text: str) -> Reading | None:
        return await self._stage("generation", Errand(task, text))

    async def extract(self, caller: Caller, upload: Upload) -> bytes:
        extracted = await self._stage("extraction", upload)
        await self._uploads.keep(caller.name, extracted)
        return extracted.response

    async def print_page(self, printing: Printing) -> bytes:
        return await self._stage("extraction", printing)

    async def context(
        self, caller: Caller, document_id: str, handle: str | None, stretch: Stretch
    ) -> Any:
        if handle is None:
            return await self.collection(caller, Context(document_id, stretch))
        sent = Sent(document_id, *await self._uploads.text_and_layout(caller.name, handle))
        return await self.collection(caller, Context(sent, stretch))

    async def add(self, caller: Caller, request: AddRequest) -> Any:
        sent, metas = (
            await self._sent(caller, request.documents),
            (d.meta for d in request.documents),
        )
        return await self.collection(
            caller, Addition([*zip(sent, metas, strict=True)], request.replace)
        )

    async def collection(self, caller: Caller, job: Job) -> Any:
        return await self._stage("collection", (caller, job), in_bulk=True)

    async def started(self) -> bool:
        """Whether every deployment has come up. After that, Serve replaces replicas that die."""
        if not self._started:
            checks = asyncio.gather(*(each.ready.remote() for each in self._deployments.values()))
            try:
                self._started = all(await asyncio.wait_for(checks, timeout=2))
            except (TimeoutError, RayActorError, RayServeException):
                return False
        return self._started

    async def _sent(self, caller: Caller, bodies: Sequence[DocumentBody]) -> list[Sent]:
        documents, characters, limit = [], 0, self._settings.max_characters
        for number, body in enumerate(bodies, start=1):
            text, layout = body.text, body.layout
            if text is None:
                text, layout = await self._uploads.text_and_layout(caller.name, str(body.handle))
            if (characters := characters + len(text)) > limit:
                raise HTTPException(
                    413, f"the documents are over the limit of {limit:,} characters"
                )
            documents.append(Sent(body.id or str(number), text, layout))
        return documents

    def _check_length(self, question: str) -> None:
        if len(question) > (limit := self._settings.max_question_characters):
            raise HTTPException(422, f"the question is over the limit of {limit:,} characters")

    async def _understood(self, request: AnswerRequest) -> Request:
        self._check_length(request.question)
        check_question(request.question)
        asked = Request.of(request.question, [Turn(t.question, t.answer) for t in request.earlier])
        return await self._stage("generation", asked) if asked.may_follow_up else asked

    async def _retrieve(self, caller: Caller, request: CausesRequest, **options: Any) -> Retrieved:
        self._check_length(request.question)
        documents = await self._sent(caller, request.documents or [])
        scope = Scope.of(request.within or (), request.meta, on_disk=False)
        is_long = sum(document.size for document in documents) > self._settings.bulk_characters
        asked = Asked(request.question, documents, scope, caller.readable, options)
        retrieved = await self._stage("retrieval", asked, in_bulk=is_long)
        self._metrics.index_missing.inc(retrieved.index_missing)
        return retrieved

    async def _select(self, retrieved: Retrieved) -> Selection:
        is_long = retrieved.characters > self._settings.bulk_characters
        return await self._stage("selection", retrieved, in_bulk=is_long)

    async def _stage(self, stage: str, item: object, *, in_bulk: bool = False) -> Any:
        """Serve doesn't repeat a call whose replica died. Any of ours can safely be repeated."""
        deployment, arguments = ("bulk", (item, stage)) if in_bulk else (stage, (item,))
        model = self.models.pinned.name
        with self._places.taken(deployment), self._metrics.stage_seconds.labels(stage).time():
            for attempt in range(_ATTEMPTS):
                try:
                    # If this request is cancelled, Serve cancels the call.
                    result = await self._deployments[deployment].run.remote(*arguments, model=model)
                except (RayActorError, RayServeException):
                    self._metrics.retries.labels(stage).inc()
                    await asyncio.sleep(0.2 * 2**attempt)
                    continue
                if isinstance(result, Exception):
                    raise result
                return result
        raise HTTPException(503, f"the {stage} stage is unavailable")


def _is_long_reading(selection: Selection) -> bool:
    characters = sum(len(region.text) for region in selection.evidence)
    return len(selection.candidates) > 1 or characters > _LONG_READING


def _with_causes(request: CausesRequest, retrieved: Retrieved) -> dict[str, Any]:
    causes = [*map(asdict, retrieved.causes)]
    return {"question": request.question, "causes": causes, **_warnings(retrieved)}


def _warnings(retrieved: Retrieved) -> dict[str, list[str]]:
    return {"warnings": [_INDEX_MISSING]} if retrieved.index_missing else {}
