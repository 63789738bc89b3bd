"""Where another document of the evidence says something else of the same thing."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal

import regex

from zoomqa.documents.editions.edition import Edition
from zoomqa.documents.editions.marks import terms_of
from zoomqa.documents.showing.context import searchable, statement
from zoomqa.documents.splitting.regions import Region
from zoomqa.pipeline.versions.comparing import have_other_scopes, is_later, is_newer
from zoomqa.pipeline.versions.cues import version_cues
from zoomqa.text.questions import names_in, verdict_of
from zoomqa.text.words import content_terms

Outcome = Literal["stands", "gives way", "disagree"]

_LEAST_SHARED = 0.6  # Of the shorter sentence's words, apart from the answer.
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: str(value) for value, word in enumerate(_NUMBER_WORDS.split())}
_NUMBERS |= {"fourteen": "14", "fifteen": "15", "twenty": "20", "thirty": "30", "sixty": "60"}
_NUMBER = regex.compile(rf"(?i)\d+(?:[.,:]\d+)*|\b(?:{'|'.join(_NUMBERS)})\b")
_DENIES = regex.compile(r"(?i)\b(?:not?|never|cannot|prohibited|forbidden|banned)\b|n['’]t\b")
# A question has these without meaning any one document.
_ANYONE = terms_of("staff employee company office team our the of and for in to on a")


def conflicting_region(
    question: str, answer: str, support: Region, regions: Sequence[Region]
) -> Region | None:
    """The closest, unless the question is about the support's own document."""
    others = [region for region in regions if region.document_id != support.document_id]
    if not others:
        return None
    asked = set(content_terms(question)) - _ANYONE
    said = set(content_terms(answer)) - asked
    frame = _frame(support) - (set() if verdict_of(answer) else said)
    here = asked & set(content_terms(searchable(support)))
    in_document = asked & _terms_of_document(support, regions)
    close = {}
    for region in others:
        own = _frame(region)
        shared = len(frame & own) / max(min(len(frame), len(own)), 1)
        if (
            shared >= _LEAST_SHARED
            and frame & own & asked
            and here <= _terms_of_document(region, [region])
            and in_document <= _terms_of_document(region, regions)
            and _says_otherwise(region, support, answer)
        ):
            close[region] = (outcome(question, support, region) == "gives way", shared)
    rivals = [r for r in close if outcome(question, support, r) != "stands"]
    return max(rivals, key=close.__getitem__, default=None)


def named_instead(question: str, support: Region, regions: Sequence[Region]) -> str | None:
    """A document whose title has a name that was asked about, where the support's has none."""
    names = set(content_terms(" ".join(names_in(question)))) - _ANYONE
    best = max(regions, key=lambda region: len(names & _terms_of_title(region)))
    if not names & _terms_of_title(best) or names & _terms_of_title(support):
        return None
    return None if names & _terms_of_document(support, regions) else best.document_id


def outcome(question: str, support: Region, rival: Region) -> Outcome:
    """What becomes of an answer that rests on `support`."""
    own, other = support.edition, rival.edition
    cues = {cue.kind for cue in version_cues(question, [support.plain, rival.plain])}
    cues -= {"current"} if "upcoming" in (own.status, other.status) else {"current", "upcoming"}
    is_revised = own.name == other.name and own.version != other.version
    is_record = "record" in (own.kind, other.kind) and not is_revised
    if is_record and (is_later(own, other) or is_later(other, own)):
        return "stands"  # Each is true of its own time.
    if not _prevails(own, other) and not _prevails(other, own):
        return "disagree"
    if cues:
        return "gives way" if cues == {"previous"} and _prevails(own, other) else "stands"
    return "stands" if _prevails(own, other) else "gives way"


def differ(one: str, other: str) -> bool:
    """Of two answers. "$55 a day" and "55 dollars daily" don't."""
    if verdict_of(one) and verdict_of(other):
        return verdict_of(one) != verdict_of(other)
    if (numbers := _numbers(one)) and (others := _numbers(other)):
        return not (numbers <= others or others <= numbers)
    if bool(_DENIES.search(one)) != bool(_DENIES.search(other)):
        return True
    first, second = set(content_terms(one)), set(content_terms(other))
    return 2 * len(first & second) <= min(len(first), len(second))


def _prevails(one: Edition, other: Edition) -> bool:
    is_comparable = one.in_force != other.in_force and not (one.parties or other.parties)
    if have_other_scopes(one, other) and not is_comparable:
        return False
    if one.in_force != other.in_force:
        return one.in_force
    # Two documents number their versions each in its own way.
    return is_newer(one, other) if one.name == other.name else is_later(one, other)


def _says_otherwise(region: Region, support: Region, answer: str) -> bool:
    """Only then is it worth a reading."""
    own, other = statement(support), statement(region)
    if bool(_DENIES.search(own)) != bool(_DENIES.search(other)):
        return True
    if numbers := _numbers(own) & _numbers(answer):
        return bool(_numbers(other)) and not numbers <= _numbers(other)
    taken = set(content_terms(answer)) & set(content_terms(own))
    return not taken <= set(content_terms(other))


def _frame(region: Region) -> set[str]:
    return set(content_terms(_NUMBER.sub(" ", f"{region.block.lead} {statement(region)}")))


def _terms_of_document(region: Region, regions: Sequence[Region]) -> set[str]:
    """Those that name it, and those of what was read of it."""
    edition = region.edition
    own = [r for r in regions if r.document_id == region.document_id]
    texts = [edition.label, *(" ".join([*r.block.headings, searchable(r)]) for r in own)]
    return {*content_terms(" ".join(texts)), *edition.place, *edition.parties}


def _terms_of_title(region: Region) -> frozenset[str]:
    return terms_of(f"{region.edition.title} {PurePath(region.document_id).stem}")


def _numbers(text: str) -> set[str]:
    found = (_NUMBERS.get(number.lower(), number) for number in _NUMBER.findall(text))
    return {regex.sub(r",|[.:]00?$", "", number) for number in found}
