"""Training the recogniser's CRF, and scoring it beside the clue rules."""

import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import pycrfsuite

from zoomqa.causal.clues import Candidate, Pair
from zoomqa.causal.corpus import PROSE, MarkedText, read_marked
from zoomqa.causal.recogniser import Recogniser, candidates
from zoomqa.causal.tagging import CAUSAL, NOT_CAUSAL, TOKEN, Tokens
from zoomqa.core.errors import ZoomQAError
from zoomqa.metrics.intervals import Estimate, estimate
from zoomqa.settings import CausalSettings


def train_recogniser(settings: CausalSettings, texts: Sequence[MarkedText]) -> Recogniser:
    trainer = pycrfsuite.Trainer(verbose=False)
    trainer.set_params(
        {
            "c1": settings.l1,
            "c2": settings.l2,
            "max_iterations": settings.epochs,
            "feature.possible_transitions": True,
        }
    )
    verdicts = set()
    for marked in [*texts, *read_marked(PROSE) * settings.prose]:
        for offset, candidate in candidates(marked.text):
            tokens, relation = Tokens(candidate), _marked_relation(offset, candidate, marked)
            verdicts.add(verdict := CAUSAL if relation else NOT_CAUSAL)
            trainer.append([tokens.clue_features()], [verdict])
            if relation:
                trainer.append(tokens.token_features(), tokens.labels(relation))
    if len(verdicts) < 2:
        raise ZoomQAError("the training texts need English clue terms both causal and not causal")
    with tempfile.TemporaryDirectory() as scratch:
        trainer.train(f"{scratch}/crf")
        return Recogniser(Path(scratch, "crf").read_bytes())


def _marked_relation(offset: int, candidate: Candidate, marked: MarkedText) -> Pair | None:
    """The relation that this clue signals or, if it has no signal, whose two parts it joins."""
    start, end = (offset + edge for edge in candidate.clue_span)
    for relation in marked.relations:
        first, second = sorted(relation.spans)
        if relation.signals:
            belongs = any(low < end and start < high for low, high in relation.signals)
        else:
            belongs = first[1] <= start <= second[0] or (candidate.leads and start <= first[0])
        if belongs:
            cause, effect = ((low - offset, high - offset) for low, high in relation.spans)
            return cause, effect
    return None


def compare_with_rules(
    recogniser: Recogniser, texts: Sequence[MarkedText]
) -> dict[str, dict[str, Estimate]]:
    def by_rules(text: str, *, weak: bool) -> Iterable[Pair]:
        for offset, candidate in candidates(text):
            if (weak or candidate.clue.strong) and (spans := candidate.spans_by_rule()):
                cause, effect = ((offset + start, offset + end) for start, end in spans)
                yield cause, effect

    systems: dict[str, Callable[[str], Iterable[Pair]]] = {
        "crf": lambda text: [(r.cause_span, r.effect_span) for r in recogniser.find(text)],
        "rules, all clues": lambda text: by_rules(text, weak=True),
        "rules, strong clues": lambda text: by_rules(text, weak=False),
    }
    return {
        name: _scores(texts, [list(find(t.text)) for t in texts]) for name, find in systems.items()
    }


def _scores(texts: Sequence[MarkedText], found: Sequence[list[Pair]]) -> dict[str, Estimate]:
    """F1 over causes and effects: of whole spans that match exactly, and of their tokens."""
    exact, by_token = [], []
    for marked, pairs in zip(texts, found, strict=True):
        truth, guess = (
            {(role, span) for pair in side for role, span in enumerate(pair)}
            for side in ([relation.spans for relation in marked.relations], pairs)
        )
        exact.append(_counts(truth, guess))
        starts = [token.start() for token in TOKEN.finditer(marked.text)]
        truth_tokens, guess_tokens = (
            {(role, at) for role, (low, high) in side for at in starts if low <= at < high}
            for side in (truth, guess)
        )
        by_token.append(_counts(truth_tokens, guess_tokens))
    return {
        "span_f1": estimate(np.array(exact), _f1),
        "token_f1": estimate(np.array(by_token), _f1),
    }


def _counts(truth: set, guess: set) -> tuple[int, int]:
    return 2 * len(truth & guess), len(truth) + len(guess)


def _f1(counts: np.ndarray) -> float:
    twice_right, total = counts.sum(axis=0)
    return twice_right / max(total, 1)
