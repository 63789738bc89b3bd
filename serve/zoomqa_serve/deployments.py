"""What the replicas run: the stages in batches for small requests, and apart for large ones."""

import asyncio
from collections.abc import Callable, Sequence
from threading import Condition
from typing import Any

from cachetools import cached
from ray import serve

from zoomqa.core.stopping import wanted
from zoomqa_serve.collection import Collection
from zoomqa_serve.extraction import Extracted, Upload, extract
from zoomqa_serve.listening import keep_replica_on_node_address
from zoomqa_serve.printing import Printer, Printing
from zoomqa_serve.settings import ServiceSettings
from zoomqa_serve.stages import Generation, Retrieval, Selection, context_words, isolated

STAGES: dict[str, Any] = {"retrieval": Retrieval, "selection": Selection, "generation": Generation}

Process = Callable[[Sequence[Any]], Sequence[Any]]


class _Deployment:
    def __init__(self) -> None:
        keep_replica_on_node_address()

    async def ready(self) -> bool:
        return True


class Batched(_Deployment):
    def __init__(self, settings: ServiceSettings, name: str) -> None:
        super().__init__()
        self._process = STAGES[name](settings)
        self._in_batch.set_max_batch_size(getattr(settings, name).batch_size)
        # A chat reader gains nothing from a batch, where each would wait for all the others.
        self._is_unbatched = name == "generation" and context_words(settings) > 0

    async def run(self, item: Any) -> Any:
        return await (_alone(self._process, item) if self._is_unbatched else self._in_batch(item))

    # No wait: a lone request goes at once, and a batch forms while the one before it runs.
    @serve.batch(batch_wait_timeout_s=0)
    async def _in_batch(self, items: list[Any]) -> list[Any]:
        return await asyncio.to_thread(isolated, self._process, items)


class Bulk(_Deployment):
    """Any stage, for work that may be long. Each request has a thread, which stops if it leaves."""

    def __init__(self, settings: ServiceSettings) -> None:
        super().__init__()
        threads = {"threads": settings.bulk.threads}
        own = settings.but(selection=threads, generation=threads)
        stages = {**STAGES, "collection": Collection}

        @cached({}, condition=Condition())
        def stage(name: str) -> Process:
            return stages[name](own)

        self._stage = stage
        for each in ("retrieval", "selection"):  # Many a service never needs a second reader.
            stage(each)

    async def run(self, item: Any, stage: str) -> Any:
        return await _alone(lambda items: self._stage(stage)(items), item)


class Extraction(_Deployment):
    def __init__(self, settings: ServiceSettings) -> None:
        super().__init__()
        self._settings, self._printer = settings, Printer(settings)

    async def run(self, job: Upload | Printing) -> Extracted | bytes | Exception:
        if isinstance(job, Printing):
            return await self._printer.page(job)
        return await extract(job, self._settings)


async def _alone(process: Process, item: Any) -> Any:
    with wanted():
        (result,) = await asyncio.to_thread(isolated, process, [item])
    return result
