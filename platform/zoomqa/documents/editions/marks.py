"""The marks of a version in a short name, such as "Travel policy v2, 2022 (superseded)"."""

from functools import lru_cache

import regex

from zoomqa.documents.editions.edition import Marks, Status, Terms
from zoomqa.text.dates import dates_in
from zoomqa.text.words import stem

_WORDS_OF: dict[Status, str] = {
    "superseded": "super[sc]eded|obsolete|outdated|out of date|deprecated|replaced|withdrawn"
    "|retired|rescinded|revoked|repealed|do not use|old(?:er)?|previous|prior|former|legacy"
    "|(?:no longer|not) (?:current|valid|applies|applicable|in (?:force|use|effect))",
    "archived": "archive[ds]?|historic(?:al)?|inactive|backups?",
    "expired": "expired|lapsed",
    "draft": "(?:final )?drafts?|proposed|wip|unapproved|not (?:yet )?approved"
    "|for (?:review|comment|consultation)|(?:pending|awaiting) approval",
    "upcoming": "upcoming|not yet (?:effective|in (?:force|effect))",
    "current": "current|latest|new|final|revised|updated|active|live|in (?:force|effect)",
}
STATUS = "|".join(f"(?:{words})" for words in _WORDS_OF.values())
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
VERSION = regex.compile(
    r"(?i)(?<![\p{L}\d])(?:"
    r"(?:v|(?:version|ver|revision|rev|edition|issue)\b\.?(?: no\.?| number)?[-:#\s]*"
    r"|ver|rev|version)"
    r"(?P<number>\d{1,3}(?:\.\d{1,3})*)(?![-/.]?\d{2,4}[-/.]\d|\d)"
    r"|(?:version|revision|rev)\b\.?[-:\s]+(?P<number>(?-i:[A-H]))\b"
    r"|(?P<number>\d\d?)(?:st|nd|rd|th) (?:edition|version|revision)"
    rf"|(?P<ordinal>{'|'.join(ORDINALS)}) (?:edition|revision))"
)

_FILLERS = (
    "the|of|and|for|an|as|at|on|by|from|to|since|until|effective|valid|dated?|last|issued"
    "|versions?|editions?|revisions?|copy|approved|documents?|docs?|files?|scans?"
)
_FILLER = regex.compile(rf"(?i)\b(?:{_FILLERS})\b")
_STATUS = regex.compile(rf"(?i)\b(?:{STATUS})\b")
_IS_SURE = regex.compile(r"(?i)super[sc]eded")
# What follows tells of another version, and not of this one.
_OF_ANOTHER = regex.compile(
    r"(?i)\b(?:(?:super[sc]ed|replac)(?:es|ing)|(?<=(?:super[sc]ed|replac)ed )(?:by|on|in)|until)\b"
    r"[^()\[\]]*"
)
_SEPARATOR = regex.compile(r"[()\[\]|:;,·•—–*]| - ")
_WORD = regex.compile(r"[\p{L}\p{N}]+")


def marks_of(text: str, *, is_file_name: bool = False) -> Marks:
    rest = _OF_ANOTHER.sub("|", text)
    version = version_in(rest)
    rest = VERSION.sub("|", rest)
    dates = list(dates_in(rest))
    for date in reversed(dates):
        rest = f"{rest[: date.start]}|{rest[date.end :]}"
    if is_file_name:
        rest = regex.sub(r"[-.]", " ", rest)
    name: set[str] = set()
    sure: list[Status] = []
    possible: list[Status] = []
    for part in _SEPARATOR.split(_FILLER.sub(" ", _STATUS.sub(_joined, rest))):
        words = part.split()
        others = [n for n, word in enumerate(words) if not _status_of(word)]
        for number, word in enumerate(words):
            status = _status_of(word)
            is_last = not others or number > others[-1]
            is_shouted = word.isupper() and not part.isupper()
            if not status:
                name |= terms_of(word)
            elif not others or is_shouted or _IS_SURE.match(word) or (is_file_name and is_last):
                sure.append(status)
            elif is_last or number < others[0]:
                possible.append(status)
            else:
                name |= terms_of(word)
    when = dates[0].when if dates else None
    return Marks(frozenset(name), version, when, least_current(sure), least_current(possible))


def version_in(text: str) -> str:
    if not (found := VERSION.search(text)):
        return ""
    return found["number"] or str(ORDINALS.index(found["ordinal"].lower()) + 1)


def version_order(version: str) -> tuple[int, ...]:
    """2.10 comes after 2.9, and 2.0 is 2."""
    parts = regex.sub(r"(?:\.0+)+$", "", version).split(".")
    return tuple(int(part) if part.isdigit() else ord(part) - ord("Z") for part in parts if part)


@lru_cache(maxsize=10_000)
def status_named(words: str) -> Status:
    return next((s for s, own in _WORDS_OF.items() if regex.fullmatch(own, words.lower())), "")


def least_current(statuses: list[Status]) -> Status:
    """A file that says "current" may since have been moved to the archive."""
    return next((status for status in _WORDS_OF if status in statuses), "")


def terms_of(text: str) -> Terms:
    """With the short words, as "IT policy" and "Plan A" need theirs."""
    return frozenset(stem(word) for word in _WORD.findall(text.casefold()))


def _joined(status: regex.Match) -> str:
    return status[0].replace(" ", "_")


def _status_of(word: str) -> Status:
    return status_named(word.strip(".!-").replace("_", " "))
