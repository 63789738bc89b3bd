"""The policy as an RLlib module."""

from typing import Any

import torch
from ray.rllib.core.columns import Columns
from ray.rllib.core.rl_module.apis import ValueFunctionAPI
from ray.rllib.core.rl_module.torch import TorchRLModule
from torch import Tensor, nn

from zoomqa_envs.policy import MASKED_LOGIT, Policy


class SelectorModule(TorchRLModule, ValueFunctionAPI):
    """Scores don't depend on earlier picks, so an episode is one Plackett-Luce draw."""

    def setup(self) -> None:
        config, width = self.model_config, self.model_config["width"]
        self.policy = Policy(features=config["features"], width=width, layers=config["layers"])
        self.critic = nn.Linear(width + 1, 1)  # Only PPO uses it.
        nn.init.zeros_(self.critic.weight)
        nn.init.zeros_(self.critic.bias)

    def _forward(self, batch: dict[str, Any], **kwargs: Any) -> dict[str, Tensor]:
        observation = batch[Columns.OBS]
        present, available = observation["present"].bool(), observation["action_mask"].bool()
        logits, expected_state = self._score(observation["features"], present)
        return {
            Columns.ACTION_DIST_INPUTS: logits.masked_fill(~available, MASKED_LOGIT),
            Columns.EMBEDDINGS: _summary(logits, expected_state, picked=present & ~available),
        }

    def compute_values(self, batch: dict[str, Any], embeddings: Tensor | None = None) -> Tensor:
        if embeddings is None:
            embeddings = self._forward(batch)[Columns.EMBEDDINGS]
        return self.critic(embeddings).squeeze(-1)

    def _score(self, features: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """Runs the policy once for each run of equal rows, such as the steps of an episode."""
        is_new = torch.ones(len(features), dtype=torch.bool, device=features.device)
        is_new[1:] = (features[1:] != features[:-1]).flatten(1).any(dim=1)
        logits, states = self.policy(features[is_new], present[is_new])
        expected_state = torch.einsum("br,brw->bw", logits.softmax(-1), states).detach()
        source = is_new.cumsum(0) - 1
        return logits[source], expected_state[source]


def _summary(logits: Tensor, expected_state: Tensor, *, picked: Tensor) -> Tensor:
    """For the critic: what the policy expects to pick, and how much of that it already holds."""
    held = (logits.detach().softmax(-1) * picked).sum(-1, keepdim=True)
    return torch.cat([expected_state, held], dim=-1)
