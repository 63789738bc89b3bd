"""The rows of each paper's table, and the passages that its networks are given."""

import random
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from zoomqa import Document
from zoomqa.data.examples import Example
from zoomqa.text.regions import split_regions

WHY = r"(?i)why\b"
WINDOW_WORDS = 650


def window(example: Example) -> Example:
    """About 650 words with the marked section somewhere in them, so its place gives no hint."""
    if not example.evidence:
        return example
    text, generator = example.document.text, random.Random(example.id)
    words, sentences = layout(text)
    start, end = example.evidence[0]
    first, last = bisect_left(words, start), bisect_left(words, end)
    first -= generator.randint(0, max(WINDOW_WORDS - (last - first), 0))
    kept = words[max(min(first, len(words) - WINDOW_WORDS), 0) :][:WINDOW_WORDS]
    spans = [(a, b) for a, b in sentences if a <= kept[-1] and b > kept[0]]
    return cut(example, [(spans[0][0], spans[-1][1])])


@cache
def layout(text: str) -> tuple[list[int], list[tuple[int, int]]]:
    return [word.start() for word in re.finditer(r"\S+", text)], split_regions(text, 0)


def answer_passage(example: Example) -> Example:
    return cut(example, example.evidence) if example.evidence else example


def cut(example: Example, spans: Sequence[tuple[int, int]]) -> Example:
    text = "\n\n".join(example.document.text[start:end] for start, end in spans)
    return replace(example, document=Document(example.document.id, text), evidence=())


@dataclass(frozen=True)
class Table:
    recipe: str
    fixed: dict[str, Any]
    shape: Callable[[Example], Example]
    reported: str  # A pattern for the questions that are scored.
    metrics: tuple[str, ...]
    systems: dict[str, tuple[dict[str, Any], str]]  # Each one's settings and published figures.
    claims: tuple[str, ...] = ()  # These get every seed. The first should beat the rest.
    constant: str = "he was the"  # A floor: words that are common in the training answers.


def conznet(variant: str, sample_size: int) -> dict[str, Any]:
    return {"variant": variant, "sample_size": sample_size}


def why(variant: str, agtd: int = 0) -> dict[str, Any]:
    return {"variant": variant, "agtd": agtd}


ROUGE = ("rouge1", "rouge2", "rougeL")
TABLES = {
    "conznet": Table(
        "conznet", {}, window, "", ("bleu1", "bleu4", "meteor_no_synonyms", "narrativeqa_rougeL"),
        {
            "Baseline 2": (conznet("baseline2", 5), "39.35 / 20.17 / 18.01 / 43.36"),
            "Baseline 1": (conznet("baseline1", 5), "30.22 / 14.43 / 13.36 / 34.40"),
            "ConZNet, 7": (conznet("conznet", 7), "40.80 / 21.14 / 18.67 / 44.01"),
            "ConZNet, 5": (conznet("conznet", 5), "42.76 / 22.49 / 19.24 / 46.67"),
            "ConZNet, 3": (conznet("conznet", 3), "36.21 / 19.33 / 17.77 / 41.23"),
            "ConZNet, 1": (conznet("conznet", 1), "28.97 / 16.70 / 12.39 / 36.02"),
        },
        ("ConZNet, 5", "Baseline 2"),
    ),
    "why": Table(
        "why", {"selector": "all"}, answer_passage, WHY, ROUGE,
        {
            "Ishida-GRU": (why("ishida-gru"), "52.82 / 38.27 / 52.17"),
            "Ishida-LSTM": (why("ishida-lstm"), "52.33 / 37.62 / 51.68"),
            "Ishida-LSTM+AGTD": (why("ishida-lstm", 2000), "54.51 / 40.60 / 53.85"),
            "QryAttn": (why("qryattn"), "52.82 / 38.23 / 52.15"),
            "KVMemNN": (why("kvmemnn"), "52.63 / 38.16 / 51.96"),
            "Proposed": (why("proposed"), "54.83 / 40.60 / 54.17"),
            "Proposed+AvgInit": (why("proposed-avginit"), "55.15 / 40.94 / 54.42"),
            "+AvgInit+KVMemNN": (why("proposed-avginit-kvmemnn"), "54.71 / 40.66 / 54.01"),
            "+AvgInit, no cause labels": (why("no-cause-labels"), "54.75 / 40.66 / 54.04"),
            "+AvgInit, no CNN": (why("no-cnn"), "54.62 / 40.38 / 53.95"),
        },
        ("Proposed+AvgInit", "Ishida-GRU", "+AvgInit, no cause labels", "+AvgInit, no CNN"),
    ),
    "japanese": Table(
        "why", {"selector": "bm25", "sample_size": 2}, lambda example: example, "", ROUGE,
        {
            "Ishida-GRU": (why("ishida-gru"), "52.82 / 38.27 / 52.17"),
            "Proposed+AvgInit": (why("proposed-avginit"), "55.15 / 40.94 / 54.42"),
        },
        constant="年",
    ),
}  # fmt: skip
