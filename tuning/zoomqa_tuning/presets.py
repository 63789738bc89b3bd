"""The built-in spaces. Each leaves out what can't affect the recipe, as it is set."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example, queries_of, spread
from zoomqa.index.index import Index
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.settings import ConZNetSettings, ModelSettings, SelectorSettings, WhySettings
from zoomqa.settings.supervised import PickedSettings

PRESETS = ("default", "paper")
_THETA_QUESTIONS = 200
_THETA_QUANTILES = (0.05, 0.95)


def preset(
    name: str, settings: ModelSettings, scores: Callable[[], Sequence[float]]
) -> dict[str, Any]:
    """`scores` gives those of the relations that the training questions retrieve."""
    space = _paper(settings) if name == "paper" else _default(settings)
    space = {setting: values for setting, values in space.items() if _affects(setting, settings)}
    if name == "default" and _affects("theta", settings) and len(found := scores()):
        low, high = np.quantile(found, _THETA_QUANTILES).round(2).tolist()
        return ({"theta": {"low": low, "high": high}} if low < high else {}) | space
    return space


def relation_scores(
    settings: ModelSettings, train: Sequence[Example], index: Index | None
) -> list[float]:
    queries = queries_of(spread(train, _THETA_QUESTIONS))
    retrieved = Retriever(settings.but(theta=0), index).retrieve(queries)
    return [cause.score for query in retrieved for cause in query.causes]


def _default(settings: ModelSettings) -> dict[str, Any]:
    rate = settings.model_dump()["learning_rate"]
    return {
        "learning_rate": {"low": rate / 3, "high": rate * 3, "log": True},
        "sample_size": [1, 3, 5, 7],
        "layers": [1, 2, 3, 4],
        "cnn_layers": [2, 3, 4, 5],
        "pretrain_alpha": {"low": 0.5, "high": 0.95},
        "alpha": {"low": 0.1, "high": 0.9},
        "beta": {"low": 0.1, "high": 0.9},
        "hops": [1, 2, 3, 4],
    }


def _paper(settings: ModelSettings) -> dict[str, Any]:
    if isinstance(settings, WhySettings):
        return {"theta": [1.5, 2.0, 3.0], "layers": [1, 2, 3, 4], "hops": [1, 2, 3, 4]}
    if isinstance(settings, ConZNetSettings | SelectorSettings):
        return {"sample_size": [1, 3, 5, 7]}
    raise ZoomQAError(f"neither paper has a grid for the {settings.recipe} recipe")


def _affects(name: str, settings: ModelSettings) -> bool:
    why = settings if isinstance(settings, WhySettings) else None
    if isinstance(settings, SelectorSettings) and name in ("theta", "layers"):
        # Trained weights fit one depth only.
        return settings.causal_features if name == "theta" else settings.start == "untrained"
    match name:
        case "theta":
            return bool(why and why.uses_causes)
        case "cnn_layers" | "alpha" | "beta":
            return bool(why and why.has_cnn)
        case "pretrain_alpha":
            return bool(why and why.lead_in_epochs)
        case "hops":
            return bool(why and why.has_memory)
        case "sample_size":
            return not (isinstance(settings, PickedSettings) and settings.selector == "all")
    return name in type(settings).model_fields
