"""How a policy does on the validation questions, through the stages that answer a user."""

from collections.abc import Sequence

import numpy as np
from tqdm import tqdm

from zoomqa.core.batches import batched
from zoomqa.data.examples import Example
from zoomqa.documents.query import Query
from zoomqa.metrics.rouge import rouge
from zoomqa.pipeline.select import Selection, select
from zoomqa.readers import load_reader
from zoomqa.selectors.base import Selector
from zoomqa.settings import SelectorSettings
from zoomqa_envs.reading import read
from zoomqa_envs.rewards import reward_class
from zoomqa_envs.rewards.recall import Recall

# In pieces, to show progress and because Ctrl-C can't interrupt a call of the reader.
_BATCH_QUESTIONS = 64


class Validation:
    def __init__(
        self,
        settings: SelectorSettings,
        examples: Sequence[Example],
        queries: Sequence[Query],
        threads: int | None = None,
    ) -> None:
        self._settings, self._examples, self._queries = settings, examples, queries
        reader = settings.rewarded_reader
        self._reader = load_reader(reader, threads) if settings.needs_reader else None

    def scores(self, selector: Selector) -> dict[str, np.ndarray]:
        """For each question. All but the words are from 0 to 1."""
        settings, selections = self._settings, select(selector, self._queries)
        answers = self._answers(selections) if self._reader else [""] * len(selections)
        rows = []
        for example, selection, answer in zip(self._examples, selections, answers, strict=True):
            picked = [selection.candidates[0].regions]  # As a single candidate.
            recall, reward = Recall(example, picked), reward_class(settings.reward)(example, picked)
            rouge_l = rouge(answer, example.answers)["rougeL"]
            rows.append((recall.score([0]), reward.score([0], answer), rouge_l, reward.words[0]))
        recalls, rewards, rouges, words = np.array(rows).T
        scores = {"val_recall": recalls * min(1, settings.word_budget / words.mean())}
        if self._reader:
            scores["val_rougeL"] = rouges
        return scores | {"val_reward": rewards - settings.word_price * words, "val_words": words}

    def _answers(self, selections: Sequence[Selection]) -> list[str]:
        assert self._reader
        may_refuse = not all(example.answers for example in self._examples)
        batches = batched(selections, _BATCH_QUESTIONS)
        return [
            outcome.answer
            for batch in tqdm(batches, "validating", unit="batch", disable=None, leave=False)
            for outcome in read(batch, self._reader, may_refuse=may_refuse)
        ]
