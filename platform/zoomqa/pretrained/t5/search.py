"""Beam search over any model that can take one step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

# From each draft's last token, and the row that it continues, to the next token's
# log-probabilities, of shape (drafts, vocabulary).
Step = Callable[[list[int], list[int]], np.ndarray]


class Draft(NamedTuple):
    tokens: list[int]  # Without the marks of its start and its end.
    log_probability: float


def beam_search(step: Step, start: int, end: int, width: int, most_tokens: int) -> list[Draft]:
    """Up to `width` drafts, the likeliest first. None is empty."""
    live, parents, ended = [Draft([start], 0.0)], [0], []
    for length in range(most_tokens):
        scores = step([draft.tokens[-1] for draft in live], parents)
        scores += np.array([[draft.log_probability] for draft in live], np.float32)
        if length == 0:
            scores[:, end] = -np.inf
        before, live, parents = live, [], []
        for rank, (row, token) in enumerate(_best(scores, 2 * width)):
            score = float(scores[row, token])
            if token == end and rank < width:
                ended.append(Draft(before[row].tokens, score))
            elif token != end and len(live) < width:
                live.append(Draft([*before[row].tokens, token], score))
                parents.append(row)
        if len(ended) >= width and max(d.log_probability for d in ended) > live[0].log_probability:
            break
    else:
        ended += live
    ended.sort(key=lambda draft: -draft.log_probability)
    return [Draft(tokens[1:], score) for tokens, score in ended[:width]]


def _best(scores: np.ndarray, count: int) -> list[tuple[int, int]]:
    places = np.argpartition(scores, -count, axis=None)[-count:].tolist()
    return [divmod(p, scores.shape[1]) for p in sorted(places, key=lambda p: -scores.flat[p])]
