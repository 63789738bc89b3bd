"""The questions that episodes are played on, and the order in which they come."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from tqdm import tqdm

from zoomqa.core.batches import batched
from zoomqa.data.examples import Example, queries_of
from zoomqa.documents.regions import Region
from zoomqa.index.index import Index
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.selectors.base import Ranking
from zoomqa.selectors.features import Observation, all_features, cause_features
from zoomqa.selectors.lexical import RegionTable
from zoomqa.selectors.observer import Observer
from zoomqa.settings import SelectorSettings

_BATCH_QUESTIONS = 256


class QuestionBank:
    """Examples with their regions and features. Features are computed on first use, and kept."""

    def __init__(
        self,
        examples: Sequence[Example],
        settings: SelectorSettings,
        index: Index | None = None,
        feature_names: Sequence[str] = (),
    ) -> None:
        self.feature_names = tuple(feature_names or all_features())
        self.examples = examples
        self.queries = queries_of(examples)
        self.chunk_words = settings.chunk_words
        regions = {
            passages: RegionTable(passages, self.chunk_words).regions
            for passages in dict.fromkeys(query.passages for query in self.queries)
        }
        self.regions: list[list[Region]] = [regions[query.passages] for query in self.queries]
        self._settings = settings
        self._retriever = Retriever(settings, index)
        self._observer: Observer | None = None
        self._features: dict[int, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.examples)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_observer": None}

    def features(self, question: int) -> np.ndarray:
        if question not in self._features:
            self._observe([question])
        return self._features[question]

    def column(self, question: int, name: str) -> np.ndarray:
        return self.features(question)[:, self.feature_names.index(name)]

    def seen(self, question: int) -> Observation:
        columns = dict(zip(self.feature_names, self.features(question).T, strict=True))
        return Observation(self.regions[question], columns)

    def ranking(self, question: int, policy: Callable[[np.ndarray], np.ndarray]) -> Ranking:
        return Ranking(self.regions[question], policy(self.features(question)))

    def narrowed(self, questions: Sequence[int], theta: float) -> "QuestionBank":
        """Some of the questions, at this or a higher θ, with nothing encoded or retrieved again."""
        bank = copy.copy(self)
        bank.examples = [self.examples[question] for question in questions]
        bank.regions = [self.regions[question] for question in questions]
        bank.queries, bank._features = [], {}
        for number, question in enumerate(questions):
            features, query = self.features(question), self.queries[question]
            if (causes := tuple(c for c in query.causes if c.score > theta)) != query.causes:
                features, query = features.copy(), replace(query, causes=causes)
                table = RegionTable(query.passages, self.chunk_words)
                for name, column in cause_features(query, table, self._settings).items():
                    features[:, self.feature_names.index(name)] = column.clip(-1, 1)
            bank.queries.append(query)
            bank._features[number] = features
        return bank

    def prepare(self) -> None:
        """Computes all features now, so that workers who get a copy need no encoder."""
        missing = [question for question in range(len(self)) if question not in self._features]
        with tqdm(
            total=len(missing), desc="encoding", unit="question", disable=None, leave=False
        ) as bar:
            for batch in batched(missing, _BATCH_QUESTIONS):
                self._observe(batch)
                bar.update(len(batch))
        self._observer = None

    def _observe(self, questions: Sequence[int]) -> None:
        self._observer = self._observer or Observer(self._settings)
        queries = self._retriever.retrieve([self.queries[question] for question in questions])
        observations = self._observer.observe(queries)
        for question, query, observation in zip(questions, queries, observations, strict=True):
            self.queries[question] = query
            self._features[question] = observation.features(self.feature_names)


class Deck:
    """Deals every question once, `draws` times in a row, before it shuffles again."""

    def __init__(self, size: int, draws: int = 1) -> None:
        self._size, self._draws = size, draws
        self.cards: list[int] = []

    def deal(self, generator: np.random.Generator) -> int:
        if not self.cards:
            self.cards = generator.permutation(self._size).repeat(self._draws).tolist()
        return self.cards.pop()

    def collect(self) -> None:
        self.cards = []
