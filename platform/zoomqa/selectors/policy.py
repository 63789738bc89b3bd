"""The learned selector. It runs in NumPy, because importing torch takes longer than answering."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np
from scipy.special import ndtr, softmax

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.query import Query
from zoomqa.selectors.base import Ranking, Selector, SelectorOptions
from zoomqa.selectors.features import Observation, features_of
from zoomqa.selectors.narrowing import narrowed
from zoomqa.selectors.observer import Observer
from zoomqa.selectors.picking import Shortlist, has_picker, pick
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.settings.selector import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from zoomqa.text.languages import is_foreign

PRIOR_FEATURE, PRIOR_WEIGHT = "bm25", 6.0
FEATURE_GAIN = 3.0  # Most features vary by a few tenths; this brings them near unit variance.
_SUPPORT = ("match", "match_around", "cosine", "coverage_around", "bigrams")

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


class PolicySelector(Selector):
    sample_size: int

    def __init__(self, model: SavedModel, options: SelectorOptions) -> None:
        self._settings, self._options = cast(SelectorSettings, model.settings), options
        self.sample_size = options.sample_size(model)
        # A number that the user gave, or that a reader was trained with, is kept to.
        self._stop_at = 1 if options.sentences else self._settings.stop_at
        self._weights, self._features = model.weights(), features_of(model)
        try:
            probabilities(self._weights, np.zeros((1, len(self._features))), self._features)
        except (KeyError, ValueError) as error:
            raise ZoomQAError(f"{model.folder}: the model is damaged (not a policy)") from error
        self._observers: dict[str, Observer] = {}
        self._observer(self._settings.encoder)  # A wrong name fails now.

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        by_encoder = defaultdict(list)
        for number, query in enumerate(queries):
            by_encoder[self._encoder_for(query)].append(number)
        rankings = {}
        for encoder, numbers in by_encoder.items():
            own = [narrowed(queries[number]) for number in numbers]
            observations = self._observer(encoder).observe(own, self._probabilities)
            for number, observation in zip(numbers, observations, strict=True):
                rankings[number] = self._ranking(observation)
        return [rankings[number] for number in range(len(queries))]

    def picks(self, ranking: Ranking) -> list[int]:
        if ranking.picks:
            return ranking.completed(ranking.picks)
        return ranking.decided(self.sample_size, self._stop_at)

    def _encoder_for(self, query: Query) -> str:
        texts = [query.question, *(passage.text for passage in query.passages)]
        if self._settings.encoder == ENGLISH_ENCODER and any(map(is_foreign, texts)):
            return MULTILINGUAL_ENCODER
        return self._settings.encoder

    def _observer(self, encoder: str) -> Observer:
        if encoder not in self._observers:
            settings, options = self._settings.but(encoder=encoder), self._options
            self._observers[encoder] = Observer(settings, options.threads, options.cache_mb)
        return self._observers[encoder]

    def _probabilities(self, observation: Observation) -> np.ndarray:
        return probabilities(self._weights, observation.features(self._features), self._features)

    def _ranking(self, observation: Observation) -> Ranking:
        best = observation.features(_SUPPORT).max(axis=0).tolist()
        support = {f"best_{name}": value for name, value in zip(_SUPPORT, best, strict=True)}
        scores = self._probabilities(observation)
        ranking = Ranking(
            observation.regions, scores, support | {"best_score": float(scores.max())}
        )
        if self._options.sentences or not has_picker(self._weights):
            return ranking
        shortlist = Shortlist.of(observation, ranking)
        return replace(ranking, picks=pick(self._weights, shortlist, self.sample_size))
