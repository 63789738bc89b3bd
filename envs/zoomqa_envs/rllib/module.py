"""The picker as an RLlib module."""

from typing import Any

import torch
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from torch import Tensor, nn

from zoomqa.selectors.picker import MASKED_LOGIT, STATE_SIZE, state_of
from zoomqa_envs.picker import Picker

_CRITIC_WIDTH = 32


class PickerModule(TorchRLModule, ValueFunctionAPI):
    def setup(self) -> None:
        self.picker = Picker(layers=self.model_config["layers"])
        self.critic = nn.Sequential(  # Only PPO uses it.
            nn.Linear(STATE_SIZE, _CRITIC_WIDTH), nn.ReLU(), nn.Linear(_CRITIC_WIDTH, 1)
        )

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Tensor]:
        observation = batch[Columns.OBS]
        allowed = observation["action_mask"].bool()  # It has no last column if it may not stop.
        logits = self.picker(*_parts(observation))[:, : allowed.shape[1]]
        return {Columns.ACTION_DIST_INPUTS: logits.masked_fill(~allowed, MASKED_LOGIT)}

    def compute_values(self, batch: dict[str, Any], embeddings: Tensor | None = None) -> Tensor:
        features, present, picked = _parts(batch[Columns.OBS])
        with torch.no_grad():
            probabilities = self.picker.log_probabilities(features, present).exp()
        return self.critic(state_of(features, probabilities, picked, torch)).squeeze(-1)


def _parts(observation: dict[str, Tensor]) -> tuple[Tensor, Tensor, Tensor]:
    return observation["features"], observation["present"].bool(), observation["picked"].bool()
