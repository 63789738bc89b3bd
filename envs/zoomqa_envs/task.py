"""The rules of the game, shared by the single and the vector environment."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np
from cachetools import LRUCache
from gymnasium import spaces

from zoomqa.core.errors import ZoomQAError
from zoomqa.data.datasets import load_dataset
from zoomqa.documents.context import context_of
from zoomqa.index.index import open_index
from zoomqa.metrics.rouge import reward
from zoomqa.readers import load_reader
from zoomqa.readers.base import Reader, check_language
from zoomqa.selectors.first_features import FIRST_FEATURES
from zoomqa.settings import SelectorSettings
from zoomqa_envs.questions import QuestionBank

_DEFAULTS = SelectorSettings()
_REMEMBERED_SELECTIONS = 500_000
_REFUSES_FROM = 0.5  # The reader's doubt.

Observation = dict[str, np.ndarray]


@dataclass
class Episode:
    question: int
    steps_left: int
    picks: list[int] = field(default_factory=list)
    invalid_action: bool = False
    answer: str | None = None

    @property
    def done(self) -> bool:
        return self.steps_left == 0


class Task:
    def __init__(
        self,
        dataset: str | PathLike[str] | QuestionBank,
        *,
        reader: str | Reader = _DEFAULTS.reader,
        sample_size: int = _DEFAULTS.sample_size,
        chunk_words: int = _DEFAULTS.chunk_words,
        encoder: str = _DEFAULTS.encoder,
        index: str | PathLike[str] | None = None,
        theta: float = _DEFAULTS.theta,
        max_regions: int | None = None,
        unanswerable: bool = False,
    ) -> None:
        settings = _DEFAULTS.but(
            sample_size=sample_size, chunk_words=chunk_words, encoder=encoder, theta=theta
        )
        if not isinstance(dataset, QuestionBank):
            examples = load_dataset(dataset, unanswerable=unanswerable)
            dataset = QuestionBank(examples, settings, open_index(index), FIRST_FEATURES)
        self.bank = dataset
        self._may_refuse = not all(example.answers for example in self.bank.examples)
        self.sample_size = sample_size
        self.max_regions = self._fit_longest_document(max_regions)
        self._reader = load_reader(reader)
        check_language(self._reader, self.bank.examples)
        self._answers: LRUCache[tuple[int, ...], str] = LRUCache(_REMEMBERED_SELECTIONS)

    def observation_space(self) -> spaces.Dict:
        flags = {
            name: spaces.Box(0, 1, (self.max_regions,), np.int8)
            for name in ("present", "action_mask")
        }
        features = spaces.Box(-1, 1, (self.max_regions, len(self.bank.feature_names)), np.float32)
        return spaces.Dict({"features": features, **flags})

    def begin(self, question: int) -> Episode:
        return Episode(question, min(self.sample_size, len(self.bank.regions[question])))

    def pick(self, episode: Episode, action: int) -> None:
        regions = len(self.bank.regions[episode.question])
        episode.invalid_action = action in episode.picks or not 0 <= action < regions
        if not episode.invalid_action:
            episode.picks.append(action)
        episode.steps_left -= 1

    def observe(self, episode: Episode) -> Observation:
        features = self.bank.features(episode.question)
        present = (np.arange(self.max_regions) < len(features)).astype(np.int8)
        action_mask = present.copy()
        action_mask[episode.picks] = 0
        padded = np.pad(features, ((0, self.max_regions - len(features)), (0, 0)))
        return {"features": padded, "present": present, "action_mask": action_mask}

    def info(self, episode: Episode) -> dict[str, Any]:
        example = self.bank.examples[episode.question]
        answer = {} if episode.answer is None else {"answer": episode.answer}
        return {"question_id": example.id, "invalid_action": episode.invalid_action, **answer}

    def judge(self, episodes: Sequence[Episode]) -> list[float]:
        """Answers and rewards, from one call of the reader for the selections it hasn't seen."""
        keys = [(episode.question, *sorted(episode.picks)) for episode in episodes]
        answers = {key: self._answers[key] for key in keys if key in self._answers}
        if new := [key for key in dict.fromkeys(keys) if key not in answers and key[1:]]:
            questions = [self.bank.examples[question].question for question, *_ in new]
            contexts = [
                context_of([self.bank.regions[question][pick] for pick in picks], asked)
                for (question, *picks), asked in zip(new, questions, strict=True)
            ]
            causes = [self.bank.causes(question) for question, *_ in new]
            readings = self._reader.read_with_causes(questions, contexts, causes)
            for key, reading in zip(new, readings, strict=True):
                refuses = self._may_refuse and reading.doubt > _REFUSES_FROM
                answers[key] = self._answers[key] = "" if refuses else reading.text
        for episode, key in zip(episodes, keys, strict=True):
            episode.answer = answers.get(key, "")  # No region was picked, so nothing was read.
        return [reward(e.answer or "", self.bank.examples[e.question].answers) for e in episodes]

    def render(self, episode: Episode) -> str:
        example, regions = self.bank.examples[episode.question], self.bank.regions[episode.question]
        lines = [f"Question: {example.question}"]
        lines += [f"  [{pick}] {regions[pick].plain}" for pick in episode.picks]
        if episode.answer is not None:
            lines += [f"Answer: {episode.answer}", f"Reference: {' | '.join(example.answers)}"]
        return "\n".join(lines) + "\n"

    def _fit_longest_document(self, max_regions: int | None) -> int:
        longest = max(self.bank.regions, key=len)
        if max_regions is not None and max_regions < len(longest):
            raise ZoomQAError(
                f"{longest[0].document_id}: has {len(longest)} regions, "
                f"more than max_regions={max_regions}"
            )
        return max_regions or len(longest)
