"""The built-in spaces. Each leaves out what can't affect the recipe, as it is set."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example, queries_of, spread
from zoomqa.index.index import Index
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.recipes import recipe_for
from zoomqa.settings import ModelSettings
from zoomqa.text.words import term_cosine

PRESETS = ("default", "paper")
_RATE_FACTOR = 3
_THETA_QUESTIONS = 200
_THETA_QUANTILES = (0.05, 0.95)
_MAX_THETA = 0.99


def preset(
    name: str, settings: ModelSettings, scores: Callable[[], Sequence[float]]
) -> dict[str, Any]:
    """`scores` gives the cosines of the relations that the training questions retrieve."""
    recipe = recipe_for(settings)
    sweepable = type(settings).model_fields.keys() - recipe.inert_settings()
    if name == "paper":
        if not recipe.paper_grid:
            raise ZoomQAError(f"neither paper has a grid for the {settings.recipe} recipe")
        space = recipe.paper_grid
    elif "theta" in sweepable:
        space = _theta_range(scores()) | _default(settings)
    else:
        space = _default(settings)
    return {setting: values for setting, values in space.items() if setting in sweepable}


def _theta_range(scores: Sequence[float]) -> dict[str, Any]:
    if not scores:
        return {}
    low, high = np.quantile(scores, _THETA_QUANTILES).round(2).clip(max=_MAX_THETA).tolist()
    return {"theta": {"low": low, "high": high}} if low < high else {}


def relation_scores(
    settings: ModelSettings, train: Sequence[Example], index: Index | None
) -> list[float]:
    queries = queries_of(spread(train, _THETA_QUESTIONS))
    retrieved = Retriever(settings.with_changes(theta=0), index).retrieve(queries)
    return [term_cosine(q.question, cause.effect) for q in retrieved for cause in q.causes]


def _default(settings: ModelSettings) -> dict[str, Any]:
    rate = settings.model_dump()["learning_rate"]
    return {
        "learning_rate": {"low": rate / _RATE_FACTOR, "high": rate * _RATE_FACTOR, "log": True},
        "sample_size": [1, 3, 5, 7],
        "layers": [1, 2, 3, 4],
        "cnn_layers": [2, 3, 4, 5],
        "pretrain_alpha": {"low": 0.5, "high": 0.95},
        "alpha": {"low": 0.1, "high": 0.9},
        "beta": {"low": 0.1, "high": 0.9},
        "hops": [1, 2, 3, 4],
    }
