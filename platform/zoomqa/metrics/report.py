"""The figures of `zoomqa eval`."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from zoomqa.core.answer import Answer
from zoomqa.data.examples import Example
from zoomqa.metrics import narrativeqa
from zoomqa.metrics.abstention import abstention
from zoomqa.metrics.intervals import estimate
from zoomqa.metrics.rouge import ROUGE_KINDS, rouge
from zoomqa.text.words import words

_QUESTION_WORDS = ("why", "how", "what", "who", "where", "when", "which")
_JAPANESE_WHY = ("なぜ", "何故", "どうして")


def evaluate(
    examples: Sequence[Example],
    answers: Sequence[Answer],
    baseline: Sequence[Answer] | None = None,
) -> dict[str, Any]:
    """Scores `answers`, and with a `baseline` their paired difference from it.

    Questions without a reference are those to refuse, and count only under "abstention".
    """
    has_answer = [bool(example.answers) for example in examples]
    report: dict[str, Any] = {"questions": 0, "metrics": {}}
    if any(has_answer):
        report = _of_answers(
            [*compress(examples, has_answer)],
            [*compress(answers, has_answer)],
            None if baseline is None else [*compress(baseline, has_answer)],
        )
    if not all(has_answer) or any(answer.withheld for answer in answers):
        report["abstention"] = abstention(examples, answers)
    return report


def _of_answers(
    examples: Sequence[Example], answers: Sequence[Answer], baseline: Sequence[Answer] | None
) -> dict[str, Any]:
    scores = _scores(examples, answers)
    bleu_counts = np.array([narrativeqa.bleu_counts(*pair) for pair in _pairs(examples, answers)])
    metrics = {name: estimate(values) for name, values in scores.items()}
    for order in (1, 4):
        metrics[f"bleu{order}"] = estimate(bleu_counts, partial(narrativeqa.bleu, order=order))
    hits = [
        hits_evidence(*pair) for pair in zip(examples, answers, strict=True) if pair[0].evidence
    ]
    if hits and any(answer.evidence for answer in answers):
        metrics["evidence_hit"] = estimate(np.array(hits))
    report = {
        "questions": len(examples),
        "metrics": {name: asdict(figure) for name, figure in metrics.items()},
        **_breakdowns(examples, scores["rougeL"]),
    }
    if baseline is not None:
        gains = {name: scores[name] - other for name, other in _scores(examples, baseline).items()}
        report["difference"] = {
            "metrics": {name: asdict(estimate(gain)) for name, gain in gains.items()},
            **_breakdowns(examples, gains["rougeL"]),
        }
    return report


def question_word(question: str) -> str:
    if any(why in question for why in _JAPANESE_WHY):
        return "why"
    return next((word for word in words(question)[:1] if word in _QUESTION_WORDS), "other")


def _pairs(
    examples: Sequence[Example], answers: Sequence[Answer]
) -> list[tuple[str, Sequence[str]]]:
    return [(a.answer or "", e.answers) for e, a in zip(examples, answers, strict=True)]


def _scores(examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, np.ndarray]:
    pairs = _pairs(examples, answers)
    rouges = [rouge(*pair) for pair in pairs]
    return {
        **{kind: np.array([scores[kind] for scores in rouges]) for kind in ROUGE_KINDS},
        "narrativeqa_rougeL": np.array([narrativeqa.rouge_l(*pair) for pair in pairs]),
        "meteor_no_synonyms": np.array([narrativeqa.meteor_without_synonyms(*p) for p in pairs]),
    }


def hits_evidence(example: Example, answer: Answer) -> bool:
    return any(
        picked.document_id == example.document.id and picked.start < end and start < picked.end
        for picked in answer.evidence
        for start, end in example.evidence
    )


def _breakdowns(examples: Sequence[Example], rouge_l: np.ndarray) -> dict[str, Any]:
    return {
        "by_kind": _breakdown([example.kind for example in examples], rouge_l),
        "by_question_word": _breakdown([question_word(e.question) for e in examples], rouge_l),
    }


def _breakdown(labels: Sequence[str | None], rouge_l: np.ndarray) -> dict[str, Any]:
    groups = defaultdict(list)
    for label, score in zip(labels, rouge_l, strict=True):
        if label is not None:
            groups[label].append(score)
    return {
        label: {"questions": len(scores), "rougeL": asdict(estimate(np.array(scores)))}
        for label, scores in sorted(groups.items(), key=lambda group: -len(group[1]))
    }
