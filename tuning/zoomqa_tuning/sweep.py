"""`zoomqa tune`: from a recipe and a space to the best saved model."""

import io
import logging
import shutil
import time
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from ray import tune

from zoomqa.cluster import ray_session
from zoomqa.cluster.resources import Share, free_places, worker_share
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import exclusive
from zoomqa.core.machine import environment
from zoomqa.data.examples import Example
from zoomqa.index.index import Index, open_index
from zoomqa.recipes import recipe_for
from zoomqa.settings import settings_class
from zoomqa.settings.saved import SavedModel
from zoomqa.training.run import fingerprint, remove_checkpoints
from zoomqa_tuning.preparation import Preparation
from zoomqa_tuning.presets import PRESETS, preset, relation_scores
from zoomqa_tuning.ranking import ranked
from zoomqa_tuning.record import Sweep, trial_folder, trial_name
from zoomqa_tuning.search import ListSearcher, SearchSettings, optuna_searcher
from zoomqa_tuning.space import Choice, Range, Space, checked, read_space
from zoomqa_tuning.trial import OBJECTIVE, Trial, TrialConfig

logger = logging.getLogger("zoomqa.tune")

# A trial with workers only waits, so it holds no CPU. Ray refuses an empty reservation.
_WAITING_TRIAL: dict[str, float] = {"memory": 1 << 20}
_TUNE_OPTIONS = {
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",  # Each trial keeps the logs of `train`.
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
}


def run_sweep(
    recipe: str,
    train: Sequence[Example],
    val: Sequence[Example],
    out: Path,
    *,
    space: str | Path | Mapping[str, Any] = "default",
    only: Sequence[Choice] = (),
    fixed: Mapping[str, Any] | None = None,
    search: SearchSettings | None = None,
    resume: bool = False,
    address: str | None = None,
    index: Index | str | None = None,
) -> Sweep:
    """Leaves the best trial's model in `out`. `space` is a preset's name, a file or its content.

    `only` lists the very points of the space to try, in place of a search.
    """
    started = time.monotonic()
    fixed, search = fixed or {}, search or SearchSettings()
    settings = settings_class(recipe).for_training(fixed)
    opened, data = open_index(index), fingerprint(train, val)
    # As validated, with paths made absolute: a trial runs in a folder of its own.
    fixed = {name: settings.model_dump()[name] for name in fixed}
    swept = _space(space, recipe, fixed, train, opened)
    if only:
        known, count = list(only), len(only)
    else:
        known, count = search.choices(swept, settings.seed)
    plan = {
        "recipe": recipe,
        "data": data,
        "settings": fixed,
        "space": {n: d.model_dump() if isinstance(d, Range) else d for n, d in swept.items()},
        "search": search.search,
    }
    with exclusive(out):
        sweep = Sweep.open(out, plan, resume=resume)
        with ray_session(address):
            share, sweep.parallel = _places(search, count)
            logger.info("sweeping %s; trials at a time: %d", ", ".join(swept), sweep.parallel)
            preparation = Preparation.shared(settings, swept, train, val, opened)
            ended = (t.choice for t in sweep.trials if t.state in ("finished", "stopped"))
            names = frozenset(map(trial_name, ended))
            common = TrialConfig(
                type(settings), fixed, out.resolve(), data, names, search.workers, share
            )
            earlier = [trial.choice for trial in sweep.trials]
            seed = settings.seed
            searcher = ListSearcher(known) if known else optuna_searcher(swept, earlier, seed)
            _tune(common, preparation, search, searcher, count, _Recorder(sweep, started))
        _keep_best(sweep)
    return sweep


def _space(
    space: str | Path | Mapping[str, Any],
    recipe: str,
    fixed: Mapping[str, Any],
    train: Sequence[Example],
    index: Index | None,
) -> Space:
    kind = settings_class(recipe)
    if isinstance(space, Mapping):
        return checked(space, kind, fixed, "the space")
    if space not in PRESETS:
        return checked(read_space(Path(space)), kind, fixed, str(space))
    settings = kind.for_training(fixed)
    offered = preset(str(space), settings, lambda: relation_scores(settings, train, index))
    if not (free := {name: values for name, values in offered.items() if name not in fixed}):
        raise ZoomQAError(f"every setting of the {space} space is fixed, so none is left to sweep")
    return checked(free, kind, fixed, f"the {space} space")


