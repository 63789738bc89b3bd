"""One trial, as Ray Tune drives it: each step is one validation."""

from collections.abc import Generator, Mapping
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray
import torch
from filelock import FileLock
from ray import tune

from zoomqa.cluster.resources import Share
from zoomqa.settings import ModelSettings
from zoomqa.training.run import Row, Run, objective, saved_history, saved_settings
from zoomqa_tuning.preparation import Preparation
from zoomqa_tuning.record import trial_folder, trial_name
from zoomqa_tuning.space import Choice

OBJECTIVE, VALIDATION = "objective", "validation"


@dataclass(frozen=True)
class TrialConfig:
    """What is the same for every trial of a sweep."""

    recipe: type[ModelSettings]
    fixed: Mapping[str, Any]
    folder: Path
    data: str
    ended: frozenset[str]  # The trials that ended before the sweep was resumed.
    workers: int
    share: Share


class Trial(tune.Trainable):
    """A trial that has run before reports its history again, which rebuilds the search's state."""

    def setup(
        self, config: dict[str, Choice], common: TrialConfig, preparation: Preparation
    ) -> None:
        torch.set_num_threads(common.share.threads)
        self._common, self._preparation = common, preparation
        self._results = self._run(config["choice"])

    def reset_config(self, new_config: dict[str, Choice]) -> bool:
        """Keeps the process, with its imports and its copy of the shared work."""
        self.cleanup()
        self._results = self._run(new_config["choice"])
        return True

    def step(self) -> dict[str, Any]:
        return next(self._results)

    def cleanup(self) -> None:
        self._results.close()

    def _run(self, choice: Choice) -> Generator[dict[str, Any], None, None]:
        common = self._common
        # A trial that has begun keeps its settings, as the defaults may have changed since.
        if begun := saved_settings(trial_folder(common.folder, choice)):
            settings = common.recipe.as_saved(begun)
        else:
            settings = common.recipe.for_training({**common.fixed, **choice})
        node = ray.get_runtime_context().get_node_id()[:8]
        result: dict[str, Any] = {OBJECTIVE: -float("inf"), VALIDATION: 0, "node": node}
        with closing(self._rows(settings, choice)) as rows:
            for row in rows:
                # The best so far, as that is the model that the trial would leave.
                score = objective(settings.metric, row[settings.metric])
                result[OBJECTIVE] = max(result[OBJECTIVE], score)
                if row["step"] > 0:  # The one before any training tells ASHA nothing.
                    result[VALIDATION] += 1
                yield dict(result)
        yield result | {"done": True, "finished": True}

    def _rows(self, settings: ModelSettings, choice: Choice) -> Generator[Row, None, None]:
        common, folder = self._common, trial_folder(self._common.folder, choice)
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / ".trial.lock"):  # Optuna may propose the same settings twice.
            yield from saved_history(folder)
            if trial_name(choice) in common.ended:
                return
            with Run.open(folder, settings, common.data, resume=True) as run:
                run.draws_curve = False  # The report draws them all, once.
                yield from self._preparation.validations(
                    settings, run, workers=common.workers, share=common.share
                )
