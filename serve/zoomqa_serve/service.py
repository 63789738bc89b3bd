"""A request's way through the deployments."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import asdict
from operator import methodcaller
from typing import Any, TypeVarTuple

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
from zoomqa_serve.collection import Collection
from zoomqa_serve.extraction import Upload
from zoomqa_serve.feedback.recorder import Recorder
from zoomqa_serve.guards import Admission, Quotas
from zoomqa_serve.layout import SentDocument
from zoomqa_serve.metrics import Metrics
from zoomqa_serve.models import ModelWatcher
from zoomqa_serve.printing import PageRequest, Pdf
from zoomqa_serve.schemas import (
    AddRequest,
    AnswerRequest,
    CausesRequest,
    DocumentBody,
    SelectRequest,
)
from zoomqa_serve.settings import ServiceSettings
from zoomqa_serve.stages import QueryRequest, Retrieved
from zoomqa_serve.uploads import Uploads

Arguments = TypeVarTuple("Arguments")

_ATTEMPTS = 4
_LONG_READING = 1500  # Characters of evidence. They take twice as long as a usual reading.
_INDEX_MISSING = "causal knowledge was missing: the index can't be reached"


class Service:
    def __init__(self, settings: ServiceSettings, deployments: dict[str, DeploymentHandle]) -> None:
        self._settings, self._deployments = settings, deployments
        self._uploads, self._quotas = Uploads(settings), Quotas(settings.max_requests)
        self._started = False
        self.admission = Admission()
        self.metrics = Metrics(lambda: self.admission.in_progress)
        self.models = ModelWatcher(settings, deployments, self.metrics)
        self.recorder = Recorder(settings, self._perform) if settings.feedback else None

    async def causes(self, caller: Caller, request: CausesRequest) -> dict[str, Any]:
        return _with_causes(request, await self._retrieve(caller, request))

    async def select(self, caller: Caller, request: SelectRequest) -> dict[str, Any]:
        retrieved = await self._retrieve(caller, request, sentences=request.sentences)
        evidence = [asdict(region) for region in (await self._select(retrieved)).evidence]
        return _with_causes(request, retrieved) | {"evidence": evidence}

    async def answer(self, caller: Caller, request: AnswerRequest) -> dict[str, Any]:
        words = 0 if self._settings.sentences else self.models.pinned.context_words
        options = {"top": request.top, "sentences": request.sentences, "depth": request.depth}
        understood = await self._standalone(request)
        whole = request.model_copy(update={"question": understood.question})
        retrieved = await self._retrieve(
            caller, whole, words=words, intent=understood.intent, **options
        )
        selection = await self._select(retrieved)
        if self.recorder and not request.documents:
            answer, fields = await self.recorder.answer(caller, request, selection, self._read)
        else:
            answer, fields = await self._read(selection), {}
        self.metrics.answers.labels("refused" if answer.answer is None else "answered").inc()
        return answer.as_reply_to(request.question).to_dict() | fields | _warnings(retrieved)

    async def _read(self, selection: Selection) -> Answer:
        # `bulk` has no GPU, and no room for another copy of a chat model.
        may_move = not (self._settings.generation.gpus or self.models.pinned.context_words)
        is_long = may_move and _is_long_reading(selection)
        return await self._stage("generation", selection, in_bulk=is_long)

    async def _perform(self, task: Task, text: str) -> Reading | None:
        return await self._stage("generation", methodcaller("perform", task, text))

    async def extract(self, caller: Caller, upload: Upload) -> bytes:
        extracted = await self._stage("extraction", upload)
        await self._uploads.keep(caller.name, extracted)
        return extracted.response

    async def print_page(self, pdf: Pdf, number: int) -> bytes:
        return await self._stage("extraction", PageRequest(pdf, number))

    async def context(self, caller: Caller, id_: str, handle: str | None, stretch: Stretch) -> Any:
        document: SentDocument | str = id_
        if handle is not None:
            document = SentDocument(id_, *await self._uploads.text_and_layout(caller.name, handle))
        return await self.on_collection(Collection.context, caller, document, stretch)

    async def add(self, caller: Caller, request: AddRequest) -> Any:
        sent = await self._documents(caller, request.documents)
        documents = [(s, body.meta) for s, body in zip(sent, request.documents, strict=True)]
        return await self.on_collection(Collection.add, caller, documents, request.replace)

    async def on_collection(
        self, method: Callable[[Collection, *Arguments], Any], *arguments: *Arguments
    ) -> Any:
        return await self._stage("collection", (method, arguments), in_bulk=True)

    async def started(self) -> bool:
        """Whether every deployment has come up. After that, Serve replaces replicas that die."""
        if not self._started:
            checks = asyncio.gather(*(each.ready.remote() for each in self._deployments.values()))
            try:
                self._started = all(await asyncio.wait_for(checks, timeout=2))
            except (TimeoutError, RayActorError, RayServeException):
                return False
        return self._started

    async def _documents(
        self, caller: Caller, bodies: Sequence[DocumentBody]
    ) -> list[SentDocument]:
        documents, characters, limit = [], 0, self._settings.max_characters
        for number, body in enumerate(bodies, start=1):
            text, layout = body.text, body.layout
            if text is None:
                text, layout = await self._uploads.text_and_layout(caller.name, str(body.handle))
            if (characters := characters + len(text)) > limit:
                raise HTTPException(
                    413, f"the documents are over the limit of {limit:,} characters"
                )
            documents.append(SentDocument(body.id or str(number), text, layout))
        return documents

    def _check_length(self, question: str) -> None:
        if len(question) > (limit := self._settings.max_question_characters):
            raise HTTPException(422, f"the question is over the limit of {limit:,} characters")

    async def _standalone(self, request: AnswerRequest) -> Request:
        self._check_length(request.question)
        check_question(request.question)
        asked = Request.of(request.question, [Turn(t.question, t.answer) for t in request.earlier])
        if asked.may_follow_up:
            return await self._stage("generation", asked.understood_by)
        return asked

    async def _retrieve(self, caller: Caller, request: CausesRequest, **options: Any) -> Retrieved:
        self._check_length(request.question)
        documents = await self._documents(caller, request.documents or [])
        scope = Scope.of(request.within or (), request.meta, on_disk=False)
        is_long = sum(document.size for document in documents) > self._settings.bulk_characters
        asked = QueryRequest(request.question, documents, scope, caller.readable, options)
        retrieved = await self._stage("retrieval", asked, in_bulk=is_long)
        self.metrics.index_missing.inc(retrieved.index_missing)
        return retrieved

    async def _select(self, retrieved: Retrieved) -> Selection:
        is_long = retrieved.characters > self._settings.bulk_characters
        return await self._stage("selection", retrieved, in_bulk=is_long)

    async def _stage(self, stage: str, item: object, *, in_bulk: bool = False) -> Any:
        """Serve doesn't repeat a call whose replica died. Any of ours can safely be repeated."""
        deployment, arguments = ("bulk", (item, stage)) if in_bulk else (stage, (item,))
        model = self.models.pinned.name
        with self._quotas.taken(deployment), self.metrics.stage_seconds.labels(stage).time():
            for attempt in range(_ATTEMPTS):
                try:
                    # If this request is cancelled, Serve cancels the call.
                    result = await self._deployments[deployment].run.remote(*arguments, model=model)
                except (RayActorError, RayServeException):
                    self.metrics.retries.labels(stage).inc()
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
