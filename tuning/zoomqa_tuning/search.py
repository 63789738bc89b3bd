"""Which settings to try next, and when to give up on them."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import optuna
from pydantic import Field
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search import Searcher

from zoomqa.core.errors import ZoomQAError
from zoomqa.settings import Settings
from zoomqa_tuning.space import MAX_TRIALS, Choice, Range, Space, draws, grid
from zoomqa_tuning.trial import OBJECTIVE, VALIDATION

_DEFAULT_TRIALS = 12
_NEVER = 10**6  # Validations. A trial ends by its own `epochs`.
_ONE_IN = 3  # ASHA lets the best third go on.
_RANDOM_FIRST = 5  # Trials before Optuna's model takes over.


class SearchSettings(Settings):
    search: Literal["grid", "random", "optuna"] = "random"
    trials: int | None = Field(default=None, ge=1, le=MAX_TRIALS)
    minutes: float | None = Field(default=None, gt=0)
    early_stopping: bool = True
    grace: int = Field(default=1, ge=1)
    cpus: float = Field(default=1, gt=0)
    gpus: float | None = Field(default=None, ge=0)
    workers: int = Field(default=0, ge=0)

    def choices(self, space: Space, seed: int) -> tuple[list[Choice], int]:
        """Those that are known in advance, and the number of trials in all."""
        count = self.trials or (MAX_TRIALS if self.minutes else _DEFAULT_TRIALS)
        if self.search == "optuna":
            return [], count
        known = grid(space) if self.search == "grid" else draws(space, count, seed)
        if len(known) > (self.trials or MAX_TRIALS):
            raise ZoomQAError(
                f"the grid has {len(known)} points, more than --trials {self.trials}; "
                "leave --trials out, or use --search random"
            )
        return known, len(known)

    def scheduler(self) -> ASHAScheduler | None:
        if not self.early_stopping:
            return None
        return ASHAScheduler(
            time_attr=VALIDATION,
            max_t=_NEVER,
            grace_period=self.grace,
            reduction_factor=_ONE_IN,
        )


class ListSearcher(Searcher):
    """Gives these choices in order, and then ends."""

    def __init__(self, choices: Sequence[Choice]) -> None:
        super().__init__(metric=OBJECTIVE, mode="max")
        self._waiting = list(choices)

    def suggest(self, trial_id: str) -> Any:
        return {"choice": self._waiting.pop(0)} if self._waiting else Searcher.FINISHED

    def on_trial_complete(self, trial_id: str, result: Any = None, error: bool = False) -> None:
        pass


def optuna_searcher(space: Space, earlier: Sequence[Choice], seed: int) -> Searcher:
    """It first goes through the choices of the sweep that is being resumed."""
    from ray.tune.search.optuna import OptunaSearch

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    return OptunaSearch(
        partial(_suggestion, space),
        metric=OBJECTIVE,
        mode="max",
        points_to_evaluate=list(earlier),
        sampler=optuna.samplers.TPESampler(
            seed=seed + len(earlier), n_startup_trials=_RANDOM_FIRST, constant_liar=True
        ),
    )


def _suggestion(space: Space, trial: optuna.Trial) -> dict[str, Choice]:
    return {"choice": {name: _suggest(trial, name, each) for name, each in space.items()}}


def _suggest(trial: optuna.Trial, name: str, dimension: list[Any] | Range) -> Any:
    if isinstance(dimension, list):
        return trial.suggest_categorical(name, dimension)
    if dimension.whole:
        return trial.suggest_int(name, int(dimension.low), int(dimension.high), log=dimension.log)
    return dimension.tidy(
        trial.suggest_float(name, dimension.low, dimension.high, log=dimension.log)
    )
