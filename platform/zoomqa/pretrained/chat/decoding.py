"""Greedy decoding, in which a pass over eight tokens costs little more than one over a single one.

An answer is mostly copied, so it is guessed ahead from the prompt (prompt lookup; Saxena 2023). A
guess is kept only as far as the model would have written it, so it changes no answer. Replies that
can't be guessed are written side by side.
"""

from collections.abc import Container, Sequence
from itertools import pairwise
from typing import Protocol, Self

import numpy as np
from scipy.special import log_softmax

from zoomqa.core.cancellation import until_cancelled

_GUESSED_TOKENS = 7
_LONGEST_MATCH = 3
_PASS_TOKENS = 768  # Bounds the memory of a pass, and the wait for one that is no longer wanted.


class Engine(Protocol):
    def logits(self, tokens: Sequence[int], start: int, last: int) -> np.ndarray:
        """Of what follows each of the `last` tokens. They take the cache's places from `start`."""

    def fork(self) -> "Engine":
        """The same weights, with an empty cache of its own."""

    def branches(self, count: int, kept: int, room: int) -> list[Self]:
        """Forks that begin with the cache's first `kept` tokens, and can take `room` more."""

    def step(
        self, branches: Sequence[Self], tokens: Sequence[int], starts: Sequence[int]
    ) -> np.ndarray:
        """Gives each of some sibling branches one token. Shape: (branches, vocabulary)."""


def predictions(engine: Engine, tokens: Sequence[int], start: int, last: int = 1) -> np.ndarray:
    """Log-probabilities. Shape: (last, vocabulary)."""
    # The passes are counted from the end, so that the last holds all that is wanted.
    ends = range(len(tokens), 0, -_PASS_TOKENS)[::-1]
    for begin, end in until_cancelled(pairwise([0, *ends])):
        logits = engine.logits(tokens[begin:end], start + begin, last if end == ends[-1] else 1)
    return log_softmax(logits, axis=1)


def continued(
    engine: Engine, prompt: Sequence[int], start: int, first: int, stops: Container[int], most: int
) -> tuple[list[int], list[float]]:
    """A reply that begins with `first`, and the log-probability of each later token, and its end.

    The cache holds `prompt` from `start`.
    """
    reply, scores = [first], []
    while reply[-1] not in stops and len(reply) < most:
        guess = _guess([*prompt, *reply])
        position = start + len(prompt) + len(reply) - 1
        rows = predictions(engine, [reply[-1], *guess], position, 1 + len(guess))
        for row, guessed in zip(rows, [*guess, None], strict=True):
            reply.append(int(row.argmax()))
            scores.append(float(row.max()))
            if reply[-1] != guessed or reply[-1] in stops:
                break
    return reply, scores


def side_by_side(
    engine: Engine, prompts: Sequence[Sequence[int]], start: int, stops: Container[int], most: int
) -> list[tuple[list[int], list[float]]]:
    """A reply to each prompt, and the log-probability of each of its tokens.

    Each prompt follows the cache's first `start` tokens.
    """
    branches = engine.branches(len(prompts), start, max(map(len, prompts)) + most)
    replies: list[list[int]] = [[] for _ in prompts]
    scores: list[list[float]] = [[] for _ in prompts]
    going = list(range(len(prompts)))
    rows = np.concatenate([predictions(branches[n], prompts[n], start) for n in going])
    for length in until_cancelled(range(1, most + 1)):
        for number, row in zip(going, rows, strict=True):
            replies[number].append(int(row.argmax()))
            scores[number].append(float(row.max()))
        going = [number for number in going if replies[number][-1] not in stops]
        if not going or length == most:
            break
        tokens = [replies[number][-1] for number in going]
        starts = [start + len(prompts[number]) + length - 1 for number in going]
        rows = log_softmax(engine.step([branches[n] for n in going], tokens, starts), axis=1)
    return list(zip(replies, scores, strict=True))


def _guess(tokens: list[int]) -> list[int]:
    """What followed the last few tokens where they first stood."""
    for size in range(_LONGEST_MATCH, 0, -1):
        ending = tokens[-size:]
        for at in range(len(tokens) - size):
            if tokens[at : at + size] == ending:
                return tokens[at + size : at + size + _GUESSED_TOKENS]
    return []
