"""The learned selector. It runs in NumPy, because importing torch takes longer than answering."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

import numpy as np
from scipy.special import ndtr, softmax

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.query import Query
from zoomqa.selectors.base import Ranking, Selector
from zoomqa.selectors.features import FEATURES, Observation, Observer
from zoomqa.settings import SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.settings.selector import ENGLISH_ENCODER, MULTILINGUAL_ENCODER
from zoomqa.text.words import is_japanese

PRIOR_WEIGHT = 6.0
FEATURE_GAIN = 3.0  # Most features vary by a few tenths; this brings them near unit variance.
_SUPPORT = ("match", "match_around", "cosine", "coverage_around", "bigrams")
_LANGUAGE_SAMPLE = 2000


def dilations(layers: int) -> list[int]:
    return [2 ** max(layer - 1, 0) for layer in range(layers)]  # 1, 1, 2, 4, ...


def probabilities(weights: Mapping[str, np.ndarray], features: np.ndarray) -> np.ndarray:
    """Of each region of one query being picked first."""
    states = _gelu(FEATURE_GAIN * features @ weights["embed.weight"].T + weights["embed.bias"])
    layers = sum(name.startswith("convolutions.") for name in weights) // 2
    for layer, step in enumerate(dilations(layers)):
        kernel, bias = (weights[f"convolutions.{layer}.{part}"] for part in ("weight", "bias"))
        padded = np.pad(states, ((step, step), (0, 0)))
        taps = (padded[tap * step :][: len(states)] @ kernel[..., tap].T for tap in range(3))
        states = states + _gelu(sum(taps) + bias)
    prior = PRIOR_WEIGHT * features[:, FEATURES.index("bm25")]
    return softmax((prior + states @ weights["head.weight"][0]).astype(np.float64))


def _gelu(values: np.ndarray) -> np.ndarray:
    return values * ndtr(values)


class PolicySelector(Selector):
    sample_size: int

    def __init__(
        self,
        model: SavedModel,
        sample_size: int,
        stop_at: float,
        threads: int | None,
        cache_mb: int,
    ) -> None:
        settings = model.settings
        assert isinstance(settings, SelectorSettings)
        self.sample_size, self._stop_at, self._weights = sample_size, stop_at, model.weights()
        try:
            probabilities(self._weights, np.zeros((1, len(FEATURES))))
        except (KeyError, ValueError) as error:
            raise ZoomQAError(f"{model.folder}: the model is damaged (not a policy)") from error
        self._observer = Observer(settings, threads, cache_mb)
        self._multilingual: Callable[[], Observer] | None = None
        if settings.encoder == ENGLISH_ENCODER:  # Loaded when Japanese first comes.
            other = settings.but(encoder=MULTILINGUAL_ENCODER)
            self._multilingual = cache(partial(Observer, other, threads, cache_mb))

    def rank(self, queries: Sequence[Query]) -> list[Ranking]:
        observers = [self._observer_for(query) for query in queries]
        observations = {
            observer: observer.observe(
                [query for query, each in zip(queries, observers, strict=True) if each is observer]
            )
            for observer in set(observers)
        }
        return [self._ranking(next(observations[observer])) for observer in observers]

    def count(self, ranking: Ranking) -> int:
        return ranking.enough(self.sample_size, self._stop_at)

    def _observer_for(self, query: Query) -> Observer:
        texts = [query.question, *(passage.text[:_LANGUAGE_SAMPLE] for passage in query.passages)]
        if self._multilingual and any(map(is_japanese, texts)):
            return self._multilingual()
        return self._observer

    def _ranking(self, observation: Observation) -> Ranking:
        best = observation.features.max(axis=0)
        support = {f"best_{name}": float(best[FEATURES.index(name)]) for name in _SUPPORT}
        scores = probabilities(self._weights, observation.features)
        return Ranking(observation.regions, scores, support)
