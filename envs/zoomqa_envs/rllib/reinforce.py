"""REINFORCE on RLlib, which no longer ships it."""

from typing import Any

import numpy as np
from ray.rllib.algorithms.algorithm import Algorithm
from ray.rllib.algorithms.algorithm_config import AlgorithmConfig
from ray.rllib.connectors.connector_v2 import ConnectorV2
from ray.rllib.core.columns import Columns
from ray.rllib.core.learner.torch.torch_learner import TorchLearner
from ray.rllib.core.rl_module.rl_module import RLModuleSpec
from ray.rllib.execution.rollout_ops import synchronous_parallel_sample
from ray.rllib.utils.metrics import ENV_RUNNER_RESULTS, LEARNER_RESULTS
from torch import Tensor
from torch.distributions import Categorical

from zoomqa.training.reinforce import advantages, reinforce_loss
from zoomqa_envs.rllib.module import PickerModule


class AddAdvantages(ConnectorV2):
    """Gives every step its episode's reward less the baseline."""

    def __init__(self, *, per_question: bool) -> None:
        super().__init__()
        self._per_question = per_question

    def __call__(
        self, *, batch: dict[str, Any], episodes: list[Any], **kwargs: Any
    ) -> dict[str, Any]:
        rewards = np.array([episode.get_return() for episode in episodes], dtype=np.float32)
        questions = np.array([episode.get_infos(0)["question_id"] for episode in episodes])
        gains = advantages(rewards, questions if self._per_question else None)
        for episode, gain in zip(episodes, gains, strict=True):
            steps = np.full(len(episode), gain, dtype=np.float32)
            self.add_n_batch_items(batch, Columns.ADVANTAGES, steps, len(episode), episode)
        return batch


class ReinforceLearner(TorchLearner):
    def compute_loss_for_module(
        self,
        *,
        module_id: str,
        config: AlgorithmConfig,
        batch: dict[str, Any],
        fwd_out: dict[str, Tensor],
    ) -> Tensor:
        choice = Categorical(logits=fwd_out[Columns.ACTION_DIST_INPUTS])
        return reinforce_loss(
            choice.log_prob(batch[Columns.ACTIONS]),
            batch[Columns.ADVANTAGES],
            episodes=int(batch[Columns.TERMINATEDS].sum()),
        )


class ReinforceConfig(AlgorithmConfig):
    def __init__(self, algo_class: type | None = None) -> None:
        super().__init__(algo_class=algo_class or Reinforce)

    def get_default_learner_class(self) -> type:
        return ReinforceLearner

    def get_default_rl_module_spec(self) -> RLModuleSpec:
        return RLModuleSpec(module_class=PickerModule)


class Reinforce(Algorithm):
    @classmethod
    def get_default_config(cls) -> ReinforceConfig:
        return ReinforceConfig()

    def training_step(self) -> None:
        """One update from the episodes of all runners together, which share one baseline."""
        episodes, runner_metrics = synchronous_parallel_sample(
            worker_set=self.env_runner_group,
            max_env_steps=self.config.total_train_batch_size,
            _uses_new_env_runners=True,
            _return_metrics=True,
        )
        if not episodes:  # Every runner has died. RLlib restarts them and calls again.
            return
        self.metrics.aggregate(runner_metrics, key=ENV_RUNNER_RESULTS)
        self.metrics.aggregate(self.learner_group.update(episodes=episodes), key=LEARNER_RESULTS)
        self.env_runner_group.sync_weights(from_worker_or_learner_group=self.learner_group)
