"""Whether an answer's particulars are the evidence's own, and where in a document it stands."""

from collections.abc import Iterator

import regex

from zoomqa.core.answer import AnswerSpan
from zoomqa.documents.shown import Shown
from zoomqa.pipeline.select import Candidate
from zoomqa.text.literals import LITERAL
from zoomqa.text.words import FUNCTION_WORDS, is_japanese, stems

UNGROUNDED_CONFIDENCE = 0.1  # The most that an answer with a made-up number or name can have.

_NAME = regex.compile(r"(?<![\p{L}\p{N}])\p{Lu}[\p{L}\p{M}\p{N}]++")
_ASKS_FOR_NAME = regex.compile(r"(?i)\b(?:who|whom|whose|where|which|called|named?)\b")
_SETTING = regex.compile(r"\b[a-zA-Z][a-zA-Z0-9]*+(?:_[a-zA-Z0-9]++)++|(?<![\w-])--[a-z][\w-]++")
_BEGINS_SENTENCE = regex.compile(r"(?:^|[.!?:]\s)\W*$")


def is_grounded(answer: str, question: str, context: str) -> bool:
    literals = set(LITERAL.findall(context))
    literals |= {literal.lstrip("-") for literal in literals}  # It may have been a dash.
    if not literals.issuperset(LITERAL.findall(answer)):
        return False
    known = set(stems(f"{question} {context}"))
    return all(known.issuperset(stems(name)) for name in _names(answer, question))


def is_about_another(question: str, context: str) -> bool:
    """True if `max_size` is asked about, and the evidence names only others, such as `min_size`."""
    asked = _SETTING.findall(question)
    if not asked or not _SETTING.search(context):
        return False
    evidence = _letters(context)
    return not any(_letters(name) in evidence for name in asked)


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


def span_of(answer: str, candidate: Candidate) -> AnswerSpan | None:
    """In the best region that holds it, or else in a region's heading, lead-in or header."""
    pairs = zip(candidate.regions, candidate.evidence, strict=True)
    regions = [region for region, _ in sorted(pairs, key=lambda pair: -pair[1].score)]
    places = [(r.document_id, r.start, r.text, r.markup) for r in regions]
    places += [(r.document_id, start, text, ()) for r in regions for start, text in r.around]
    for pattern in _patterns(answer):
        for document_id, offset, source, markup in places:
            shown = Shown(source, offset, markup)
            if found := pattern.search(shown.text):
                start, end = shown.source_span(*found.span())
                return AnswerSpan(document_id, start, end, source[start - offset : end - offset])
    return None


def _patterns(answer: str) -> Iterator[regex.Pattern]:
    """As it is; then less the capital and the full stop that a reader may have given it."""
    for text, flags in ((answer, 0), (answer.rstrip(". "), regex.IGNORECASE)):
        if words := text.split():
            body = r"\s+".join(map(regex.escape, words))
            if not is_japanese(text):  # Not inside a word, nor inside a number.
                body = rf"(?<!\w(?=\w)|\d[.,](?=\d)){body}(?!(?<=\w)\w|(?<=\d)[.,]\d)"
            yield regex.compile(body, flags, cache_pattern=False)
