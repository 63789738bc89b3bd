"""A candidate as the CRF sees it.

One CRF takes two kinds of sequence. A single item that describes the clue is labelled causal or
not; the tokens of a causal candidate are then labelled with its two spans. With "not causal" as
one more token label, its single path would beat each of the many causal ones, and recall suffer.
"""

from bisect import bisect_left
from itertools import accumulate

import regex

from zoomqa.causal.clues import Candidate, Direction, Pair, cores
from zoomqa.text.words import FUNCTION_WORDS

CAUSAL, NOT_CAUSAL = "causal", "not causal"
TOKEN = regex.compile(r"\w+|[^\w\s]")
_EDGE = ["<s>"] * 3
_DISTANCES = (0, 1, 2, 3, 5, 8, 12, 18, 28)
_REPORTING = frozenset({"said", "says", "told", "added", "reported", "according", "alleged"})
_FINITE_VERBS = frozenset({"-ed", "was", "were", "is", "are", "had", "has", "would", "could"})
_ENDINGS = ("ing", "ed", "ly", "ion", "s")


class Tokens:
    def __init__(self, candidate: Candidate) -> None:
        self._candidate = candidate
        self._spans = [token.span() for token in TOKEN.finditer(candidate.text)]
        texts = [candidate.text[start:end] for start, end in self._spans]
        # Padded at the end only: negative indices reach the padding from the other side.
        self._words = [*(text.lower() for text in texts), *_EDGE]
        self._classes = [*map(_word_class, texts), *_EDGE]
        self._first, self._after = (bisect_left(self._spans, (at, 0)) for at in candidate.clue_span)

    def clue_features(self) -> list[str]:
        words, classes, first, after = self._words, self._classes, self._first, self._after
        clue = self._candidate.clue
        before, ahead = words[max(first - 6, 0) : first], classes[after : after + 7]
        particular = [
            f"text={' '.join(words[first:after])}",
            f"leads={self._candidate.leads}",
            f"before={words[first - 1]}",
            f"after={words[after]}",
            f"before~{classes[first - 1]}",
            f"before2~{classes[first - 2]} {classes[first - 1]}",
            f"after~{ahead[0]}",
            f"after2~{ahead[0]} {ahead[1]}",
            f"verb ahead={not _FINITE_VERBS.isdisjoint(ahead)}",
        ]
        return [
            f"strong={clue.strong}",
            f"strong={clue.strong}|rule={self._candidate.spans_by_rule() is not None}",
            clue.name,
            *(f"{clue.name}|{feature}" for feature in particular),
            *(f"near before={word}" for word in before if not clue.strong),
            *(f"near after={word}" for word in words[after : after + 5] if not clue.strong),
        ]

    def token_features(self) -> list[list[str]]:
        candidate, words, classes = self._candidate, self._words, self._classes
        first, after, clue = self._first, self._after, candidate.clue
        pauses = list(accumulate((word in ",;:" for word in words), initial=0))
        reports = list(accumulate((word in _REPORTING for word in words), initial=0))
        joined = candidate.sentence_start > 0
        effect_follows = clue.direction is Direction.EFFECT_FOLLOWS
        cause_first = effect_follows != (candidate.leads and not joined)
        rows = []
        for n, rule in enumerate(self._roles(candidate.spans_by_rule())):
            side = "left" if n < first else "right" if n >= after else "clue"
            near, far = sorted((n, first if n < first else after))
            shared = [
                f"rule={rule}|{cause_first:d}{clue.strong:d}{candidate.leads:d}{joined:d}",
                f"rule={rule}|{clue.name}",
                f"distance={bisect_left(_DISTANCES, far - near)}",
                f"pauses={min(pauses[far] - pauses[near], 3)}|{candidate.leads:d}",
                f"reports={min(reports[far] - reports[near], 1)}",
                f"reports soon={reports[min(n + 5, len(words))] > reports[n]}",
                f"w={words[n]}",
                f"w-1={words[n - 1]}",
                f"w+1={words[n + 1]}",
                f"c={classes[n]}",
                f"c-2={classes[n - 2]} {classes[n - 1]}",
                f"c-1={classes[n - 1]} {classes[n]}",
                f"c+1={classes[n]} {classes[n + 1]}",
                f"c+2={classes[n]} {classes[n + 1]} {classes[n + 2]}",
            ]
            rows.append([f"{side}|{feature}" for feature in shared])
        return rows

    def labels(self, relation: Pair) -> list[str]:
        """Each label also counts the spans begun so far, so that a third one is unlikely."""
        seen: set[str] = set()
        numbered = []
        for role in self._roles(relation):
            seen |= {role} - {"outside"}
            numbered.append(f"{role}{len(seen)}")
        return numbered

    def relation(self, labels: list[str]) -> Pair | None:
        causes, effects = (
            [
                span
                for span, label in zip(self._spans, labels, strict=True)
                if label.startswith(role)
            ]
            for role in ("cause", "effect")
        )
        if not causes or not effects:
            return None
        cause, effect = (causes[0][0], causes[-1][1]), (effects[0][0], effects[-1][1])
        apart = cause[1] <= effect[0] or effect[1] <= cause[0]
        return cores(self._candidate.text, cause, effect) if apart else None

    def _roles(self, relation: Pair | None) -> list[str]:
        parts = list(zip(("cause", "effect"), relation, strict=True)) if relation else []
        return [
            next((role for role, (low, high) in parts if low <= start < high), "outside")
            for start, _ in self._spans
        ]


def _word_class(text: str) -> str:
    """A rough part of speech, which needs no tagger."""
    word = text.lower()
    if word in FUNCTION_WORDS or word in _REPORTING or not word[0].isalnum():
        return word
    if text[0].isdigit():
        return "9"
    if text[0].isupper():
        return "Name"
    return next((f"-{ending}" for ending in _ENDINGS if word.endswith(ending)), "word")
