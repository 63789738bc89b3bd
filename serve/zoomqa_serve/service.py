"""A request's way through the stages."""

import asyncio
from dataclasses import asdict
from typing import Any

from fastapi import HTTPException
from ray.exceptions import RayActorError
from ray.serve.exceptions import RayServeException
from ray.serve.handle import DeploymentHandle

from zoomqa.documents.query import Query
from zoomqa.documents.sources import stream_documents
from zoomqa_serve.layout import document_with, layout_of
from zoomqa_serve.metrics import Metrics
from zoomqa_serve.schemas import AnswerRequest, CausesRequest, SelectRequest
from zoomqa_serve.settings import ServiceSettings

_ATTEMPTS = 4
_INDEX_MISSING = "causal knowledge was missing: the index can't be reached"


class Service:
    def __init__(
        self, settings: ServiceSettings, stages: dict[str, DeploymentHandle], metrics: Metrics
    ) -> None:
        self._settings, self._stages, self._metrics = settings, stages, metrics
        self._started = False

    async def causes(self, request: CausesRequest) -> dict[str, Any]:
        query, warnings = await self._retrieve(self._query(request))
        return {"question": query.question, "causes": [*map(asdict, query.causes)], **warnings}

    async def select(self, request: SelectRequest) -> dict[str, Any]:
        query, warnings = await self._retrieve(self._query(request, sentences=request.sentences))
        selection = await self._call("selection", query)
        evidence = [asdict(region) for region in selection.evidence]
        causes = [*map(asdict, query.causes)]
        return {"question": query.question, "evidence": evidence, "causes": causes, **warnings}

    async def answer(self, request: AnswerRequest) -> dict[str, Any]:
        asked = self._query(
            request, top=request.top, sentences=request.sentences, depth=request.depth
        )
        query, warnings = await self._retrieve(asked)
        selection = await self._call("selection", query)
        answer = await self._call("generation", selection)
        return answer.to_dict() | warnings

    async def extract(self, content: bytes, suffix: str) -> dict[str, Any]:
        document = await self._call("retrieval", (content, suffix), method="extract")
        return {"text": document.text, "layout": layout_of(document)}

    async def started(self) -> bool:
        """Whether every stage has come up. After that, Serve replaces replicas that die."""
        if not self._started:
            checks = asyncio.gather(*(stage.ready.remote() for stage in self._stages.values()))
            try:
                self._started = all(await asyncio.wait_for(checks, timeout=2))
            except (TimeoutError, RayActorError, RayServeException):
                return False
        return self._started

    def _query(self, request: CausesRequest, **options: Any) -> Query:
        limits, bodies = self._settings, request.documents or []
        if len(request.question) > limits.max_question_characters:
            raise HTTPException(
                422,
                f"the question is over the limit of {limits.max_question_characters:,} characters",
            )
        if len(bodies) > limits.max_documents:
            raise HTTPException(413, f"over the limit of {limits.max_documents:,} documents")
        if sum(len(body.text) for body in bodies) > limits.max_characters:
            raise HTTPException(
                413, f"the documents are over the limit of {limits.max_characters:,} characters"
            )
        documents = (
            document_with(body.id or str(n), body.text, body.layout)
            for n, body in enumerate(bodies, start=1)
        )
        return Query.about(request.question, list(stream_documents(documents)), **options)

    async def _retrieve(self, query: Query) -> tuple[Query, dict[str, list[str]]]:
        retrieved = await self._call("retrieval", query)
        self._metrics.index_missing.inc(retrieved.index_missing)
        return retrieved.query, {"warnings": [_INDEX_MISSING]} if retrieved.index_missing else {}

    async def _call(self, stage: str, item: object, method: str = "run") -> Any:
        """Serve doesn't repeat a call whose replica died. A stage changes nothing, so we can."""
        with self._metrics.stage_seconds.labels(stage).time():
            for attempt in range(_ATTEMPTS):
                try:
                    result = await getattr(self._stages[stage], method).remote(item)
                except (RayActorError, RayServeException):
                    self._metrics.retries.labels(stage).inc()
                    await asyncio.sleep(0.2 * 2**attempt)
                    continue
                if isinstance(result, Exception):
                    raise result
                return result
        raise HTTPException(503, f"the {stage} stage is unavailable")
