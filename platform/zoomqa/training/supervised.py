"""The `reader`, `conznet` and `why` recipes: from question-answer pairs to a saved model."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from functools import partial
from pathlib import Path

from tqdm import tqdm
from tqdm.contrib.logging import logging_redirect_tqdm

from zoomqa.cluster import ray_session
from zoomqa.cluster.shares import Share, worker_share
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example
from zoomqa.index.index import Index, open_index
from zoomqa.settings import LoopSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.corpus import Corpus, selector_model
from zoomqa.training.learner import Job
from zoomqa.training.loop import Events, Progress, Start, fit
from zoomqa.training.plan import batch_count
from zoomqa.training.recipes import job_for, prepare
from zoomqa.training.run import Row, Run, fingerprint
from zoomqa.training.team import Team

logger = logging.getLogger("zoomqa.train")


def train_model(
    settings: LoopSettings,
    train: Sequence[Example],
    val: Sequence[Example],
    out: Path,
    *,
    workers: int = 1,
    gpus: float | None = None,
    resume: bool = False,
    address: str | None = None,
    index: Index | str | None = None,
) -> list[Row]:
    """Leaves the model that did best on `val` in `out`, and returns the validation history.

    With no `workers` it trains in this process, without Ray.
    """
    if gpus is not None and not workers:
        raise ZoomQAError("--gpus is each worker's share, so it needs --workers")
    require_even_shares(len(train), settings, workers)
    opened = open_index(index)
    with (
        Run.open(out, settings, fingerprint(train, val), resume=resume) as run,
        ray_session(address) if workers else nullcontext(),
        logging_redirect_tqdm([logging.getLogger("zoomqa")]),
    ):
        share = worker_share(f"--workers {workers}", workers, gpus=gpus) if workers else Share()
        logger.info("preparing %d training and %d validation questions", len(train), len(val))
        corpus = prepare(settings, train, val, opened)
        for _ in validations(settings, corpus, run, workers=workers, share=share):
            pass
        run.finish()
        return run.history


def require_even_shares(questions: int, settings: LoopSettings, workers: int) -> None:
    if workers > (smallest := questions // batch_count(questions, settings)):
        raise ZoomQAError(
            f"a batch has as few as {smallest} questions, which {workers} workers can't share; "
            "raise batch_size, or use fewer workers"
        )


def validations(
    settings: LoopSettings, corpus: Corpus, run: Run, *, workers: int, share: Share
) -> Iterator[Row]:
    """Trains, and yields each validation once it is recorded. Stop iterating to stop early."""
    job = job_for(settings, corpus)
    run.begin()
    if not run.history and (selector := selector_model(settings)):
        selector.copy_to(run.folder / "selector")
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
        return fit(job, Team.alone(), start, scratch)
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
