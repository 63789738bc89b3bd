"""The picker takes candidates from a shortlist one by one, and decides when it has enough.

Untrained, it takes a candidate for as long as one is likelier to hold the answer than its words
are dear. Its functions take NumPy's arrays to answer, and torch's to train: `xp` is the library.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from zoomqa.selectors.shortlist import FEATURES, LOG_SCALE, OWN_FEATURES, Shortlist, Unit

# Not minus infinity, which would make the entropy of a masked distribution NaN.
MASKED_LOGIT = -1e9
STATE_SIZE = 6
STEP_SIZE = len(FEATURES) - len(OWN_FEATURES) + 2 + STATE_SIZE
STOP_SIZE = STATE_SIZE + 1

_SHARPNESS = 3  # Of its draws in training.
_USUAL_PICKS = 6

Weights = Mapping[str, Any]


def picker_in(weights: Weights, unit: Unit) -> dict[str, Any]:
    """Empty if the model has none for this unit."""
    prefix = f"{unit}."
    return {n.removeprefix(prefix): each for n, each in weights.items() if n.startswith(prefix)}


def with_picker(weights: Weights, unit: Unit, picker: Weights) -> dict[str, Any]:
    others = {name: each for name, each in weights.items() if not name.startswith(f"{unit}.")}
    return others | {f"{unit}.{name}": each for name, each in picker.items()}


def relevance(weights: Weights, features: Any, present: Any, xp: Any = np) -> Any:
    """The log-probability that each candidate is the one needed. Shape: (states, candidates)."""
    own = features[..., : len(OWN_FEATURES)]
    logits = own @ weights["linear"] + _network(weights, "relevance", own)
    logits = xp.where(present, logits, MASKED_LOGIT)
    return logits - _log_sum(logits, xp)


def state_of(features: Any, probabilities: Any, picked: Any, xp: Any = np) -> Any:
    """How far the picking has come. Shape: (states, STATE_SIZE)."""
    words = xp.expm1(LOG_SCALE * _column(features, "log_words"))
    columns = [
        xp.log(1.001 - (probabilities * picked).sum(-1)) / LOG_SCALE,
        xp.ones_like(words[:, 0]) * picked.sum(-1) / _USUAL_PICKS,
        xp.log1p((words * picked).sum(-1)) / LOG_SCALE,
        xp.amax(_column(features, "new_part"), -1),
        _column(features, "has_parts")[:, 0],
        _column(features, "best_cross")[:, 0],
    ]
    return xp.stack(columns, -1)


def action_logits(weights: Weights, features: Any, present: Any, picked: Any, xp: Any = np) -> Any:
    """Of picking each candidate, and then of stopping. Shape: (states, candidates + 1)."""
    likely = xp.where(present, relevance(weights, features, present, xp), -2 * LOG_SCALE)
    state = state_of(features, xp.exp(likely), picked, xp)
    log_words = _column(features, "log_words")
    inputs = [
        features[..., len(OWN_FEATURES) :],
        xp.stack([likely / LOG_SCALE, log_words], -1),
        xp.broadcast_to(state[:, None], (*likely.shape, STATE_SIZE)),
    ]
    # The logarithm of what a candidate is worth, over what its words cost.
    worth = likely - LOG_SCALE * log_words - weights["log_price"]
    worth = worth + _network(weights, "step", xp.concatenate(inputs, -1))
    picks = xp.where(present & ~picked, _SHARPNESS * worth, MASKED_LOGIT)
    best = xp.amax(picks, -1)[:, None].clip(min=-_SHARPNESS * LOG_SCALE)
    inputs = [state, best / (_SHARPNESS * LOG_SCALE)]
    odds = _SHARPNESS * _network(weights, "stop", xp.concatenate(inputs, -1))[:, None] - best
    return xp.concatenate([picks, odds + _log_sum(picks, xp)], -1)


def pick(weights: Weights, shortlist: Shortlist, most: int, *, may_stop: bool = True) -> list[int]:
    """It takes the best candidate, and goes on while that is likelier than stopping."""
    present = np.ones((1, len(shortlist.candidates)), bool)
    picked = ~present
    picks: list[int] = []
    while len(picks) < min(most, present.size):
        logits = action_logits(weights, shortlist.features(picks)[None], present, picked)[0]
        if may_stop and picks and logits[-1] > _log_sum(logits[:-1], np)[0]:
            break
        picks.append(int(logits[:-1].argmax()))
        picked[0, picks[-1]] = True
    return picks


def _network(weights: Weights, name: str, inputs: Any) -> Any:
    layer = 0
    while f"{name}.{layer + 1}.weight" in weights:
        inputs = inputs @ weights[f"{name}.{layer}.weight"].T + weights[f"{name}.{layer}.bias"]
        inputs, layer = inputs.clip(min=0), layer + 1
    return inputs @ weights[f"{name}.{layer}.weight"][0] + weights[f"{name}.{layer}.bias"]


def _column(features: Any, name: str) -> Any:
    return features[..., FEATURES.index(name)]


def _log_sum(logits: Any, xp: Any) -> Any:
    top = xp.amax(logits, -1)[..., None]
    return top + xp.log(xp.exp(logits - top).sum(-1))[..., None]
