"""The picker that a model of format version 2 may hold, so that it still answers as it did."""

from dataclasses import replace

import numpy as np

from zoomqa.documents.showing.context import statement
from zoomqa.selectors.base import Ranking
from zoomqa.selectors.features import Observation
from zoomqa.selectors.policy import PolicySelector

PREFIX = "picker."  # Of its weights, among the policy's.

_CANDIDATES = 8
_REGION_FEATURES = (
    *("match", "match_gap", "coverage", "novelty", "pronoun", "cause_clue", "result_clue"),
    *("quote", "number", "introduces", "is_row", "is_item", "is_code"),
)
_QUESTION_FEATURES = tuple(
    f"question_{cue}" for cue in ("why", "how", "who", "when", "happened", "did", "feel", "several")
)
_EVEN_ODDS = 0.8  # An untrained picker is as likely to stop as not, once it holds this much.
_NEAR = 3  # Regions.
_TINY = 1e-4


class Version2Policy(PolicySelector):
    def ranking_of(self, observation: Observation) -> Ranking:
        ranking = super().ranking_of(observation)
        if self.options.sentences:
            return ranking
        return replace(ranking, picks=self._pick(observation, ranking))

    def _pick(self, observation: Observation, ranking: Ranking) -> list[int]:
        """It takes the best region, and goes on while that is likelier than stopping."""
        best = ranking.best(_CANDIDATES)
        scores = ranking.scores[best]
        words = np.array([len(statement(ranking.regions[number]).split()) for number in best])
        sizes = [np.log(scores + _TINY) / 5, np.log1p(words) / 4]
        own = np.column_stack([observation.features(_REGION_FEATURES)[best], *sizes])
        question, pairs = observation.features(_QUESTION_FEATURES)[0], _pairs(ranking, best)
        picks: list[int] = []
        while len(picks) < min(self.sample_size, len(best)):
            held, left = scores[picks].sum(), scores + _TINY**2
            left[picks] = 0
            features = np.hstack([own, pairs[:, picks].any(axis=1)])
            state = np.append(question, [held, len(picks) / 4])
            if picks:
                odds = np.log((held + _TINY) / (1 - held + _TINY))
                progress = [odds / 4, len(picks) == 1, np.log1p(words[picks].sum()) / 4]
                likely_next = left / left.sum() @ features
                inputs = np.concatenate([own[picks].mean(axis=0), likely_next, state, progress])
                if odds + self._network("stop", inputs) > np.log(_EVEN_ODDS / (1 - _EVEN_ODDS)):
                    break
            inputs = np.hstack([features, np.tile(state, (len(best), 1))])
            logits = np.log(scores + _TINY**2) + self._network("pick", inputs)
            logits[picks] = -np.inf
            picks.append(int(logits.argmax()))
        return [best[pick] for pick in picks]

    def _network(self, name: str, inputs: np.ndarray) -> np.ndarray:
        """What `pick` or `stop` adds to its prior."""
        first, bias, last = (self.weights[f"{PREFIX}{name}_{n}"] for n in ("in", "bias", "out"))
        return (inputs @ first + bias).clip(min=0) @ last


def _pairs(ranking: Ranking, best: list[int]) -> np.ndarray:
    """How each candidate stands to each other. Shape: (candidates, candidates, 4)."""
    ahead, regions = np.subtract.outer(best, best), (ranking.regions[number] for number in best)
    sections = [(r.document_id, r.block.headings, r.block.lead) for r in regions]
    same = np.array([[one == other for other in sections] for one in sections])
    return np.stack([ahead == 1, ahead == -1, abs(ahead) <= _NEAR, same], axis=-1)
