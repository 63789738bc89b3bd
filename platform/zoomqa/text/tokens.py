"""Text as the papers' networks read and write it: words and marks, in lower case."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from zoomqa.text.words import is_japanese, tokens_and_terms

_NEEDLESS_SPACE = regex.compile(
    r" (?=[.,;:!?)%'’-])|(?<=[($-]) |(?<=\w ['’]) (?=(?:s|t|d|m|ll|re|ve)\b)|(?<=\d [.,:]) (?=\d)"
)


@dataclass(frozen=True)
class Tokens:
    spellings: tuple[str, ...]
    words: tuple[str, ...]
    terms: tuple[str | None, ...]  # Only content words have one.


@dataclass(frozen=True)
class Text:
    """A string that keeps its tokens, also through a pickle, so that it is tokenised once."""

    raw: str

    @cached_property
    def tokens(self) -> Tokens:
        spellings, terms = zip(*(tokens_and_terms(self.raw) or [("", None)]), strict=True)
        return Tokens(spellings, tuple(spelling.lower() for spelling in spellings), terms)

    @property
    def words(self) -> tuple[str, ...]:
        return self.tokens.words


def terms_of(texts: Iterable[Text]) -> set[str]:
    return {term for text in texts for term in text.tokens.terms if term}


def spell(words: Sequence[str], sources: Sequence[Text]) -> str:
    """Joins words into text, each with the capitals that it always has in `sources`."""
    spellings: dict[str, str] = {}
    for source in sources:
        for word, spelling in zip(source.words, source.tokens.spellings, strict=True):
            if word not in spellings or spelling == word:
                spellings[word] = spelling
    spelled = [spellings.get(word, word) for word in words]
    if is_japanese("".join(source.raw for source in sources)):
        return regex.sub(r"(?<![A-Za-z]) | (?![A-Za-z])", "", " ".join(spelled))
    return _NEEDLESS_SPACE.sub("", " ".join(spelled)).strip()
