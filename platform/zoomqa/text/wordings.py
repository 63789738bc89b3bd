"""A question's terms, each with the others that a text may have in its place."""

from collections.abc import Sequence
from itertools import islice

from zoomqa.text.kin import kin_of
from zoomqa.text.languages import is_foreign
from zoomqa.text.typos import Holders, corrections

_MOST_TERMS = 400  # With their stand-ins. A long question has words enough of its own.

StandIns = dict[str, float]  # What each is worth, where the term itself is worth 1.


def wordings(question: str, terms: Sequence[str], holders: Holders) -> dict[str, StandIns]:
    """A mistyped term gives way to its likeliest correction.

    A passage is to score by the best of a term and its stand-ins, and none of those as rarer than
    the term, so that neither many loose matches nor one odd one outweighs the word that was asked.
    """
    corrected, in_english = corrections(question, holders), not is_foreign(question)
    found = {}
    for typed in terms:
        term, *others = corrected.get(typed, [typed])
        found[term] = dict.fromkeys(others, 1.0) | (kin_of(term) if in_english else {})
    room = max(_MOST_TERMS // max(len(found), 1) - 1, 0)
    return {
        term: dict(islice(((t, worth) for t, worth in own.items() if t not in found), room))
        for term, own in found.items()
    }
