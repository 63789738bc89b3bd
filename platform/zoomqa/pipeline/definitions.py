"""An agreement's defined terms. "The General Cap" answers nothing, until one knows what it is."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from zoomqa.core.answer import Alternative, Evidence
from zoomqa.selectors.base import Ranking
from zoomqa.text.words import content_terms

_DEFINING = re.compile(
    r"(?:\(?\w{1,3}[.)][\d.]* )?"  # A clause's number.
    r"[\"“'‘]?([A-Z][\w -]{1,60}?)[\"”'’]? (?:shall mean|means)\b(?! that)"
)


class Definition(NamedTuple):
    term: list[str]  # Its stems, so that a plural is the same term.
    text: str
    evidence: Evidence


def definitions_for(ranking: Ranking, picks: Sequence[int]) -> list[Definition]:
    """Those of the terms that the picks use."""
    used = " ".join(ranking.regions[pick].plain for pick in picks)
    return [
        Definition(term, region.plain, *ranking.evidence([number]))
        for number, region in enumerate(ranking.regions)
        if (match := _DEFINING.match(region.plain))
        and match[1] in used
        and (term := content_terms(match[1]))
    ]


def with_definition(answer: Alternative, definitions: Sequence[Definition]) -> Alternative:
    """If it is only a term, which its document defines once and in another sentence."""
    support = {(each.document_id, each.start) for each in answer.evidence if each.supports}
    term, documents = content_terms(answer.answer), {document for document, _ in support}
    own = [d for d in definitions if d.term == term and d.evidence.document_id in documents]
    if len(own) != 1 or (place := (own[0].evidence.document_id, own[0].evidence.start)) in support:
        return answer
    others = [each for each in answer.evidence if (each.document_id, each.start) != place]
    evidence = [*others, replace(own[0].evidence, supports=True)]
    return replace(answer, answer=f"{answer.answer.rstrip('.')}. {own[0].text}", evidence=evidence)
