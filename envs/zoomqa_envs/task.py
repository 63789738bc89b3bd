"""The task's rules, shared by the single and the vector environment."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, get_args

import numpy as np
from cachetools import LRUCache
from gymnasium import spaces

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.registry import REWARDS
from zoomqa.data.datasets import load_dataset
from zoomqa.data.examples import Example
from zoomqa.index.index import Index, open_index
from zoomqa.pipeline.select import Selection
from zoomqa.readers import load_reader
from zoomqa.readers.base import Reader, check_language
from zoomqa.selectors.base import SelectorOptions
from zoomqa.selectors.policy import PolicySelector
from zoomqa.selectors.shortlist import REGION_FEATURES, Unit
from zoomqa.settings import DEFAULT, SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa_envs.questions import Bank, QuestionBank, ShortlistBank, retrieved
from zoomqa_envs.reading import Outcome, read, selection_of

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
    answer_reward: float = 0  # Before the price of its words.
    words: int = 0  # That the reader was given.

    @property
    def done(self) -> bool:
        return self.steps_left == 0


class Task:
    def __init__(
        self,
        dataset: str | PathLike[str] | Bank,
        *,
        reward: str = "rouge",
        reader: str | Reader = _DEFAULTS.reader,
        shortlist: Unit | None = None,
        sample_size: int = _DEFAULTS.sample_size,
        chunk_words: int = _DEFAULTS.chunk_words,
        encoder: str = _DEFAULTS.encoder,
        index: str | PathLike[str] | None = None,
        theta: float | None = None,
        max_regions: int | None = None,
        unanswerable: bool = False,
        word_price: float = 0.001,
        may_stop: bool = True,
    ) -> None:
        self.may_stop, self.sample_size = may_stop, sample_size
        self._reward, self._word_price = reward, word_price
        settings = _DEFAULTS.with_changes(
            reward=reward,
            sample_size=sample_size,
            chunk_words=chunk_words,
            encoder=encoder,
            theta=theta,
        )
        if not isinstance(dataset, Bank):
            examples = load_dataset(dataset, unanswerable=unanswerable)
            dataset = _bank(examples, settings, open_index(index), shortlist)
        self.bank = dataset
        self._may_refuse = not all(example.answers for example in self.bank.examples)
        self._sizes = [len(self.bank.candidates(question)) for question in range(len(self.bank))]
        self.max_regions = self._fit_longest_document(max_regions)
        self._reader = None
        if REWARDS[reward].needs_reader:
            self._reader = load_reader(reader)
            check_language(self._reader, self.bank.examples)
        # By a question's number, followed by those of the picked regions.
        self._outcomes: LRUCache[tuple[int, ...], Outcome] = LRUCache(_REMEMBERED_SELECTIONS)

    @property
    def actions(self) -> int:
        return self.max_regions + self.may_stop

    def observation_space(self) -> spaces.Dict:
        rows = self.max_regions
        sizes = {"present": rows, "picked": rows, "action_mask": self.actions}
        flags = {name: spaces.Box(0, 1, (size,), np.int8) for name, size in sizes.items()}
        features = spaces.Box(-1, 1, (rows, len(self.bank.feature_names)), np.float32)
        return spaces.Dict({"features": features, **flags})

    def begin(self, question: int) -> Episode:
        return Episode(question, min(self.sample_size, self._sizes[question]))

    def pick(self, episode: Episode, action: int) -> None:
        if self.may_stop and action == self.max_regions and episode.picks:
            episode.invalid_action, episode.steps_left = False, 0
            return
        size = self._sizes[episode.question]
        episode.invalid_action = action in episode.picks or not 0 <= action < size
        if not episode.invalid_action:
            episode.picks.append(action)
        episode.steps_left -= 1

    def observe(self, episode: Episode) -> Observation:
        size = self._sizes[episode.question]
        features = np.zeros((self.max_regions, len(self.bank.feature_names)), np.float32)
        features[:size] = self.bank.features(episode.question, episode.picks)
        present, picked = np.zeros((2, self.max_regions), np.int8)
        present[:size], picked[episode.picks] = 1, 1
        mask = np.full(self.actions, bool(episode.picks), np.int8)
        mask[: self.max_regions] = present - picked
        return {"features": features, "present": present, "picked": picked, "action_mask": mask}

    def info(self, episode: Episode) -> dict[str, Any]:
        example = self.bank.examples[episode.question]
        info: dict[str, Any] = {"question_id": example.id, "invalid_action": episode.invalid_action}
        if episode.done:
            info |= {"words": episode.words, "answer_reward": episode.answer_reward}
        return info if episode.answer is None else info | {"answer": episode.answer}

    def finish(self, episodes: Sequence[Episode]) -> list[float]:
        """Scores episodes that have ended, and gives their rewards."""
        if self._reader:
            self._read(episodes, self._reader)
        for episode in episodes:
            reward = self.bank.reward(self._reward, episode.question)
            episode.answer_reward = reward.score(episode.picks, episode.answer or "")
            if not self._reader:
                episode.words = int(reward.words[episode.picks].sum())
        return [episode.answer_reward - self._word_price * episode.words for episode in episodes]

    def _read(self, episodes: Sequence[Episode], reader: Reader) -> None:
        """In one call of the reader, for the selections that it hasn't seen."""
        keys = [(episode.question, *sorted(self._regions(episode))) for episode in episodes]
        outcomes = {key: self._outcomes[key] for key in keys if key in self._outcomes}
        if new := [key for key in dict.fromkeys(keys) if key not in outcomes and key[1:]]:
            selections = [self._selection(*key) for key in new]
            results = read(selections, reader, may_refuse=self._may_refuse)
            for key, outcome in zip(new, results, strict=True):
                outcomes[key] = self._outcomes[key] = outcome
        for episode, key in zip(episodes, keys, strict=True):
            # If no region was picked, nothing was read.
            episode.answer, episode.words = outcomes.get(key, Outcome())

    def _selection(self, question: int, *picked: int) -> Selection:
        regions = self.bank.regions[question]
        return selection_of(self.bank.queries[question], [regions[number] for number in picked])

    def _regions(self, episode: Episode) -> list[int]:
        candidates = self.bank.candidates(episode.question)
        return [number for pick in episode.picks for number in candidates[pick]]

    def render(self, episode: Episode) -> str:
        example, regions = self.bank.examples[episode.question], self.bank.regions[episode.question]
        lines = [f"Question: {example.question}"]
        lines += [f"  [{number}] {regions[number].plain}" for number in self._regions(episode)]
        if episode.answer is not None:
            lines += [f"Answer: {episode.answer}", f"Reference: {' | '.join(example.answers)}"]
        return "\n".join(lines) + "\n"

    def _fit_longest_document(self, max_regions: int | None) -> int:
        longest = max(self._sizes)
        if max_regions is not None and max_regions < longest:
            name = self.bank.regions[self._sizes.index(longest)][0].document_id
            raise ZoomQAError(f"{name}: has {longest} regions, more than max_regions={max_regions}")
        return max_regions or longest


def _bank(
    examples: Sequence[Example],
    settings: SelectorSettings,
    index: Index | None,
    shortlist: Unit | None,
) -> Bank:
    if shortlist is None:
        return QuestionBank(examples, settings, index, REGION_FEATURES)
    if shortlist not in get_args(Unit):
        raise ZoomQAError(f'shortlist is "passages" or "sentences", not "{shortlist}"')
    policy = PolicySelector(replace(SavedModel.load(DEFAULT), settings=settings), SelectorOptions())
    return ShortlistBank(examples, retrieved(examples, settings, index, shortlist), policy)
