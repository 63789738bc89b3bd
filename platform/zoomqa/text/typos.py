"""Spelling correction for a question, by the terms of the text that is searched."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from string import ascii_lowercase

from zoomqa.text.synonyms import is_english
from zoomqa.text.words import is_japanese, stem, tokens_and_terms, words

_LETTERS = range(4, 25)  # A shorter word is one edit away from too many others.
_MAX_CORRECTED = 8

# For each of some terms, how many of the text's passages hold it.
Frequencies = Callable[[Sequence[str]], Mapping[str, int]]


def intended_terms(question: str, frequencies: Frequencies) -> dict[str, list[str]]:
    """For a term that is neither English nor in the text, the text's terms that are one edit away.

    The commonest comes first.
    """
    suspects = _suspects(question)
    held = frequencies(list(suspects)) if suspects else {}
    corrected = {}
    for term in [term for term in suspects if not held[term]][:_MAX_CORRECTED]:
        counts = frequencies(sorted({stem(word) for word in _edits(suspects[term])}))
        if meant := [each for each in counts if counts[each]]:
            corrected[term] = sorted(meant, key=lambda each: (-counts[each], each))
    return corrected


def without_typos(question: str, frequencies: Frequencies, text: str) -> str:
    """With each mistyped word as the text spells it."""
    if not (corrected := intended_terms(question, frequencies)):
        return question
    suspects, spelt = _suspects(question), set(words(text))
    for term, (meant, *_) in corrected.items():
        if edits := [each for each in _edits(suspects[term]) if each in spelt]:
            word = max(sorted(edits), key=lambda edit: stem(edit) == meant)
            question = re.sub(rf"(?i)\b{suspects[term]}\b", word, question)
    return question


def _suspects(question: str) -> dict[str, str]:
    """Terms with their words. A code or an acronym that differs by a letter is another thing."""
    if is_japanese(question):
        return {}
    return {
        term: word.lower()
        for word, term in tokens_and_terms(question)
        if term and not is_english(term)
        if len(word) in _LETTERS and word.isalpha() and not word.isupper()
    }


def _edits(word: str) -> Iterator[str]:
    """One letter dropped, swapped with the next, changed or added. The first is seldom wrong."""
    letters = {*ascii_lowercase, *word}
    for place in range(1, len(word) + 1):
        before, after = word[:place], word[place:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in letters:
            yield before + letter + after[1:]
            yield before + letter + after
