"""What kind of request a question is, and the words in it that the kind needs.

One CRFsuite model does both: a logistic regression over the question's n-grams, and then a CRF.
"""

import lzma
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import pycrfsuite
import regex

from zoomqa.text.languages import is_foreign
from zoomqa.text.regions import Span
from zoomqa.text.signs import SIGN
from zoomqa.text.words import FUNCTION_WORDS, stem

LOOK_UP, FOLLOW_UP, CALCULATION = "look-up", "follow-up", "calculation"
MENTIONS, COMPARISON, SURVEY, WRITING = "mentions", "comparison", "survey", "writing"
SHIPPED_TAGGER = Path(__file__).parents[1] / "weights" / "intents.crfsuite.xz"
MARKED, UNMARKED = "+", "-"
TOKEN = regex.compile(r"[\p{L}\p{N}]+|\S")

_MOST_TOKENS = 80
_LONG = 12  # Tokens.
_DOCUMENTS = (
    "doc document file contract agreement policy handbook lease report email pdf nda manual"
)
_DOCUMENT_STEMS = frozenset(map(stem, _DOCUMENTS.split())) | {"ndas", "pdfs"}


class Intent(NamedTuple):
    name: str = LOOK_UP
    probability: float = 1.0
    # In the question: what is sought, what names each document, or what asks for the operation.
    spans: tuple[Span, ...] = ()

    def marked(self, question: str) -> list[str]:
        return [question[start:end] for start, end in self.spans]


PLAIN = Intent()


class IntentTagger:
    def __init__(self, path: Path) -> None:
        self._tagger, self._lock = pycrfsuite.Tagger(), Lock()
        self._weights = lzma.decompress(path.read_bytes())  # The tagger doesn't copy them.
        self._tagger.open_inmemory(self._weights)
        self._names = [name for name in self._tagger.labels() if name not in (MARKED, UNMARKED)]

    def probabilities(self, question: str) -> dict[str, float]:
        """Of each kind. It knows only English, and only short requests."""
        tokens = TOKEN.findall(question)
        if not 0 < len(tokens) <= _MOST_TOKENS or is_foreign(question):
            return {LOOK_UP: 1}
        with self._lock:
            self._tagger.set([question_features(tokens)])
            return {name: self._tagger.marginal(name, 0) for name in self._names}

    def spans(self, question: str, intent: str) -> tuple[Span, ...]:
        tokens = list(TOKEN.finditer(question))
        with self._lock:
            labels = self._tagger.tag(token_features([token[0] for token in tokens], intent))
        return tuple(_spans(tokens, labels))


@cache
def shipped_tagger() -> IntentTagger:
    return IntentTagger(SHIPPED_TAGGER)


def question_features(tokens: Sequence[str]) -> list[str]:
    stems, shapes = ["^", *(stem(t.lower()) for t in tokens), "$"], ["^", *_shapes(tokens), "$"]
    grams = {
        f"{kind}={' '.join(items[at : at + size])}"
        for kind, items in (("words", stems), ("shapes", shapes))
        for size in (1, 2, 3)
        for at in range(len(items) - size + 1)
    }
    content = sum(token.isalnum() and token.lower() not in FUNCTION_WORDS for token in tokens)
    return [*sorted(grams), f"length={min(len(tokens), _LONG)}", f"content={min(content, 6)}"]


def token_features(tokens: Sequence[str], intent: str) -> list[list[str]]:
    stems = ["^", "^", *(stem(token.lower()) for token in tokens), "$", "$"]
    shapes = ["^", "^", *_shapes(tokens), "$", "$"]
    rows = (
        [
            "token",
            *(f"word {offset}={stems[at + offset]}" for offset in (-2, -1, 0, 1, 2)),
            *(f"shape {offset}={shapes[at + offset]}" for offset in (-2, -1, 0, 1, 2)),
            f"before={stems[at - 2]} {stems[at - 1]}",
            f"shapes={shapes[at - 1]} {shapes[at]} {shapes[at + 1]}",
        ]
        for at in range(2, 2 + len(tokens))
    )
    return [[f"{intent} {feature}" for feature in row] for row in rows]


def _shapes(tokens: Sequence[str]) -> list[str]:
    return [_shape(tokens[0].lower()), *map(_shape, tokens[1:])]


def _shape(token: str) -> str:
    """A function word or a mark is its own."""
    lower = token.lower()
    if not token.isalnum() or (lower in FUNCTION_WORDS and token[1:] == lower[1:]):
        return lower
    if stem(lower) in _DOCUMENT_STEMS:
        return "DOCUMENTS" if lower.endswith("s") else "DOCUMENT"
    if any(map(str.isdigit, token)):
        return "NUMBER"
    return ("SUPERLATIVE" if lower.endswith("est") else "WORD") if token.islower() else "NAME"


def _spans(tokens: Sequence[regex.Match], labels: Sequence[str]) -> Iterator[Span]:
    for label, run in groupby(zip(tokens, labels, strict=True), lambda pair: pair[1]):
        own = [token for token, _ in run]
        if label == MARKED:
            sign = SIGN.match(own[-1].string, own[-1].end())
            yield own[0].start(), (sign or own[-1]).end()
