"""A reader that is spread over Ray's workers."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import ray
from ray.util import ActorPool

from zoomqa.cluster.shares import Share
from zoomqa.core.answer import Reading
from zoomqa.core.batches import batched
from zoomqa.core.errors import ZoomQAError
from zoomqa.readers import load_reader
from zoomqa.readers.base import Case, Judged, Reader

_MAX_RESTARTS = 3
_CALL_READINGS = 4  # Few, so that no worker is left alone with the last of them.


@contextmanager
def judges(reader: str, workers: int, share: Share) -> Iterator[Reader]:
    options = {"num_cpus": share.cpus, "num_gpus": share.gpus}
    remote = ray.remote(max_restarts=_MAX_RESTARTS, max_task_retries=_MAX_RESTARTS, **options)
    actors = [remote(_Judge).remote(reader, share.threads) for _ in range(workers)]
    try:
        yield _Panel(ActorPool(actors))
    finally:
        for actor in actors:
            ray.kill(actor)


class _Judge:
    def __init__(self, reader: str, threads: int) -> None:
        self._reader = load_reader(reader, threads)

    def judge(self, cases: Sequence[Case]) -> list[Judged]:
        return self._reader.judge(cases)


class _Panel(Reader):
    def __init__(self, pool: ActorPool) -> None:
        self._pool = pool

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        return [each.reading for each in self.judge(list(map(Case, questions, contexts)))]

    def judge(self, cases: Sequence[Case]) -> list[Judged]:
        calls = list(batched(cases, _CALL_READINGS))
        try:
            results = self._pool.map(lambda actor, call: actor.judge.remote(call), calls)
            return [each for result in results for each in result]
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise ZoomQAError(
                f"the workers failed ({cause}); the last checkpoint is kept"
            ) from error
