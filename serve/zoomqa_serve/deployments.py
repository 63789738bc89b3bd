"""What the replicas run: the stages in batches for small requests, and apart for large ones."""

import asyncio
from collections.abc import Callable, Sequence
from itertools import groupby
from operator import itemgetter
from threading import Condition
from typing import Any

from cachetools import cached
from ray import serve

from zoomqa.core.cancellation import cancelled_on_exit
from zoomqa.core.errors import ZoomQAError
from zoomqa_serve.collection import Collection
from zoomqa_serve.extraction import Upload, extract
from zoomqa_serve.listening import keep_replica_on_node_address
from zoomqa_serve.models import LoadedStages
from zoomqa_serve.printing import PageRequest, Printer
from zoomqa_serve.settings import ServiceSettings
from zoomqa_serve.stages import Generation, Retrieval, Selection, context_words, isolated

STAGES: dict[str, Any] = {"retrieval": Retrieval, "selection": Selection, "generation": Generation}

Process = Callable[[Sequence[Any]], Sequence[Any]]


class _Deployment:
    _loaded: LoadedStages[Any]

    def __init__(self) -> None:
        keep_replica_on_node_address()

    async def ready(self) -> bool:
        return True

    async def load(self, model: str) -> None:
        await self._loaded.of(model)


class Batched(_Deployment):
    def __init__(self, settings: ServiceSettings, name: str) -> None:
        super().__init__()

        def load(own: ServiceSettings) -> tuple[Process, bool]:
            # A chat reader gains nothing from a batch, where each would wait for all the others.
            return STAGES[name](own), name == "generation" and context_words(own) > 0

        self._loaded = LoadedStages(settings, load)
        self._in_batch.set_max_batch_size(getattr(settings, name).batch_size)

    async def run(self, item: Any, *, model: str | None) -> Any:
        process, is_unbatched = await self._loaded.in_use(model)
        return await (_alone(process, item) if is_unbatched else self._in_batch((process, item)))

    # No wait: a lone request goes at once, and a batch forms while the one before it runs.
    @serve.batch(batch_wait_timeout_s=0)
    async def _in_batch(self, jobs: list[tuple[Process, Any]]) -> list[Any]:
        results = []
        for process, own in groupby(jobs, itemgetter(0)):  # One, unless the model is changing.
            results += await asyncio.to_thread(isolated, process, [item for _, item in own])
        return results


class Bulk(_Deployment):
    """Any stage, for work that may be long. Each request has a thread, which stops if it leaves."""

    def __init__(self, settings: ServiceSettings) -> None:
        super().__init__()
        threads = {"threads": settings.bulk.threads}
        collection = Collection(settings)

        def load(own: ServiceSettings) -> Callable[[str], Process]:
            @cached({}, condition=Condition())
            def stage(name: str) -> Process:
                return collection if name == "collection" else STAGES[name](own)

            for each in ("retrieval", "selection"):  # The reader is loaded only if it is needed.
                stage(each)
            return stage

        with_threads = settings.with_changes(selection=threads, generation=threads)
        self._loaded = LoadedStages(with_threads, load)

    async def run(self, item: Any, stage: str, *, model: str | None) -> Any:
        stages = await self._loaded.in_use(model)
        return await _alone(lambda items: stages(stage)(items), item)


class Extraction(_Deployment):
    def __init__(self, settings: ServiceSettings) -> None:
        super().__init__()
        self._settings, self._printer = settings, Printer(settings)

    async def load(self, model: str) -> None:
        """Reading a file needs no model."""

    async def run(self, job: Upload | PageRequest, *, model: str | None) -> Any:
        try:
            if isinstance(job, PageRequest):
                return await self._printer.page(job)
            return await extract(job, self._settings)
        except ZoomQAError as error:  # As a result, as `isolated` gives it: Ray would wrap it.
            return error


async def _alone(process: Process, item: Any) -> Any:
    with cancelled_on_exit():
        (result,) = await asyncio.to_thread(isolated, process, [item])
    return result
