"""Whom or what a document's opening says that it is about."""

from collections.abc import Iterable, Sequence

import regex

from zoomqa.documents.editions.edition import Kind, Terms
from zoomqa.documents.editions.marks import marks_of, terms_of
from zoomqa.documents.editions.opening import is_statement
from zoomqa.text.dates import dates_in
from zoomqa.text.words import FUNCTION_WORDS

_APPLIES = r"appl(?:y|ies|icable) (?:only )?(?:to|in|at)"
_NAMES_PARTIES = regex.compile(
    rf"(?i)\b(?:between|{_APPLIES}|covers|made with"
    r"|(?:staff|employees|offices?|customers) (?:\w+ )?(?:in|at|of))\b"
    r"|^\W*(?:for |(?:part(?:y|ies)|supplier|vendor|provider|contractor|client|customer|tenant"
    r"|landlord|employee|company|entity|country|region|site|office|location|property|premises"
    r"|department|product|model|project|subject|re|(?:bill|sold) to):)"
)
_SCOPE = regex.compile(rf"(?i)\b{_APPLIES} ([^.]+)")
_REFERENCE = regex.compile(r"(?i)(?:\b(?:no|number|ref|reference|id)\b[.:]+|#) *(\S*\d\S*)")
_NAMES_AUTHOR = regex.compile(r"(?i)\b(?:owner|author|contact|approver|\w+ed by|from:)")
_CAPITALISED = regex.compile(r"\b\p{Lu}[\p{L}\p{N}]*+(?!:)")
_LETTERHEAD = regex.compile(
    r"\p{Lu}[\w&]*(?: \p{Lu}[\w&]*){0,3} (?:Ltd|Inc|LLC|GmbH|plc|Limited)\.?"
)
_WORD = regex.compile(r"[\p{L}\p{N}]+")


def parties_in(lines: Sequence[str]) -> Terms:
    stated = _capitalised((line for line in lines if _NAMES_PARTIES.search(line)), after=1)
    return stated | _capitalised(filter(_LETTERHEAD.fullmatch, lines[:3]))


def names_in(lines: Sequence[str], kind: Kind) -> Terms:
    """Any word may begin a sentence, but contracts from one template differ in little else."""
    own = [line for line in lines if not _NAMES_AUTHOR.search(line)]
    subtitles = [line for line in own[:1] if not is_statement(line) and not line.endswith(".")]
    names = _capitalised(own, after=0 if kind == "contract" else 1) | _capitalised(subtitles)
    more = (found for line in own for each in (_SCOPE, _REFERENCE) for found in each.findall(line))
    return names | words_in(more)


def words_in(lines: Iterable[str]) -> Terms:
    """The country is "US", and not "us"."""
    words = (word for line in lines for word in _WORD.findall(line))
    return terms_of(" ".join(word for word in words if word not in FUNCTION_WORDS))


def _capitalised(lines: Iterable[str], after: int = 0) -> Terms:
    """From character `after` of each line. Months, and words such as "Draft", are no names."""
    words = set()
    for line in lines:
        for date in reversed(list(dates_in(line))):
            line = line[: date.start] + line[date.end :]
        words.update(_CAPITALISED.findall(line, after))
    names = (word for word in words if word.isupper() or word.lower() not in FUNCTION_WORDS)
    return frozenset(term for word in names for term in marks_of(word).name if len(term) > 1)
