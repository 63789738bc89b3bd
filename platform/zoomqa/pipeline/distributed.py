"""Answering questions on the workers of a Ray cluster."""

import os
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from zoomqa.cluster import ray_session
from zoomqa.cluster.mapping import on_workers
from zoomqa.cluster.resources import Share, free_places
from zoomqa.core.answer import Answer
from zoomqa.core.batches import batched, batched_by_size
from zoomqa.data.examples import Example, queries_of
from zoomqa.documents.scope import Scope
from zoomqa.pipeline.api import BATCH_QUESTIONS, ZoomQA
from zoomqa.pretrained.gpu import has_cublas, reading_share
from zoomqa.readers import class_of
from zoomqa.readers.local import LocalReader
from zoomqa.settings import absolute_if_path
from zoomqa.settings.saved import SavedModel

_LOCATIONS = ("model", "reader", "index")  # A worker has another working directory.
# Ray is handed all its batches at once, as a worker may not see our disk. So they go in rounds.
_ROUND_BYTES = 512 << 20
_CHAT_WORKER_CORES = 4  # Each worker takes 4 GB, which few machines have for every core.


def predict_on_ray(
    arguments: Mapping[str, Any],
    examples: Sequence[Example],
    scope: Scope,
    *,
    workers: int | None,
    address: str | None,
) -> Iterator[Answer]:
    """As `ZoomQA(**arguments).predict`, in the same batches and so with the same answers."""
    batches = batched(queries_of(examples), BATCH_QUESTIONS)
    work = partial(ZoomQA.answer_batch, scope=scope)
    for answers in on_ray(arguments, work, batches, workers=workers, address=address):
        yield from answers


def on_ray(
    arguments: Mapping[str, Any],
    work: Callable[[ZoomQA, Any], Any],
    batches: Iterable[Any],
    *,
    workers: int | None,
    address: str | None,
    in_order: bool = True,
    size_of: Callable[[Any], int] = lambda batch: 0,
) -> Generator[Any, None, None]:
    """What `work` makes of each batch, with the `ZoomQA(**arguments)` that each worker loads."""
    arguments = {**arguments, **{name: absolute_if_path(arguments[name]) for name in _LOCATIONS}}
    for own in batched_by_size(batches, _ROUND_BYTES, size_of):
        with ray_session(address):
            count = min(workers or _as_many_as_fit(arguments), len(own))
            share = reading_share("answering", count)
            load = partial(_load, arguments, work, share.threads)
            yield from on_workers(load, own, count, share, in_order=in_order)


def _as_many_as_fit(arguments: Mapping[str, Any]) -> int:
    reader = class_of(arguments["reader"] or SavedModel.load(arguments["model"]).reader)
    cores = _CHAT_WORKER_CORES if issubclass(reader, LocalReader) else 1
    on_gpus = free_places(Share(1, 1))
    return on_gpus if on_gpus and has_cublas() else max(free_places(Share(cores, 0)), 1)


def _load(
    arguments: Mapping[str, Any], work: Callable[[ZoomQA, Any], Any], threads: int
) -> Callable[[Any], Any]:
    os.environ["LOKY_MAX_CPU_COUNT"] = str(threads)  # What `available_cores` then gives.
    return partial(work, ZoomQA(**arguments))
