"""Which training questions a reader should refuse."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from zoomqa.data.examples import Example
from zoomqa.data.items import Item
from zoomqa.text.questions import is_yes_or_no
from zoomqa.text.tokens import Text
from zoomqa.text.words import content_terms

_LEAST_SEEN = 0.4  # Of an answer's terms.


def without_unseen_answers(items: Sequence[Item], examples: Sequence[Example]) -> list[Item]:
    """Where the selector missed the answer, to teach it would teach the reader to invent."""
    folded = cache(_folded)
    return [
        replace(item, answers=()) if _was_missed(item, folded(example.document.text)) else item
        for item, example in zip(items, examples, strict=True)
    ]


def refusing(items: Sequence[Item], refusal: str) -> list[Item]:
    """Gives those without an answer the reader's word for that."""
    return [item if item.answers else replace(item, answers=(Text(refusal),)) for item in items]


def _was_missed(item: Item, document: str) -> bool:
    """Only an answer in the document's own words can be known to be missing."""
    seen = set(content_terms(item.context))
    for answer in item.references:
        terms = set(content_terms(answer))
        if is_yes_or_no(answer) or len(terms & seen) >= _LEAST_SEEN * len(terms):
            return False
    return any(_folded(answer) in document for answer in item.references)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())
