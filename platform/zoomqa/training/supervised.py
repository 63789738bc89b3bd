"""Runs the training loop, here or on workers, and records its events in a run's folder."""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from tqdm import tqdm

from zoomqa.cluster.resources import Share
from zoomqa.settings.saved import SavedModel
from zoomqa.training.group import WorkerGroup
from zoomqa.training.loop import Events, Progress, Start, fit
from zoomqa.training.module import Job
from zoomqa.training.run import Row, Run


def validations(job: Job, run: Run, *, workers: int, share: Share) -> Iterator[Row]:
    """Trains, and yields each validation once it is recorded. Stop iterating to stop early."""
    settings = job.settings
    run.begin()
    if job.selector and not run.history:
        job.selector.copy_to(run.folder / "selector")
    with (
        _scratch(run.folder) as scratch,
        closing(_events(job, run, scratch, workers, share)) as events,
        tqdm(initial=run.step, desc="training", unit="question", disable=None) as bar,
    ):
        for event in events:
            if isinstance(event, Progress):
                bar.total = event.total
                bar.set_postfix(loss=f"{event.loss:.2f}", refresh=False)
                bar.update(event.seen - bar.n)
            elif not run.history or event.seen > run.step:  # After a restart it may come twice.
                if run.is_best(settings.metric, event.figures[settings.metric]):
                    SavedModel(event.checkpoint, settings).copy_to(run.folder)
                    run.keep_scores(event.scores)
                yield run.record(
                    event.seen, event.figures, partial(shutil.copytree, event.checkpoint)
                )


def _events(job: Job, run: Run, scratch: Path, workers: int, share: Share) -> Events:
    start = None
    if run.history:  # A finished run has no checkpoint, and goes on from its best model.
        start = Start(
            (run.checkpoint if run.checkpoint.exists() else run.folder).resolve(), run.step
        )
    if not workers:
        return fit(job, WorkerGroup.alone(), start, scratch)
    from zoomqa.training.workers import fit_on_workers

    return fit_on_workers(job, start, scratch, workers=workers, share=share)


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """Inside the run's folder, which all the nodes of a cluster must share anyway."""
    scratch = folder.resolve() / ".scratch"
    shutil.rmtree(scratch, ignore_errors=True)  # Left by a run that was killed.
    scratch.mkdir()
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
