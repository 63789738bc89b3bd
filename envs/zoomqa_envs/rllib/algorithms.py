"""From a recipe's settings to an RLlib algorithm."""

import logging
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import ray
from ray.rllib.algorithms.algorithm import Algorithm
from ray.rllib.algorithms.algorithm_config import AlgorithmConfig
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.core import DEFAULT_MODULE_ID
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.tune.trainable import trainable

from zoomqa.cluster.resources import Share
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.registry import REWARDS
from zoomqa.pretrained.devices import torch_device
from zoomqa.readers import load_reader
from zoomqa.readers.base import Reader
from zoomqa.selectors.policy import unit_of
from zoomqa.settings import SelectorSettings
from zoomqa_envs.questions import ShortlistBank
from zoomqa_envs.rllib.module import PickerModule
from zoomqa_envs.rllib.reinforce import AddAdvantages, ReinforceConfig
from zoomqa_envs.rllib.runner import WholeEpisodeRunner
from zoomqa_envs.vector import RegionSelectionVectorEnv

_MAX_RESTARTS = 2
_LEARNERS = "picker"  # In a checkpoint. Those of an earlier release have none.
_PICKER = "picker."  # The prefix of its weights in the RLlib module.


class _RunnerEnv(RegionSelectionVectorEnv):
    """RLlib hands an environment class one dictionary."""

    def __init__(self, context: Mapping[str, Any]) -> None:
        rules = context["rules"]
        if REWARDS[rules["reward"]].needs_reader:
            rules = rules | {"reader": load_reader(context["reader"], context["threads"])}
        super().__init__(
            ray.get(ray.cloudpickle.loads(context["bank"])),
            num_envs=context["num_envs"],
            draws=context["draws"],
            autoreset=False,
            **rules,
        )


class _RestartLimit:
    """RLlib would restart failing runners for ever, as when the reader's server has gone."""

    def __init__(self) -> None:
        self._update, self._restarts = 0, 0

    def __call__(self, *, algorithm: Algorithm, **details: Any) -> None:
        self._restarts = self._restarts + 1 if algorithm.iteration == self._update else 1
        self._update = algorithm.iteration
        if self._restarts > _MAX_RESTARTS:
            raise ZoomQAError(
                "the env runners keep failing; the last checkpoint is kept. "
                "To see why, add --resume --workers 0"
            )


@contextmanager
def running_algorithm(
    settings: SelectorSettings,
    bank: ShortlistBank,
    reader: str | Reader,
    *,
    workers: int,
    seed: int,
    share: Share | None = None,
) -> Iterator[Algorithm]:
    """Each `train()` of the algorithm plays `batch_size` whole episodes and learns from them."""
    is_grouped = settings.algorithm == "reinforce" and settings.baseline == "question"
    rules = settings.model_dump(include={"reward", "word_price", "may_stop"})
    logging.getLogger("ray.rllib").setLevel(logging.ERROR)
    config = (
        _algorithm_config(settings)
        .environment(
            _RunnerEnv,
            env_config={
                # RLlib copies its config many times, so the features go through the object store.
                # Pickling the reference pins them there, for a runner that has to restart.
                "bank": ray.cloudpickle.dumps(ray.put(bank)),
                "reader": reader,
                "threads": share.threads if share else None,
                "draws": settings.draws if is_grouped else 1,
                "rules": rules | {"sample_size": settings.most_picks(unit_of(bank.queries[0]))},
            },
        )
        .env_runners(
            env_runner_cls=WholeEpisodeRunner,
            num_env_runners=workers,
            num_envs_per_env_runner=settings.batch_size // max(workers, 1),
            num_cpus_per_env_runner=share.cpus if share else 1,
            num_gpus_per_env_runner=share.gpus if share and workers else 0,
            gym_env_vectorize_mode="vector_entry_point",
            batch_mode="complete_episodes",
            sample_timeout_s=None,
        )
        .learners(num_gpus_per_learner=int(torch_device().type == "cuda"))
        .training(
            train_batch_size_per_learner=settings.batch_size,  # In steps, so one round is enough.
            lr=settings.learning_rate,
            gamma=1.0,
            grad_clip=1.0,
        )
        .rl_module(
            rl_module_spec=RLModuleSpec(
                PickerModule, model_config={"layers": settings.picker_layers}
            )
        )
        .callbacks(on_env_runners_recreated=_RestartLimit())
        .fault_tolerance(delay_between_env_runner_restarts_s=1)
        .reporting(min_sample_timesteps_per_iteration=1)  # Or an update is empty if a runner dies.
        .debugging(seed=seed, log_level="ERROR", log_sys_usage=False)
    )
    with tempfile.TemporaryDirectory() as logs:
        algorithm = _build(config, logs)
        try:
            yield algorithm
        finally:
            algorithm.stop()


def _build(config: AlgorithmConfig, logs: str) -> Algorithm:
    """Outside Tune, RLlib leaves a folder in ~/ray_results for every run, and has no setting."""
    usual, trainable.DEFAULT_STORAGE_PATH = trainable.DEFAULT_STORAGE_PATH, logs
    try:
        return config.build_algo()
    finally:
        trainable.DEFAULT_STORAGE_PATH = usual


def mean_reward_of_an_update(algorithm: Algorithm) -> float:
    return algorithm.train()["env_runners"]["episode_return_mean"]


def picker_weights(algorithm: Algorithm) -> dict[str, np.ndarray]:
    weights = algorithm.learner_group.get_weights()[DEFAULT_MODULE_ID]
    return {
        name.removeprefix(_PICKER): array.copy()
        for name, array in weights.items()
        if name.startswith(_PICKER)
    }


def checkpointer(algorithm: Algorithm) -> Callable[[Path], object]:
    return lambda folder: algorithm.learner_group.save_to_path(folder / _LEARNERS)


def start(algorithm: Algorithm, weights: Mapping[str, np.ndarray], checkpoint: Path) -> None:
    """From the checkpoint if there is one, and else from the picker's `weights`."""
    if (checkpoint / _LEARNERS).exists():
        algorithm.learner_group.restore_from_path(str(checkpoint.resolve() / _LEARNERS))
    else:
        module = {_PICKER + name: array for name, array in weights.items()}
        algorithm.learner_group.set_weights({DEFAULT_MODULE_ID: module})
    algorithm.env_runner_group.sync_weights(
        from_worker_or_learner_group=algorithm.learner_group, inference_only=True
    )


def _algorithm_config(settings: SelectorSettings) -> AlgorithmConfig:
    if settings.algorithm == "ppo":
        return PPOConfig().training(
            lambda_=1.0,
            num_epochs=2,
            minibatch_size=settings.batch_size,
            use_kl_loss=False,
        )
    per_question = settings.baseline == "question"
    return ReinforceConfig().learners(
        learner_connector=lambda *spaces: AddAdvantages(per_question=per_question)
    )
