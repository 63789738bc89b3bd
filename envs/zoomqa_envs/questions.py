"""The questions that episodes are played on, and the order in which they come."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from tqdm import tqdm

from zoomqa.core.batches import batched
from zoomqa.data.examples import Example, queries_of
from zoomqa.documents.query import Query
from zoomqa.documents.splitting.regions import Region
from zoomqa.index.index import Index
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.readers.chat import ChatReader
from zoomqa.selectors.features import all_features, cause_features
from zoomqa.selectors.lexical import RegionTable
from zoomqa.selectors.observer import Observer
from zoomqa.selectors.policy import PolicySelector
from zoomqa.selectors.shortlist import FEATURES, Unit
from zoomqa.settings import SelectorSettings
from zoomqa.text.words import term_cosine
from zoomqa_envs.rewards import Reward, reward_class

_BATCH_QUESTIONS = 256


class Bank(ABC):
    """Questions, each with the candidates that an agent picks from."""

    examples: Sequence[Example]
    queries: list[Query]
    regions: list[Sequence[Region]]
    feature_names: tuple[str, ...]
    _rewards: dict[tuple[str, int], Reward]

    def __len__(self) -> int:
        return len(self.examples)

    @abstractmethod
    def candidates(self, question: int) -> Sequence[range]:
        """The numbers of each one's regions."""

    @abstractmethod
    def features(self, question: int, picks: Sequence[int] = ()) -> np.ndarray:
        """A row for each candidate."""

    def reward(self, name: str, question: int) -> Reward:
        if (name, question) not in self._rewards:
            regions = self.regions[question]
            candidates = [regions[span.start : span.stop] for span in self.candidates(question)]
            self._rewards[name, question] = reward_class(name)(self.examples[question], candidates)
        return self._rewards[name, question]


class ShortlistBank(Bank):
    """A policy's best candidates, as its picker sees them."""

    feature_names = FEATURES

    def __init__(
        self, examples: Sequence[Example], queries: Sequence[Query], policy: PolicySelector
    ) -> None:
        self.examples, self.queries, self._rewards = examples, list(queries), {}
        progress = tqdm(queries, "shortlisting", unit="question", disable=None, leave=False)
        made = [policy.shortlist(query) for query in progress]
        self.regions = [ranking.regions for ranking, _ in made]
        self.shortlists = [shortlist for _, shortlist in made]

    def candidates(self, question: int) -> Sequence[range]:
        return self.shortlists[question].candidates

    def features(self, question: int, picks: Sequence[int] = ()) -> np.ndarray:
        return self.shortlists[question].features(picks)


class QuestionBank(Bank):
    """Every region, as the scorer sees it. Features are computed on first use, and kept."""

    def __init__(
        self,
        examples: Sequence[Example],
        settings: SelectorSettings,
        index: Index | None = None,
        feature_names: Sequence[str] = (),
    ) -> None:
        self.feature_names = tuple(feature_names or all_features())
        self.examples, self._rewards = examples, {}
        self.queries = queries_of(examples)
        self.chunk_words = settings.chunk_words
        regions = {
            passages: RegionTable(passages, self.chunk_words).regions
            for passages in dict.fromkeys(query.passages for query in self.queries)
        }
        self.regions = [regions[query.passages] for query in self.queries]
        self._settings = settings
        self._retriever = Retriever(settings, index)
        self._observer: Observer | None = None
        self._features: dict[int, np.ndarray] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_observer": None}

    def candidates(self, question: int) -> Sequence[range]:
        return [range(number, number + 1) for number in range(len(self.regions[question]))]

    def features(self, question: int, picks: Sequence[int] = ()) -> np.ndarray:
        if question not in self._features:
            self._observe([question])
        return self._features[question]

    def column(self, question: int, name: str) -> np.ndarray:
        return self.features(question)[:, self.feature_names.index(name)]

    def narrowed(self, questions: Sequence[int], theta: float | None) -> "QuestionBank":
        """Some of the questions, at this or a higher θ, with nothing encoded or retrieved again."""
        bank = copy.copy(self)
        bank.examples = [self.examples[question] for question in questions]
        bank.regions = [self.regions[question] for question in questions]
        bank.queries, bank._features, bank._rewards = [], {}, {}
        for number, question in enumerate(questions):
            features, query = self.features(question), self.queries[question]
            causes = query.causes
            if theta is not None:
                causes = tuple(c for c in causes if term_cosine(query.question, c.effect) > theta)
            if causes != query.causes:
                features, query = features.copy(), replace(query, causes=causes)
                table = RegionTable(query.passages, self.chunk_words)
                for name, column in cause_features(query, table, self._settings).items():
                    features[:, self.feature_names.index(name)] = column.clip(-1, 1)
            bank.queries.append(query)
            bank._features[number] = features
        return bank

    def prepare(self) -> None:
        """Computes all features now, so that trials that get a copy need no encoder."""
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


def retrieved(
    examples: Sequence[Example], settings: SelectorSettings, index: Index | None, unit: Unit
) -> list[Query]:
    """As they reach the selector in answering, for a reader that takes this unit."""
    words = ChatReader.context_words if unit == "passages" else 0
    queries = [replace(query, words=words) for query in queries_of(examples)]
    return Retriever(settings, index).retrieve(queries)


class QuestionSampler:
    """Gives every question once, `draws` times in a row, before it shuffles again."""

    def __init__(self, size: int, draws: int = 1) -> None:
        self._size, self._draws = size, draws
        self._queue: list[int] = []

    def sample(self, generator: np.random.Generator) -> int:
        if not self._queue:
            self._queue = generator.permutation(self._size).repeat(self._draws).tolist()
        return self._queue.pop()

    def reset(self) -> None:
        self._queue = []
