"""Which of the regions that were read an answer rests on, and where in them it stands."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import regex

from zoomqa.core.answer import AnswerSpan, Evidence
from zoomqa.documents.showing.context import searchable
from zoomqa.documents.showing.shown import Shown
from zoomqa.documents.splitting.regions import Region
from zoomqa.pipeline.select import Candidate
from zoomqa.selectors.base import Ranking
from zoomqa.text.questions import is_yes_or_no, without_verdict
from zoomqa.text.words import content_terms, is_japanese

_LEAST_SHARE = 0.2  # Of an answer's terms, for one more region to count.


def support_of(
    candidate: Candidate, question: str, answer: str
) -> tuple[list[Region], AnswerSpan | None]:
    """Where several regions hold the answer's words, the one that is about the question counts."""
    asked = set(content_terms(question))
    terms = {region: set(content_terms(searchable(region))) for region in candidate.regions}
    scores = dict(zip(candidate.regions, (e.score for e in candidate.evidence), strict=True))
    regions = sorted(terms, key=lambda r: (-len(terms[r] & asked), -scores[r]))
    if is_yes_or_no(answer):
        return regions[:1], None
    span = _span_of(answer, regions)
    support = [region for region in regions if span and _holds(region, span)]
    wanted = set(content_terms(without_verdict(answer))) - asked
    least = _LEAST_SHARE * len(wanted)
    # Else few regions that hold the answer's terms between them, as a list's items do.
    wanted = set() if support else wanted
    while wanted and (holding := [r for r in regions if len(terms[r] & wanted) >= least]):
        best = max(holding, key=lambda region: len(terms[region] & (wanted | asked)))
        support.append(best)
        wanted, asked = wanted - terms[best], asked - terms[best]
    return support or regions[:1], span


def marked(candidate: Candidate, support: Sequence[Region]) -> list[Evidence]:
    pairs = zip(candidate.evidence, candidate.regions, strict=True)
    return [replace(evidence, supports=region in support) for evidence, region in pairs]


def evidence_of(regions: Sequence[Region]) -> list[Evidence]:
    """For an answer that rests on all of them, and that no selector picked."""
    evidence = Ranking(regions, np.ones(len(regions))).evidence(range(len(regions)))
    return [replace(each, supports=True) for each in evidence]


def _holds(region: Region, span: AnswerSpan) -> bool:
    return region.document_id == span.document_id and region.start <= span.start < region.end


def _span_of(answer: str, regions: Sequence[Region]) -> AnswerSpan | None:
    """In the first region that holds it, or else in a region's heading, lead-in or header."""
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
            if len(words) > 2 and words[0].lower() == "the":  # The document may have "its".
                article, rest = body.split(r"\s+", 1)
                body = rf"(?:{article}\s+)?{rest}"
            if not is_japanese(text):  # Not inside a word, nor inside a number.
                body = rf"(?<!\w(?=\w)|\d[.,](?=\d)){body}(?!(?<=\w)\w|(?<=\d)[.,]\d)"
            yield regex.compile(body, flags, cache_pattern=False)
