"""The policy's network that scores every region. It runs in NumPy, as torch is slow to import."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtr, softmax

PRIOR_FEATURE, PRIOR_WEIGHT = "bm25", 6.0
FEATURE_GAIN = 3.0  # Most features vary by a few tenths; this brings them near unit variance.

Weights = Mapping[str, np.ndarray]


def dilations(layers: int) -> list[int]:
    return [2 ** max(layer - 1, 0) for layer in range(layers)]  # 1, 1, 2, 4, ...


def probabilities(weights: Weights, features: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Of each region of one query being picked first. `names` are those of the columns."""
    states = _gelu(FEATURE_GAIN * features @ weights["embed.weight"].T + weights["embed.bias"])
    layers = sum(name.startswith("convolutions.") and name.endswith(".bias") for name in weights)
    for layer, dilation in enumerate(dilations(layers)):
        kernel, bias = (
            weights[f"convolutions.{layer}.weight"],
            weights[f"convolutions.{layer}.bias"],
        )
        states = states + _gelu(_convolve(states, kernel, dilation) + bias)
    prior = PRIOR_WEIGHT * features[:, names.index(PRIOR_FEATURE)]
    return softmax((prior + states @ weights["head.weight"][0]).astype(np.float64))


def _convolve(states: np.ndarray, kernel: np.ndarray, dilation: int) -> np.ndarray:
    """Shapes: (regions, width) and (width, width, taps)."""
    padded = np.pad(states, ((dilation, dilation), (0, 0)))
    before, after = padded[: len(states)], padded[2 * dilation :]
    return before @ kernel[..., 0].T + states @ kernel[..., 1].T + after @ kernel[..., 2].T


def _gelu(values: np.ndarray) -> np.ndarray:
    return values * ndtr(values)
