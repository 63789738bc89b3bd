"""Words that name a document choose the document, and say nothing of where in it to look."""

from dataclasses import replace
from pathlib import PurePath

import regex

from zoomqa.documents.query import Query
from zoomqa.text.words import content_terms

_WORD = regex.compile(r"[\p{L}\p{N}]+")
# A word with a capital that doesn't begin the question, with the "at" before it or the "'s" after.
_NAME = regex.compile(
    r"\s(?:(?:at|in|for|of|from|with|to|on|by) )?"
    r"(?P<name>[\p{Lu}\d]\w*\p{L}\w*(?:[-./]\w+)*)(?:['’]s)?"
)


def without_document_name(query: Query) -> Query:
    """Or "When is payday at Acme?" is drawn to every sentence of Acme's handbook that says "Acme".

    Among several documents the name is needed, and stays.
    """
    ids = {passage.document_id for passage in query.passages}
    if len(ids) != 1:
        return query
    names = _words(PurePath(ids.pop()).stem)
    rest = _NAME.sub(lambda word: "" if _words(word["name"]) <= names else word[0], query.question)
    return replace(query, question=rest) if content_terms(rest) else query


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))
