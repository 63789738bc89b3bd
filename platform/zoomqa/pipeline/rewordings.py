"""Whether one question is another in other words.

An encoder finds "minimum" as like "maximum" as it finds any synonym, so it only rules pairs out.
Of the rest, those with the same words are sure, and the others are for a reader to judge.
"""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from zoomqa.core.answer import Reading
from zoomqa.readers.base import Task
from zoomqa.selectors.encoder import TokenEncoder, unit
from zoomqa.settings.selector import ENGLISH_ENCODER
from zoomqa.text.contrasts import contrasts, gist
from zoomqa.text.languages import is_foreign
from zoomqa.text.questions import normal_form
from zoomqa.text.words import FUNCTION_WORDS, stem

_LEAST_COSINE = 0.55
_LEAST_WORD_COSINE = 0.3  # Of the likest pair of words, where each question has some of its own.
_KEPT_QUESTIONS = 4000  # Of about 20 kB each.


def pair_of(one: str, other: str) -> str:
    return f"A: {' '.join(one.split())}\nB: {' '.join(other.split())}"


_SHOWN = (
    ("How long do I have to return a van?", "What's the deadline for bringing vans back?", "Same"),
    ("Who orders the toner?", "Who pays for the toner?", "Different"),
    (
        "How much is the meal allowance for drivers?",
        "How much is the meal allowance for interns?",
        "Different",
    ),
    ("Who repairs the lift?", "The lift is broken, whose job is it to fix it?", "Same"),
    ("How much is the gym subsidy?", "What can I claim for my gym membership?", "Same"),
    ("How many forms does the bank send us?", "Which forms does the bank send us?", "Different"),
)
SAME = Task(
    "Do A and B ask for the same fact, in other words? Reply Same or Different.",
    tuple((pair_of(one, other), reply) for one, other, reply in _SHOWN),
    max_tokens=4,
)


def agrees(reading: Reading | None) -> bool:
    return reading is not None and reading.text.strip(" .*").casefold() == "same"


class Likeness(NamedTuple):
    is_sure: bool
    cosine: float


class _Encoded(NamedTuple):
    mean: np.ndarray
    terms: dict[str, np.ndarray]
    content: set[str]


class Rewordings:
    def __init__(self) -> None:
        self._encoded = lru_cache(_KEPT_QUESTIONS)(self._encode)

    @cached_property
    def _encoder(self) -> TokenEncoder:
        return TokenEncoder(ENGLISH_ENCODER, threads=1)

    def likeness(self, known: str, asked: str, names: str = "") -> Likeness | None:
        """None if they differ. `asked` may add the `names` of what `known` is about."""
        if normal_form(known) == normal_form(asked):
            return Likeness(True, 1)
        if is_foreign(known) or is_foreign(asked):
            return None
        one, other = self._encoded(known), self._encoded(asked)
        cosine = float(one.mean @ other.mean)
        if cosine < _LEAST_COSINE or contrasts(known, asked, names) or _swaps_a_word(one, other):
            return None
        return Likeness(gist(known) == gist(asked), cosine)

    def _encode(self, question: str) -> _Encoded:
        (encoded,) = self._encoder.encode([question])
        words: list[tuple[str, np.ndarray]] = []
        for token, vector in zip(encoded.tokens, encoded.vectors, strict=True):
            if token.startswith("##") and words:
                word, before = words.pop()
                words.append((word + token[2:], before + vector))
            else:
                words.append((token, vector))
        terms = {stem(word): unit(vector) for word, vector in words if word.isalnum()}
        content = {stem(word) for word, _ in words if word.isalnum() and word not in FUNCTION_WORDS}
        return _Encoded(encoded.mean, terms, content)


def _swaps_a_word(one: _Encoded, other: _Encoded) -> bool:
    """Whether each has words of its own, and none of those stands for any of the other's."""
    if not (one.content - other.terms.keys() and other.content - one.terms.keys()):
        return False
    return all(
        first.terms[term] @ second.terms[rival] < _LEAST_WORD_COSINE
        for first, second in ((one, other), (other, one))
        for term in first.content - second.terms.keys()
        for rival in second.terms.keys() - first.terms.keys()
    )
