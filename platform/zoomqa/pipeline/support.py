"""Which of the regions that were read an answer rests on."""

from dataclasses import replace

from zoomqa.core.answer import AnswerSpan, Evidence
from zoomqa.documents.context import searchable
from zoomqa.documents.regions import Region
from zoomqa.pipeline.select import Candidate
from zoomqa.text.questions import is_yes_or_no
from zoomqa.text.words import content_terms

_LEAST_SHARE = 0.2  # Of an answer's terms, for one more region to count.


def marked(
    candidate: Candidate, question: str, answer: str, span: AnswerSpan | None
) -> list[Evidence]:
    terms = [set(content_terms(searchable(region))) for region in candidate.regions]
    asked = set(content_terms(question))
    order = sorted(range(len(terms)), key=lambda number: -candidate.evidence[number].score)
    chosen = [number for number in order if span and _holds(candidate.regions[number], span)]
    if not chosen and not is_yes_or_no(answer):
        chosen = _covering(set(content_terms(answer)) - asked, terms, order)
    if not chosen:
        chosen = [max(order, key=lambda number: len(terms[number] & asked))]
    return [replace(each, supports=n in chosen) for n, each in enumerate(candidate.evidence)]


def _holds(region: Region, span: AnswerSpan) -> bool:
    return region.document_id == span.document_id and region.start <= span.start < region.end


def _covering(wanted: set[str], terms: list[set[str]], order: list[int]) -> list[int]:
    """Few regions that hold the answer's terms between them, as a list's items do."""
    chosen: list[int] = []
    least = _LEAST_SHARE * len(wanted)
    while wanted:
        best = max(order, key=lambda number: len(terms[number] & wanted))
        if len(terms[best] & wanted) < least:
            break
        chosen.append(best)
        wanted = wanted - terms[best]
    return chosen
