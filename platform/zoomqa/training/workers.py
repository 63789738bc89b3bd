"""The loop on Ray Train's workers. Their events come back to the process that started them."""

import logging
import threading
import uuid
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray
import ray.train
import torch
from ray.train import Checkpoint, CheckpointConfig, FailureConfig, RunConfig, ScalingConfig
from ray.train.torch import TorchTrainer, get_device
from ray.util.queue import Empty, Queue

from zoomqa.cluster.resources import Share
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.machine import environment
from zoomqa.training.group import WorkerGroup
from zoomqa.training.loop import Events, Progress, Start, Validated, fit
from zoomqa.training.module import Job
from zoomqa.training.rendezvous import torch_config

_MAX_RESTARTS = 3
_STOP_SECONDS = 30
_SEEN = "seen"


@dataclass(frozen=True)
class _WorkerConfig:
    job: Any  # A reference into the object store, as Ray copies its configuration many times.
    start: Start | None
    scratch: Path
    threads: int
    events: Queue
    replies: Queue  # For each validation, its checkpoint and whether to go on.


def fit_on_workers(
    job: Job, start: Start | None, scratch: Path, *, workers: int, share: Share
) -> Events:
    """Closing the generator at a validation stops the workers, and frees what they hold."""
    events, replies = (Queue(actor_options={"num_cpus": 0}) for _ in range(2))
    reference = ray.put(job)
    config = _WorkerConfig(reference, start, scratch, share.threads, events, replies)
    finished = _in_background(_trainer(config, workers, share))
    try:
        while not (finished.done() and events.empty()):
            try:
                event = events.get(timeout=0.2)
            except Empty:
                continue
            if isinstance(event, ZoomQAError):
                finished.exception(_STOP_SECONDS)
                raise event
            if isinstance(event, Progress):
                yield event
                continue
            try:
                yield event
            except GeneratorExit:
                replies.put((event.checkpoint, False))
                finished.exception(_STOP_SECONDS)
                raise
            replies.put((event.checkpoint, True))
        if error := finished.exception():
            cause = str(error).strip().splitlines()[-1]
            raise ZoomQAError(f"training failed after {_MAX_RESTARTS} restarts: {cause}") from error
    finally:
        events.shutdown(force=True)
        replies.shutdown(force=True)


def _trainer(config: _WorkerConfig, workers: int, share: Share) -> TorchTrainer:
    logging.getLogger("ray.train").setLevel(logging.ERROR)
    return TorchTrainer(
        _work,
        train_loop_config={"config": config},
        torch_config=torch_config(config.scratch, share),
        scaling_config=ScalingConfig(
            num_workers=workers, use_gpu=share.gpus > 0, resources_per_worker=share.resources
        ),
        run_config=RunConfig(
            name=uuid.uuid4().hex,
            storage_path=str(config.scratch),
            failure_config=FailureConfig(max_failures=_MAX_RESTARTS),
            checkpoint_config=CheckpointConfig(num_to_keep=1),
        ),
    )


def _in_background(trainer: TorchTrainer) -> Future:
    """In a daemon thread, which unlike an executor's doesn't hold up an interrupted process."""
    finished: Future = Future()

    def run() -> None:
        try:
            # By default every report waits up to two seconds for Ray's next look at the workers.
            with environment(RAY_TRAIN_HEALTH_CHECK_INTERVAL_S="0.3"):
                finished.set_result(trainer.fit())
        except Exception as error:
            finished.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return finished


def _work(arguments: dict[str, _WorkerConfig]) -> None:
    config, context = arguments["config"], ray.train.get_context()
    group = WorkerGroup(get_device(), context.get_world_rank(), context.get_world_size())
    torch.set_num_threads(config.threads)
    start = config.start
    if checkpoint := ray.train.get_checkpoint():  # This worker replaces one that died.
        start = Start(Path(checkpoint.path), int(Path(checkpoint.path, _SEEN).read_text()))
    try:
        for event in fit(ray.get(config.job), group, start, config.scratch):
            if group.rank == 0:
                config.events.put(event)
            if isinstance(event, Validated):
                if not all(group.gather([group.rank > 0 or _may_go_on(config, event)])):
                    return
                _report(event, group)
    except ZoomQAError as error:  # All workers meet it together, and a restart would too.
        config.events.put(error)


def _may_go_on(config: _WorkerConfig, event: Validated) -> bool:
    while True:
        checkpoint, go_on = config.replies.get()
        if checkpoint == event.checkpoint:  # Any other was for a worker that has died.
            return go_on


def _report(event: Validated, group: WorkerGroup) -> None:
    checkpoint = None
    if group.rank == 0:
        (event.checkpoint / _SEEN).write_text(str(event.seen))
        checkpoint = Checkpoint.from_directory(event.checkpoint)
    ray.train.report(event.figures, checkpoint)
