"""How well a system tells when the document doesn't answer, and what that costs it."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from zoomqa.core.answer import Answer
from zoomqa.data.examples import Example
from zoomqa.metrics.confidence import RIGHT_FROM, auroc
from zoomqa.metrics.intervals import estimate
from zoomqa.metrics.rouge import rouge


def abstention(examples: Sequence[Example], answers: Sequence[Answer]) -> dict[str, Any]:
    """Each figure is there if it can be known from these answers."""
    pairs = list(zip(examples, answers, strict=True))
    answerable = [answer for example, answer in pairs if example.answers]
    unanswerable = [answer for example, answer in pairs if not example.answers]
    right = [answer for example, answer in pairs if example.answers and _is_right(example, answer)]
    report: dict[str, Any] = {}
    if unanswerable:
        report["unanswerable_refused"] = _refused(unanswerable)
    if answerable:
        report["answerable_refused"] = _refused(answerable)
    # Another system may not say what it withheld.
    if right and (any(a.withheld for a in answers) or all(a.answer for a in answerable)):
        report["right_withheld"] = _refused(right)
    if answerable and unanswerable:
        higher, lower = (np.array([a.confidence for a in g]) for g in (answerable, unanswerable))
        report["auroc"] = asdict(auroc(higher, lower))
    return report


def _is_right(example: Example, answer: Answer) -> bool:
    return rouge(answer.answer or answer.withheld or "", example.answers)["rougeL"] >= RIGHT_FROM


def _refused(answers: Sequence[Answer]) -> dict[str, float]:
    refused = np.array([not answer.answer for answer in answers])
    return {"count": int(refused.sum()), "of": len(answers), **asdict(estimate(refused))}
