"""Query expansion: each of a question's terms, with its synonyms and spelling corrections."""

from collections.abc import Sequence
from itertools import islice

from zoomqa.text.languages import is_foreign
from zoomqa.text.synonyms import synonyms_of
from zoomqa.text.typos import Frequencies, intended_terms

_MAX_TERMS = 400  # With their variants. A long question has words enough of its own.

Variants = dict[str, float]  # The weight of each. The term itself has a weight of 1.


def expand(question: str, terms: Sequence[str], frequencies: Frequencies) -> dict[str, Variants]:
    """Each term with its variants. A mistyped term is replaced by its likeliest correction.

    A passage is to score by the best of a term and its variants, and none of those as rarer than
    the term, so that neither many loose matches nor one odd one outweighs the word that was asked.
    """
    corrected, in_english = intended_terms(question, frequencies), not is_foreign(question)
    found = {}
    for typed in terms:
        term, *others = corrected.get(typed, [typed])
        found[term] = dict.fromkeys(others, 1.0) | (synonyms_of(term) if in_english else {})
    room = max(_MAX_TERMS // max(len(found), 1) - 1, 0)
    return {
        term: dict(islice(((t, weight) for t, weight in variants.items() if t not in found), room))
        for term, variants in found.items()
    }
