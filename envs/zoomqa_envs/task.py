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
from zoomqa.index.index import open_index
from zoomqa.metrics.rouge import reward
from zoomqa.readers import load_reader
from zoomqa.readers.base import Reader, check_language
from zoomqa.selectors.first_features import FIRST_FEATURES, SECOND_FEATURES
from zoomqa.settings import DEFAULT, FAST, SelectorSettings
from zoomqa_envs.outcomes import Outcome, Picked, outcomes_of
from zoomqa_envs.questions import QuestionBank

_DEFAULTS = SelectorSettings()
_REMEMBERED_SELECTIONS = 500_000

Observation = dict[str, np.ndarray]


@dataclass
class Episode:
    question: int
    steps_left: int
    picks: list[int] = field(default_factory=list)
    invalid_action: bool = False
    answer: str | None = None
    answer_reward: float = 0  # Before the price of its words, and the reference's likelihood.
    words: int = 0  # That the reader was given.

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
        word_price: float = 0,
        likelihood_weight: float = 0,
        may_stop: bool = False,
    ) -> None:
        self.may_stop = may_stop
        self._word_price, self._likelihood_weight = word_price, likelihood_weight
        settings = _DEFAULTS.but(
            sample_size=sample_size, chunk_words=chunk_words, encoder=encoder, theta=theta
        )
        if not isinstance(dataset, QuestionBank):
            examples = load_dataset(dataset, unanswerable=unanswerable)
            names = SECOND_FEATURES if may_stop else FIRST_FEATURES
            dataset = QuestionBank(examples, settings, open_index(index), names)
        self.bank = dataset
        self._may_refuse = not all(example.answers for example in self.bank.examples)
        self.sample_size = sample_size
        self.max_regions = self._fit_longest_document(max_regions)
        self._reader = load_reader(FAST if reader == DEFAULT else reader)
        check_language(self._reader, self.bank.examples)
        self._outcomes: LRUCache[Picked, Outcome] = LRUCache(_REMEMBERED_SELECTIONS)

    @property
    def actions(self) -> int:
        return self.max_regions + self.may_stop

    def observation_space(self) -> spaces.Dict:
        sizes = {"present": self.max_regions, "action_mask": self.actions}
        if self.may_stop:
            sizes["picked"] = self.max_regions
        flags = {name: spaces.Box(0, 1, (size,), np.int8) for name, size in sizes.items()}
        features = spaces.Box(-1, 1, (self.max_regions, len(self.bank.feature_names)), np.float32)
        return spaces.Dict({"features": features, **flags})

    def begin(self, question: int) -> Episode:
        return Episode(question, min(self.sample_size, len(self.bank.regions[question])))

    def pick(self, episode: Episode, action: int) -> None:
        if self.may_stop and action == self.max_regions and episode.picks:
            episode.invalid_action, episode.steps_left = False, 0
            return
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
        observation = {"features": padded, "present": present, "action_mask": action_mask}
        if self.may_stop:
            observation["picked"] = present - action_mask
            observation["action_mask"] = np.append(action_mask, bool(episode.picks))
        return observation

    def info(self, episode: Episode) -> dict[str, Any]:
        example = self.bank.examples[episode.question]
        answer: dict[str, Any] = {} if episode.answer is None else {"answer": episode.answer}
        if answer and self.may_stop:
            answer |= {"words": episode.words, "answer_reward": episode.answer_reward}
        return {"question_id": example.id, "invalid_action": episode.invalid_action, **answer}

    def judge(self, episodes: Sequence[Episode]) -> list[float]:
        """Answers and rewards, from one call of the reader for the selections it hasn't seen."""
        keys = [(episode.question, *sorted(episode.picks)) for episode in episodes]
        outcomes = {key: self._outcomes[key] for key in keys if key in self._outcomes}
        if new := [key for key in dict.fromkeys(keys) if key not in outcomes and key[1:]]:
            options = {
                "may_refuse": self._may_refuse,
                "with_likelihood": self._likelihood_weight > 0,
            }
            read = outcomes_of(new, self.bank, self._reader, **options)
            for key, outcome in zip(new, read, strict=True):
                outcomes[key] = self._outcomes[key] = outcome
        rewards = []
        for episode, key in zip(episodes, keys, strict=True):
            # If no region was picked, nothing was read.
            episode.answer, episode.words, likelihood = outcomes.get(key, Outcome())
            episode.answer_reward = reward(
                episode.answer, self.bank.examples[episode.question].answers
            )
            shaping = self._likelihood_weight * likelihood - self._word_price * episode.words
            rewards.append(episode.answer_reward + shaping)
        return rewards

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
