"""Region selection as a Gymnasium task. Importing this registers the environment."""

import gymnasium

from zoomqa_envs.env import RegionSelectionEnv
from zoomqa_envs.vector import RegionSelectionVectorEnv

__all__ = ["RegionSelectionEnv", "RegionSelectionVectorEnv"]

gymnasium.register(
    "RegionSelection-v1",
    entry_point="zoomqa_envs.env:RegionSelectionEnv",
    vector_entry_point="zoomqa_envs.vector:RegionSelectionVectorEnv",
)
