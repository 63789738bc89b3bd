"""Words that name a document choose the document, and say nothing of where in it to look."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePath

import regex

from zoomqa.documents.query import Query
from zoomqa.text.words import FUNCTION_WORDS, content_terms

_WORD = regex.compile(r"[\p{L}\p{N}]+")
# A word, with the "at" before it or the "'s" after.
_MENTION = regex.compile(
    r"(?:^|\s)(?:(?:at|in|for|of|from|with|to|on|by) )?"
    r"(?P<name>\w+\p{L}\w*(?:[-./]\w+)*)(?:['’]s)?"
)
_OPENING_CHARACTERS = 200  # Where a title names its firm or its product.
_SAMPLED_CHARACTERS = 20_000  # In which to see how a word is spelt.


@dataclass(frozen=True)
class DocumentNames:
    rest: str  # The question without the names.
    mentions: Counter[str]  # How many of the names each document bears.

    @classmethod
    def of(cls, query: Query) -> "DocumentNames":
        """Or "When is payday at Acme?" is drawn to every sentence of the handbook with "Acme"."""
        texts = {p.document_id: p.text[:_SAMPLED_CHARACTERS] for p in reversed(query.passages)}
        titles = {
            id_: _words(f"{PurePath(id_).stem} {text[:_OPENING_CHARACTERS]}") - FUNCTION_WORDS
            for id_, text in texts.items()
        }
        mentions: Counter[str] = Counter()

        def unless_a_name(mention: regex.Match[str]) -> str:
            word = mention["name"]
            is_marked = mention.start("name") > 0 and not word[0].islower()
            bearers = [
                id_
                for id_, title in titles.items()
                if _words(word) <= title and (is_marked or _is_proper(word, texts[id_]))
            ]
            mentions.update(bearers)
            return "" if bearers else mention[0]

        rest = _MENTION.sub(unless_a_name, query.question).lstrip(" ,:")
        return cls(rest if content_terms(rest) else query.question, mentions)


def without_document_name(query: Query) -> Query:
    """For a selector that has one look. Among several documents it needs the name.

    A reader that takes sentences was trained and calibrated on picks for the whole question.
    """
    if not query.words or len({passage.document_id for passage in query.passages}) != 1:
        return query
    return replace(query, question=DocumentNames.of(query).rest)


def _is_proper(word: str, text: str) -> bool:
    """Whether the text gives it a capital in the middle of a sentence, and never goes without."""
    spellings = regex.findall(rf"(?<=\p{{Ll}} )(?i:{regex.escape(word)})\b", text)
    return bool(spellings) and not any(spelling.islower() for spelling in spellings)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
