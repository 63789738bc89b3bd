"""AGTD: training questions made from causal relations (Ishida et al. 2018).

The effect becomes a why-question, the cause its answer, and the text around them the passage.
"""

import logging
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from zoomqa.causal.recogniser import Recogniser
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.examples import Example
from zoomqa.documents.document import Document
from zoomqa.index.index import Index
from zoomqa.text.regions import split_regions
from zoomqa.text.words import is_japanese

logger = logging.getLogger(__name__)

_SENTENCES_AROUND = 3
_SEARCHED_TOGETHER = 256

Made = tuple[str, str, Document]  # A cause, its effect, and the passage.


def generated_examples(
    count: int, train: Sequence[Example], val: Sequence[Example], index: Index | None
) -> list[Example]:
    """From the index, or else from the training documents. A smaller `count` gives a prefix."""
    held_out = [" ".join(document.text.split()) for document in {e.document for e in val}]
    made = (
        (cause, effect, passage)
        for cause, effect, passage in (_indexed(index) if index else _own(train))
        if not any(cause in text and effect in text for text in held_out)
    )
    examples = [_example(number, *each) for number, each in enumerate(islice(made, count))]
    if not examples:
        raise ZoomQAError("agtd needs causal relations, and there are none outside --val's text")
    logger.info("made %d training questions from causal relations", len(examples))
    return examples


def _example(number: int, cause: str, effect: str, passage: Document) -> Example:
    question = f"なぜ{effect}のですか？" if is_japanese(effect) else f"Why {effect.rstrip('.')}?"
    return Example(f"agtd-{number}", question, passage, (cause,))


def _own(train: Sequence[Example]) -> Iterator[Made]:
    recogniser, documents = Recogniser.load(), list(dict.fromkeys(e.document for e in train))
    for document in (documents[n] for n in np.random.default_rng(0).permutation(len(documents))):
        sentences = split_regions(document.text, 0)
        starts = [start for start, _ in sentences]
        for relation in recogniser.find(document.text, sentences):
            middle = int(np.searchsorted(starts, relation.cause_span[0], side="right")) - 1
            around = sentences[max(middle - _SENTENCES_AROUND, 0) : middle + _SENTENCES_AROUND + 1]
            passage = Document(document.id, document.text[around[0][0] : around[-1][1]])
            yield " ".join(relation.cause.split()), " ".join(relation.effect.split()), passage


def _indexed(index: Index) -> Iterator[Made]:
    """A pair that came from a file has no text around it, and is its own passage."""
    relations = index.relations()
    while batch := list(islice(relations, _SEARCHED_TOGETHER)):
        found = index.passages([f"{cause} {effect}" for cause, effect in batch], limit=1)
        for (cause, effect), passages in zip(batch, found, strict=True):
            texts = (Document(p.document_id, " ".join(p.text.split())) for p in passages)
            alone = Document(effect, f"{cause} {effect}")
            yield cause, effect, next((each for each in texts if cause in each.text), alone)
