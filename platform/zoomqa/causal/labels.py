"""The question and cause labels of Iida et al. (eq. 4). Only content words get them."""

from collections.abc import Iterable
from dataclasses import dataclass

from zoomqa.answer import Cause
from zoomqa.text.words import content_terms, words_and_terms


@dataclass(frozen=True)
class LabelledWord:
    word: str
    in_question: bool
    in_cause: bool


def cause_terms(causes: Iterable[Cause]) -> set[str]:
    return {term for cause in causes for term in content_terms(cause.cause)}


def label_words(passage: str, question: str, causes: Iterable[Cause]) -> list[LabelledWord]:
    asked, known = set(content_terms(question)), cause_terms(causes)
    return [
        LabelledWord(word, term in asked, term in known) for word, term in words_and_terms(passage)
    ]
