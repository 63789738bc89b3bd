"""What lines such as "Version 2, effective 1 March 2025" and "This replaces ..." state."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zoomqa.documents.editions.edition import Marks, Status
from zoomqa.documents.editions.kinds import STANDING
from zoomqa.documents.editions.marks import (
    STATUS,
    VERSION,
    least_current,
    marks_of,
    status_named,
    version_in,
    version_order,
)
from zoomqa.text.dates import When, dates_in

_ENDED = r"(?:super[sc]eded|replaced|withdrawn|retired|archived|expired)"
_REPLACES = re.compile(
    r"(?i)\b(?:super[sc]edes?|replaces?)\b:? *((?:(?! and (?:is|takes|applies)\b)[^;()]){1,120}?)"
    r"(?=\. |\.?$|[;()]|,? and (?:is|takes|applies)\b|,? (?:with effect|as of|from|which)\b)"
)
_SUCCESSOR = re.compile(
    r"(?i)(?:(?<=seded )|(?<=ceded )|(?<=replaced ))(?:by|with)\b.*"
    r"|\b(?:see |refer to |previous version:).*"
)
_NOTHING = re.compile(r"(?i)[\w ]+: *(?:n/?a|none|nil|-|—)?\W*$")
# Words such as "backup" and "new" also begin lines that are about other things.
_PLAIN = "super[sc]eded|replaced|obsolete|outdated|deprecated|withdrawn|archived|(?:final )?draft"
_THIS = (
    rf"^\W*(?:\w+: )?(?:this|these)(?:(?: [\w.]+){{0,3}}? (?:{STANDING}|document|version|edition"
    r"|revision|page|copy|file|list|memo|notice|agreement|contract)(?: [\d.]+)?)?"
)
_STATES_STATUS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"^\W*(?:(?:note|notice|warning|important)\W+)?({_PLAIN})"
        r"(?: *$|[.!:,*\])]| +[^\w\s]| (?:by|on|as|in|since|version|v?\d))",
        rf"^\W*(?=(?-i:[A-Z]{{2}}))(?!backup|new)({STATUS})(?: *$| *[^\w\s])",
        r"^\W*(current|old|final|expired|no longer [\w ]+)(?: version| policy| copy)?\W*$",
        rf"\bstatus\W+({STATUS})\b",
        rf"{_THIS} (?:is|are|was|were|ha(?:s|ve)(?: now)?(?: been)?)(?: now)?(?: an?| the)? "
        rf"(?!new|updated|revised|in effect|in force)({STATUS})\b"
        r"(?! (?:annually|each|every|when|if)\b)",
        rf"{_THIS} (no longer applies)",
        rf"^\W*(?:version|rev|v\d|effective|valid|date)[^()]*?[-–—(,] *({STATUS})\)?\.?$",
    )
]
# The words before a date tell what it is the date of. Of several, the first kind is the document's.
_LEADS = {
    "other": r"\bnext\b|\breview(?! of)(?!ed)|\bdue\b|\bbirth\b|\bdeadline\b",
    "until": rf"\b(?:until|till|through|expir\w+|ends?|{_ENDED})\b|^ *(?:to|-|–) *$|\bvalid to\b",
    "effective": r"\beffect|\b(?:valid|force|as of|as at|commence\w*|appl(?:ies|y|icable) from)\b",
    "revised": r"\b(?:updated?|revised|modified|amended|reviewed)\b",
    "written": r"\b(?:dated?|issued?|published|adopted|approved|version|v\d+|rev\w*)\b|^\W*$",
}
_LEAD_CHARACTERS = 40


@dataclass(frozen=True)
class Stated:
    version: str
    status: Status
    when: When | None
    is_effective: bool
    until: When | None
    replaces: tuple[Marks, ...]


def stated_in(lines: Sequence[str]) -> Stated:
    lines = [line for line in lines if not _NOTHING.fullmatch(line)]
    replaces = tuple(marks_of(found) for line in lines for found in _REPLACES.findall(line))
    lines = [_REPLACES.sub("", line) for line in lines]
    versions = [_own_version(_SUCCESSOR.sub("", line)) for line in lines]
    version = max(versions, key=version_order, default="")
    # The other rows of a table of revisions tell of the past.
    lines = [line for line, own in zip(lines, versions, strict=True) if own in ("", version)]
    dates: dict[str, When] = {}
    for line in lines:
        for kind, stated in _dates(line):
            dates.setdefault(kind, stated)
    effective = dates.get("effective") or dates.get("revised")
    status = least_current([status for line in lines for status in _statuses(line)])
    when = effective or dates.get("written")
    return Stated(version, status, when, bool(effective), dates.get("until"), replaces)


def _own_version(line: str) -> str:
    """Not that of "This guide covers Python version 3"."""
    found = VERSION.search(line)
    before = line[: found.start()] if found else ""
    is_own = re.search(r"(?i)(?:^|[^\w\s]|\d|\b(?:is|this|document|policy|draft)) *$", before)
    return version_in(line) if is_own else ""


def _statuses(line: str) -> list[Status]:
    return [status_named(found[1]) for each in _STATES_STATUS if (found := each.search(line))]


def _dates(line: str) -> Iterator[tuple[str, When]]:
    start, successor = 0, _SUCCESSOR.search(line)
    for date in dates_in(line):
        if successor and date.start > successor.start():
            return
        lead = line[max(start, date.start - _LEAD_CHARACTERS) : date.start]
        lead = re.split(r", (?=\w+\W+\w)| and |\. ", lead)[-1]
        kinds = (kind for kind, words in _LEADS.items() if re.search(words, lead, re.IGNORECASE))
        yield next(kinds, "other"), date.when
        start = date.end
