"""The picker that a model of version 2 may hold, so that it still answers. None is trained now."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from zoomqa.documents.showing.context import statement
from zoomqa.selectors.base import Ranking
from zoomqa.selectors.features import Observation

PREFIX = "picker."  # Of its weights, among the policy's.
SHORTLIST = 8

_OF_A_REGION = (
    *("match", "match_gap", "coverage", "novelty", "pronoun", "cause_clue", "result_clue"),
    *("quote", "number", "introduces", "is_row", "is_item", "is_code"),
)
_OF_THE_QUESTION = tuple(
    f"question_{cue}" for cue in ("why", "how", "who", "when", "happened", "did", "feel", "several")
)
_OWN_SIZE, _TIES = len(_OF_A_REGION) + 2, 4
PICK_SIZE = _OWN_SIZE + _TIES + len(_OF_THE_QUESTION) + 2
STOP_SIZE = 2 * _OWN_SIZE + _TIES + len(_OF_THE_QUESTION) + 5
_EVEN_ODDS = 0.8  # An untrained picker is as likely to stop as not, once it holds this much.
_NEAR = 3  # Regions.
_TINY = 1e-4


class Choices(NamedTuple):
    """What can be done in each of some states. Rows are states, and columns the shortlist."""

    picks: np.ndarray  # Shape: (states, regions, PICK_SIZE).
    stop: np.ndarray  # Shape: (states, STOP_SIZE).
    pick_prior: np.ndarray  # Logits. Shape: (states, regions).
    stop_prior: np.ndarray  # Shape: (states,).


@dataclass(frozen=True)
class Shortlist:
    regions: list[int]  # The best first.
    probabilities: np.ndarray
    words: np.ndarray
    own: np.ndarray  # Shape: (regions, _OWN_SIZE).
    ties: np.ndarray  # How each stands to each other. Shape: (regions, regions, _TIES).
    question: np.ndarray

    @classmethod
    def of(cls, seen: Observation, ranking: Ranking) -> "Shortlist":
        best = ranking.best(SHORTLIST)
        regions, probabilities = [ranking.regions[n] for n in best], ranking.scores[best]
        words = np.array([len(statement(region).split()) for region in regions])
        sizes = np.stack([np.log(probabilities + _TINY) / 5, np.log1p(words) / 4], axis=1)
        ahead = np.subtract.outer(best, best)
        sections = [(r.document_id, r.block.headings, r.block.lead) for r in regions]
        same = np.array([[one == other for other in sections] for one in sections])
        ties = np.stack([ahead == 1, ahead == -1, abs(ahead) <= _NEAR, same], axis=-1)
        own = np.concatenate([seen.features(_OF_A_REGION)[best], sizes], axis=1)
        return cls(best, probabilities, words, own, ties, seen.features(_OF_THE_QUESTION)[0])

    def choices(self, picked: np.ndarray) -> Choices:
        """`picked` is boolean, of shape (states, regions)."""
        states, size = picked.shape
        held, count = picked @ self.probabilities, picked.sum(axis=1)
        left = ~picked * (self.probabilities + _TINY**2)
        shares = left / np.maximum(left.sum(axis=1, keepdims=True), _TINY**2)
        ties = (self.ties[None] & picked[:, None, :, None]).any(axis=2)
        own = np.broadcast_to(self.own, (states, *self.own.shape))
        question = np.broadcast_to(self.question, (states, len(self.question)))
        progress = np.stack([held, count / 4], axis=1)
        common = np.concatenate([question, progress], axis=1)
        picks = np.concatenate([own, ties, common[:, None].repeat(size, axis=1)], axis=2)
        odds = np.log((held + _TINY) / (1 - held + _TINY))
        stop = [
            picked @ self.own / np.maximum(count, 1)[:, None],
            np.einsum("sr,srf->sf", shares, picks[..., : _OWN_SIZE + _TIES]),  # The likely next.
            common,
            np.stack([odds / 4, count == 1, np.log1p(picked @ self.words) / 4], axis=1),
        ]
        parts = (
            picks,
            np.concatenate(stop, axis=1),
            np.log(self.probabilities + _TINY**2)[None].repeat(states, axis=0),
            odds - np.log(_EVEN_ODDS / (1 - _EVEN_ODDS)),
        )
        return Choices(*(part.astype(np.float32) for part in parts))


def adjustment(weights: Mapping[str, Any], name: str, features: Any) -> Any:
    """What `pick` or `stop` adds to its prior. It takes NumPy's arrays, or torch's."""
    hidden = features @ weights[f"{PREFIX}{name}_in"] + weights[f"{PREFIX}{name}_bias"]
    return (hidden * (hidden > 0)) @ weights[f"{PREFIX}{name}_out"]


def has_picker(weights: Mapping[str, Any]) -> bool:
    return any(name.startswith(PREFIX) for name in weights)


def pick(weights: Mapping[str, np.ndarray], shortlist: Shortlist, most: int) -> list[int]:
    """It takes the best region, and goes on while that is likelier than stopping."""
    picked = np.zeros((1, len(shortlist.regions)), bool)
    picks: list[int] = []
    while len(picks) < min(most, len(shortlist.regions)):
        choices = shortlist.choices(picked)
        if picks and choices.stop_prior + adjustment(weights, "stop", choices.stop) > 0:
            break
        logits = choices.pick_prior + adjustment(weights, "pick", choices.picks)
        best = int(np.where(picked, -np.inf, logits).argmax())
        picked[0, best] = True
        picks.append(shortlist.regions[best])
    return picks
