"""Keeping whole documents back from training."""

import random
from collections import Counter
from collections.abc import Sequence, Set
from typing import NamedTuple

from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example
from zoomqa.documents.document import Document


class Splits(NamedTuple):
    train: list[Example]
    val: list[Example]  # These choose the model.
    test: list[Example]  # These only measure it. There are none if no document is left for them.


def split(
    examples: Sequence[Example], val: Sequence[Example], val_share: float, test_share: float
) -> Splits:
    """Without `val`, it is split off too."""
    train = list(examples)
    if not val:
        spare = 2 if test_share else 1  # A document to train on, and one to test on.
        train, val = _held_out(train, val_share * len(examples), set(), spare)
    if not val:
        raise ZoomQAError(
            "the questions are about one document, so none can be kept back; give --val"
        )
    texts = {document.text for document in documents_of(val)}
    train, test = _held_out(train, test_share * len(examples), texts, 1)
    return Splits(train, list(val), test)


def documents_of(examples: Sequence[Example]) -> set[Document]:
    return {example.document for example in examples}


def _held_out(
    examples: list[Example], room: float, barred: Set[str], spare: int
) -> tuple[list[Example], list[Example]]:
    """The rest, and about `room` questions. Documents go by their text, so copies stay together."""
    sizes = Counter(example.document.text for example in examples)
    answered = list(dict.fromkeys(e.document.text for e in examples if e.answers))
    texts = [text for text in answered if text not in barred]
    if len(answered) < 2 or not texts or not room:
        return examples, []
    held: set[str] = set()
    for text in random.Random(0).sample(texts, len(texts)):
        if sizes[text] <= room and len(held) < len(answered) - spare:
            held.add(text)
            room -= sizes[text]
    held = held or {min(texts, key=sizes.__getitem__)}
    rest = [example for example in examples if example.document.text not in held]
    return rest, [example for example in examples if example.document.text in held]
