"""Region selection as a Gymnasium task. Importing this registers the environment."""

import gymnasium

from zoomqa_envs.env import RegionSelectionEnv
from zoomqa_envs.vector import RegionSelectionVectorEnv

__all__ = ["RegionSelectionEnv", "RegionSelectionVectorEnv"]

for _version, _rules in enumerate([{}, {"may_stop": True, "word_price": 0.001}]):
    gymnasium.register(
        f"RegionSelection-v{_version}",
        entry_point="zoomqa_envs.env:RegionSelectionEnv",
        vector_entry_point="zoomqa_envs.vector:RegionSelectionVectorEnv",
        kwargs=_rules,
    )
