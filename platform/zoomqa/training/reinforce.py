"""REINFORCE with a mean-reward baseline (ConZNet, section 2.4)."""

import numpy as np
from torch import Tensor


def advantages(rewards: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """Each episode's reward less the mean of its group, which by default is the minibatch."""
    if groups is None:
        return rewards - rewards.mean()
    _, members = np.unique(groups, return_inverse=True)
    means = np.bincount(members, weights=rewards) / np.bincount(members)
    return rewards - means[members]


def reinforce_loss(log_probabilities: Tensor, advantages: Tensor, *, episodes: int) -> Tensor:
    """-mean((R - b) log π(regions)), from one entry for each pick of each episode.

    Eq. 9 as printed sums R - b alone, which is zero and has no gradient. The picks' terms add
    up to the log-probability of the ordered draw without replacement.
    """
    return -(advantages.detach() * log_probabilities).sum() / episodes
