"""What a word was meant to be, judged by the terms of the text that is searched."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from string import ascii_lowercase

from zoomqa.text.kin import is_english
from zoomqa.text.words import is_japanese, stem, tokens_and_terms, words

_LETTERS = range(4, 25)  # A shorter word is one slip away from too many others.
_MOST_MENDED = 8

# For each of some terms, how many of the text's passages hold it.
Holders = Callable[[Sequence[str]], Mapping[str, int]]


def corrections(question: str, holders: Holders) -> dict[str, list[str]]:
    """For a term that is neither English nor in the text, the text's terms that are one slip away.

    The commonest comes first.
    """
    doubtful = _doubtful(question)
    held = holders(list(doubtful)) if doubtful else {}
    corrected = {}
    for term in [term for term in doubtful if not held[term]][:_MOST_MENDED]:
        counts = holders(sorted({stem(word) for word in _slips(doubtful[term])}))
        if meant := [each for each in counts if counts[each]]:
            corrected[term] = sorted(meant, key=lambda each: (-counts[each], each))
    return corrected


def mended(question: str, holders: Holders, text: str) -> str:
    """With each mistyped word as the text spells it."""
    if not (corrected := corrections(question, holders)):
        return question
    doubtful, spelt = _doubtful(question), set(words(text))
    for term, (meant, *_) in corrected.items():
        if slips := [each for each in _slips(doubtful[term]) if each in spelt]:
            word = max(sorted(slips), key=lambda slip: stem(slip) == meant)
            question = re.sub(rf"(?i)\b{doubtful[term]}\b", word, question)
    return question


def _doubtful(question: str) -> dict[str, str]:
    """Terms with their words. A code or an acronym that differs by a letter is another thing."""
    if is_japanese(question):
        return {}
    return {
        term: word.lower()
        for word, term in tokens_and_terms(question)
        if term and not is_english(term)
        if len(word) in _LETTERS and word.isalpha() and not word.isupper()
    }


def _slips(word: str) -> Iterator[str]:
    """One letter dropped, swapped with the next, changed or added. The first is seldom wrong."""
    letters = {*ascii_lowercase, *word}
    for place in range(1, len(word) + 1):
        before, after = word[:place], word[place:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in letters:
            yield before + letter + after[1:]
            yield before + letter + after
