"""Whether an answer's particulars are the evidence's own, and the question's too."""

from collections.abc import Iterator

import regex

from zoomqa.text.literals import CODE, LITERAL
from zoomqa.text.words import FUNCTION_WORDS, stems

_NAME = regex.compile(r"(?<![\p{L}\p{N}])\p{Lu}[\p{L}\p{M}\p{N}]++")
_ASKS_FOR_NAME = regex.compile(r"(?i)\b(?:who|whom|whose|where|which|called|named?)\b")
# As in "Oct-25", "3/10/25" and "FY25".
_SHORT_YEAR = regex.compile(
    r"(?i)\b(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[-/ ]['’]?"
    r"|\d\d?[-/.]\d\d?[-/.]|fy ?)(\d\d)\b"
)
_BEGINS_SENTENCE = regex.compile(r"(?:^|[.!?:]\s)\W*$")


def is_grounded(answer: str, question: str, context: str) -> bool:
    literals = set(LITERAL.findall(context))
    literals |= {literal.lstrip("-") for literal in literals}  # It may have been a dash.
    if not literals.issuperset(LITERAL.findall(answer)):
        return False
    known = set(stems(f"{question} {context}"))
    return all(known.issuperset(stems(name)) for name in _names(answer, question))


def missing_codes(question: str, text: str) -> set[str]:
    """The codes and settings that are asked about, such as `KX-4419`, and that `text` lacks."""
    letters = _letters(text)
    years = {century + year for year in _SHORT_YEAR.findall(text) for century in ("19", "20")}
    return {code for code in CODE.findall(question) if _letters(code) not in letters} - years


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()


def _names(answer: str, question: str) -> Iterator[str]:
    """Any word that begins a sentence has a capital, so there it takes more to be a name."""
    for word in _NAME.finditer(answer):
        if word[0].lower() in FUNCTION_WORDS:
            continue
        is_first = _BEGINS_SENTENCE.search(answer[max(word.start() - 10, 0) : word.start()])
        if not is_first or _ASKS_FOR_NAME.search(question) or not word[0][1:].islower():
            yield word[0]