def _places(search: SearchSettings, trials: int) -> tuple[Share, int]:
    """What each worker gets, and how many trials fit at once. One more would wait for ever."""
    workers = max(search.workers, 1)
    share = worker_share("a trial", workers, cpus=search.cpus, gpus=search.gpus)
    return share, min(free_places(share) // workers, trials)


def _resources(common: TrialConfig) -> tune.PlacementGroupFactory:
    if not common.workers:
        return tune.PlacementGroupFactory([common.share.resources])
    bundles = [_WAITING_TRIAL]
    if not recipe_for(common.recipe.of(common.fixed)).reserves_workers:
        bundles += [common.share.resources] * common.workers
    return tune.PlacementGroupFactory(bundles)


class _Recorder(tune.Callback):
    def __init__(self, sweep: Sweep, started: float) -> None:
        self.sweep, self._started = sweep, started - sweep.seconds

    def on_trial_start(self, iteration: int, trials: list, trial: Any, **info: Any) -> None:
        self.sweep.trial(trial.config["choice"])
        self.save()

    def on_trial_complete(self, iteration: int, trials: list, trial: Any, **info: Any) -> None:
        record, result = self.sweep.trial(trial.config["choice"]), trial.last_result
        if record.state in ("unfinished", "failed"):
            record.state = "finished" if result.get("finished") else "stopped"
            record.error, record.node = "", result.get("node", "")
            self.save()
            remove_checkpoints(trial_folder(self.sweep.folder, record.choice))
            logger.info("trial %s %s: %s", trial_name(record.choice), record.state, record.choice)

    def on_trial_error(self, iteration: int, trials: list, trial: Any, **info: Any) -> None:
        record = self.sweep.trial(trial.config["choice"])
        # `get_error` reads the copy in storage, which Tune has not made yet.
        cause = Path(trial.error_file).read_text("utf-8", "replace").strip().splitlines()[-1]
        record.state, record.error = "failed", cause.split("ZoomQAError: ")[-1]
        self.save()
        logger.warning("trial %s failed: %s", trial_name(record.choice), record.error)

    def save(self) -> None:
        self.sweep.seconds = time.monotonic() - self._started
        self.sweep.save()


def _tune(
    common: TrialConfig,
    preparation: Preparation,
    search: SearchSettings,
    searcher: Any,
    count: int,
    log: _Recorder,
) -> None:
    scratch = common.folder / ".tune"  # Tune's own state is pickled, and resuming needs none of it.
    shutil.rmtree(scratch, ignore_errors=True)
    logging.getLogger("ray.tune").setLevel(logging.CRITICAL)
    log.save()
    tuner = tune.Tuner(
        tune.with_resources(
            tune.with_parameters(Trial, common=common, preparation=preparation), _resources(common)
        ),
        tune_config=tune.TuneConfig(
            metric=OBJECTIVE,
            mode="max",
            search_alg=searcher,
            scheduler=search.scheduler(),
            num_samples=count,
            max_concurrent_trials=log.sweep.parallel,
            time_budget_s=60 * search.minutes if search.minutes else None,
            reuse_actors=True,
        ),
        run_config=tune.RunConfig(
            name="sweep",
            storage_path=str(scratch),
            checkpoint_config=tune.CheckpointConfig(checkpoint_at_end=False),
            callbacks=[log],
            verbose=0,
        ),
    )
    # With a searcher, Tune would start the trials' processes one after another.
    options = _TUNE_OPTIONS | {"TUNE_MAX_PENDING_TRIALS_PG": str(log.sweep.parallel)}
    try:
        # Tune prints a banner even when it is told to be silent.
        with environment(**options), redirect_stdout(io.StringIO()):
            tuner.fit()
    finally:
        log.save()
        shutil.rmtree(scratch, ignore_errors=True)


def _keep_best(sweep: Sweep) -> None:
    scored = [standing for standing in ranked(sweep) if standing.best]
    if errors := [trial.error for trial in sweep.trials if trial.error]:
        if len(errors) == len(sweep.trials):
            raise ZoomQAError(f"all {len(errors)} trials failed; the first: {errors[0]}")
        logger.warning("%d of %d trials failed", len(errors), len(sweep.trials))
    if not scored:
        raise ZoomQAError("no trial reached a validation in the time; add --resume, with more")
    SavedModel.load(trial_folder(sweep.folder, scored[0].trial.choice)).replace(sweep.folder)
