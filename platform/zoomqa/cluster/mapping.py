"""Running a function over batches on Ray Data."""

import logging
import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from zoomqa.cluster.resources import Share
from zoomqa.core.errors import ZoomQAError

Work = Callable[[Any], Any]


def on_tasks(work: Work, batches: Iterable[Any]) -> Iterator[Any]:
    """Its result for each batch, in order, from as many cores as are free."""
    return _mapped(batches, lambda row: _applied(lambda: work, row))


def on_workers(
    load: Callable[[], Work],
    batches: Iterable[Any],
    workers: int,
    share: Share,
    *,
    in_order: bool = True,
) -> Iterator[Any]:
    """The same, for work that is slow to `load`. A worker that dies is started again."""
    from ray.data import ActorPoolStrategy

    class Worker:
        _work: Work | None = None

        def __call__(self, row: dict[str, bytes]) -> dict[str, bytes]:
            return _applied(self._loaded, row)

        def _loaded(self) -> Work:
            self._work = self._work or load()
            return self._work

    pool = ActorPoolStrategy(size=workers, max_tasks_in_flight_per_actor=1)
    return _mapped(
        batches, Worker, in_order, compute=pool, num_cpus=share.cpus, num_gpus=share.gpus
    )


def _mapped(
    batches: Iterable[Any], function: Callable[..., Any], in_order: bool = True, **options: Any
) -> Iterator[Any]:
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    # Rows are pickled, as Arrow has no use for the structure of what is inside them.
    items = [pickle.dumps(batch) for batch in batches]
    dataset = ray.data.from_items(items, override_num_blocks=len(items))
    dataset.context.enable_progress_bars = False
    dataset.context.execution_options.preserve_order = in_order
    for row in dataset.map(function, **options).iter_rows():
        if isinstance(result := pickle.loads(row["result"]), ZoomQAError):
            raise result
        yield result


def _applied(load: Callable[[], Work], row: dict[str, bytes]) -> dict[str, bytes]:
    try:
        result = load()(pickle.loads(row["item"]))
    except ZoomQAError as error:  # Ray would bury its one line in tracebacks.
        result = error
    return {"result": pickle.dumps(result)}
