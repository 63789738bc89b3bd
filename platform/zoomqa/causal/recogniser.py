"""The causal recogniser: clue terms propose, and a CRF judges and marks the spans."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import pycrfsuite

from zoomqa.causal.clues import Candidate, Pair, propose
from zoomqa.causal.tagging import CAUSAL, NOT_CAUSAL, Tokens
from zoomqa.core.cancellation import until_cancelled
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import read_bytes, replacing
from zoomqa.core.versions import read_versioned, write_versioned
from zoomqa.text.regions import Span, split_regions
from zoomqa.text.words import is_japanese

FORMAT_VERSION = 1
DEFAULT_RECOGNISER = Path(__file__).parents[1] / "weights" / "causal"
_MANIFEST = "recogniser.json"
_WEIGHTS = "recogniser.crfsuite"
_ONE_LINE = str.maketrans("\n\r\t\f\xa0’“”", '     \'""')  # One for one, which keeps offsets.


@dataclass(frozen=True)
class Relation:
    """`text[slice(*cause_span)] == cause`, and the same for the effect."""

    cause: str
    effect: str
    cause_span: Span
    effect_span: Span


class Recogniser:
    """Finds causal relations. Japanese has clue terms and rules only: no CRF is trained for it."""

    def __init__(self, weights: bytes) -> None:
        self.weights = weights  # The tagger reads from this buffer, and doesn't copy it.
        self.digest = hashlib.sha256(weights).hexdigest()
        self._tagger = pycrfsuite.Tagger()
        self._tagger.open_inmemory(weights)
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Recogniser, (self.weights,)

    @classmethod
    def load(cls, location: str | PathLike[str] | None = None) -> "Recogniser":
        """From a folder made by `zoomqa train causal`; by default the shipped one."""
        folder = Path(location or DEFAULT_RECOGNISER)
        manifest = read_versioned(folder / _MANIFEST, FORMAT_VERSION)
        weights = read_bytes(folder / _WEIGHTS)
        if hashlib.sha256(weights).hexdigest() != manifest.get("sha256"):  # CRFsuite would crash.
            raise ZoomQAError(f"{folder}: the recogniser's weights are damaged")
        return cls(weights)

    def save(self, folder: Path, details: dict[str, Any]) -> None:
        with replacing(folder / _WEIGHTS) as scratch:
            scratch.write_bytes(self.weights)
        write_versioned(folder / _MANIFEST, FORMAT_VERSION, {"sha256": self.digest, **details})

    def find(self, text: str, sentences: Sequence[Span] | None = None) -> list[Relation]:
        """The relations in `text`, which is split into sentences unless they are given."""
        found = {}
        for offset, candidate in candidates(text, sentences):
            if spans := self._judge(candidate):
                cause, effect = ((offset + start, offset + end) for start, end in spans)
                found[cause, effect] = Relation(
                    text[slice(*cause)], text[slice(*effect)], cause, effect
                )
        return list(found.values())

    def _judge(self, candidate: Candidate) -> Pair | None:
        if is_japanese(candidate.text):
            return candidate.spans_by_rule()
        tokens = Tokens(candidate)
        with self._lock:
            self._tagger.set([tokens.clue_features()])
            if self._tagger.marginal(CAUSAL, 0) < self._tagger.marginal(NOT_CAUSAL, 0):
                return None
            return tokens.relation(self._tagger.tag(tokens.token_features()))


@cache
def shipped_recogniser() -> Recogniser:
    return Recogniser.load()


def candidates(
    text: str, sentences: Sequence[Span] | None = None
) -> Iterator[tuple[int, Candidate]]:
    """Each candidate, with the offset of its text in `text`."""
    sentences = split_regions(text) if sentences is None else sentences
    text = text.translate(_ONE_LINE)
    before = 0
    for start, end in until_cancelled(sentences):
        sentence = text[start:end]
        previous = text[before:start] if text[before:start].strip() else ""
        for candidate in propose(sentence, previous, japanese=is_japanese(sentence)):
            yield start - candidate.sentence_start, candidate
        before = start
