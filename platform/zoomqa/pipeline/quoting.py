"""When the document's own words are a better answer than a reader's."""

import re
from dataclasses import replace
from itertools import compress

from zoomqa.core.answer import Reading
from zoomqa.documents.regions import Region
from zoomqa.pipeline.reasons import cause_if_effect
from zoomqa.pipeline.select import Candidate
from zoomqa.text.questions import asks_why, asks_yes_or_no, gives_no_reason
from zoomqa.text.words import content_terms

UNSURE = 0.65  # A small reader that copies its answer is surer than this; one that guesses is not.

_ASKS_HOW_TO = re.compile(r"(?i)\W*how (?:do|can|should|would|to)\b")
_ASKS_FOR_EXPLANATION = re.compile(r"(?i)\W*(?:why|how(?! many| much| long| old))\b")
_EXCLUDES = re.compile(
    r"(?i)\b(?:non-?goals?|out of scope|exclu(?:sions?|ded)|unsupported|prohibited|forbidden"
    r"|not (?:cover|support|includ|allow|permit)\w*)\b"
)
_COMMENT = re.compile(r"\s*(?:#|//) ")
_MOST_COMMAND_LINES = 2
_MOST_QUOTED_WORDS = 40
_SAME_QUESTION = 0.75


def best_sentence(candidate: Candidate) -> Reading:
    scores = [evidence.score for evidence in candidate.evidence]
    # A policy's scores are probabilities already, and BM25's are not.
    return Reading(candidate.best.plain, max(scores) / max(sum(scores), 1))


def quoted_if_unsure(reading: Reading, question: str, candidate: Candidate) -> Reading:
    """For a command or an FAQ's reply, which the document's structure marks as the answer.

    And for a yes or a no that might as well be the other, or a reason that is none.
    """
    if reading.doubt == 1:  # It said outright that there is no answer.
        return reading
    if asks_why(question) and (cause := cause_if_effect(question, reading.text, candidate.regions)):
        return replace(reading, text=cause)
    if gives_no_reason(question, reading.text):
        return replace(reading, text=_reply(question, candidate) or _reason(question, candidate))
    is_verdict = asks_yes_or_no(question) and bool(reading.text)
    if is_verdict and _rules_out(candidate.best, question):
        return replace(reading, text="no")
    if reading.confidence >= UNSURE:
        return reading
    if is_verdict:
        return replace(reading, text=candidate.best.plain)
    text = _command(question, candidate) or _reply(question, candidate)
    if not text:
        return reading
    certainty = _certainty(candidate, text)
    return replace(reading, text=text, confidence=max(reading.confidence, certainty))


def _certainty(candidate: Candidate, quotation: str) -> float:
    """The selector's, of what is quoted, and of the best region with its lead or what it leads."""
    best, scores = candidate.best, [evidence.score for evidence in candidate.evidence]
    own = (
        region is best
        or region.plain in quotation
        or region.block.lead == best.plain
        or region.plain == best.block.lead
        for region in candidate.regions
    )
    return sum(compress(scores, own)) / max(sum(scores), 1)


def _rules_out(region: Region, question: str) -> bool:
    """For an item under "Non-goals" or "Not covered:", which alone would read as a yes."""
    label = region.block.lead or "".join(region.block.headings[-1:])
    if region.block.kind != "item" or not _EXCLUDES.search(label) or _EXCLUDES.search(question):
        return False
    listed = set(content_terms(region.plain))
    return len(listed & set(content_terms(question))) > len(listed) / 2


def _reason(question: str, candidate: Candidate) -> str:
    """The likeliest region that says more than the question does, if there is one."""
    pairs = zip(candidate.evidence, candidate.regions, strict=True)
    texts = (region.plain for _, region in sorted(pairs, key=lambda pair: -pair[0].score))
    return next((text for text in texts if not gives_no_reason(question, text)), "")


def _command(question: str, candidate: Candidate) -> str:
    if not _ASKS_HOW_TO.match(question):
        return ""
    best = candidate.best
    for region in candidate.regions:
        if region.block.kind == "code" and (region is best or region.block.lead == best.plain):
            lines = [line for line in region.text.splitlines() if not _COMMENT.match(line)]
            if len(lines) <= _MOST_COMMAND_LINES:
                return "\n".join(line.strip() for line in lines).removeprefix("$ ")
    return ""


def _reply(question: str, candidate: Candidate) -> str:
    best = candidate.best
    if not _ASKS_FOR_EXPLANATION.match(question) or not _is_asked_above(best, question):
        return ""
    words: list[str] = []
    for region in candidate.regions:
        if (region.document_id, region.block.headings) == (best.document_id, best.block.headings):
            if words and len(words) + len(region.plain.split()) > _MOST_QUOTED_WORDS:
                break
            words += region.plain.split()
    return " ".join(words)


def _is_asked_above(region: Region, question: str) -> bool:
    heading = "".join(region.block.headings[-1:])
    asked, headed = ({t for t in content_terms(s) if not t.isdigit()} for s in (question, heading))
    return heading.endswith("?") and len(asked & headed) > _SAME_QUESTION * len(asked | headed)
