"""Dates as documents and file names write them, to the day, the month or the year."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH_NAME = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
_NAME = rf"(?P<name>{MONTH_NAME})\.?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_MONTH = r"(?P<month>1[0-2]|0?[1-9])"
_DAY = r"(?P<day>3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?"
_FORMS = (  # Of two that begin at one place, the first counts.
    rf"{_YEAR}[-/._ 年]{_MONTH}[-/._ 月]{_DAY}日?",
    rf"{_YEAR}(?P<month>1[0-2]|0[1-9])(?P<day>3[01]|[12]\d|0[1-9])",
    rf"{_DAY}(?: day)?(?: of)?[-_ ]?{_NAME},?[-_ ]?{_YEAR}",
    rf"{_DAY}-{_NAME}-(?P<year>\d\d)",
    rf"{_NAME}[-_ ]{_DAY},?[-_ ]{_YEAR}",
    rf"{_DAY}\.{_MONTH}\.{_YEAR}",
    r"(?P<first>[0-3]?\d)[-/](?P<second>[0-3]?\d)[-/](?P<year>(?:19|20)?\d\d)",
    rf"{_NAME},?(?: of)?[-_ ]?{_YEAR}",
    rf"{_YEAR}[-_ ]{_NAME}(?![a-z])",
    rf"{_YEAR}[-/._年](?P<month>1[0-2]|0[1-9]|[1-9](?=月))月?",
    rf"{_MONTH}/{_YEAR}",
    rf"(?:fy ?)?{_YEAR}(?:[-–/](?:19|20)?\d\d)?",  # Of a span of years, the first.
    r"fy ?(?P<year>\d\d)",
)
_PATTERNS = [re.compile(rf"(?i)(?<![\da-z$€£#]){form}(?![.,]?\d)") for form in _FORMS]


class When(NamedTuple):
    """In ISO form, as far as it is known. 03/04/2025 can be read in two ways, and both are kept."""

    day_first: str
    month_first: str

    @classmethod
    def of(cls, iso: str) -> "When":
        return cls(iso, iso)

    def __str__(self) -> str:
        """What holds in either reading."""
        pairs = zip(self.day_first.split("-"), self.month_first.split("-"), strict=True)
        return "-".join(part for part, _ in takewhile(lambda pair: pair[0] == pair[1], pairs))

    def is_after(self, other: "When") -> bool:
        """However both are read. A day is neither before nor after its own year."""
        return all(own[: len(its)] > its[: len(own)] for own, its in zip(self, other, strict=True))

    def overlaps(self, other: "When") -> bool:
        return not self.is_after(other) and not other.is_after(self)


class Mention(NamedTuple):
    start: int
    end: int
    when: When


def dates_in(text: str) -> Iterator[Mention]:
    if not re.search(r"\d\d", text):
        return
    found = (match for pattern in _PATTERNS for match in pattern.finditer(text))
    end = 0
    for match in sorted(found, key=lambda match: match.start()):
        if match.start() >= end and (when := _when(match.groupdict())):
            end = match.end()
            yield Mention(match.start(), end, when)


def _when(parts: dict[str, str]) -> When | None:
    year = parts["year"] if len(parts["year"]) == 4 else f"20{parts['year']}"
    if "first" in parts:
        numbers = int(parts["first"]), int(parts["second"])
        orders = [(m, d) for d, m in (numbers, numbers[::-1]) if 1 <= m <= 12 and 1 <= d <= 31]
        readings = [f"{year}-{month:02}-{day:02}" for month, day in orders]
        return When(readings[0], readings[-1]) if readings else None
    month = _MONTHS.index(parts["name"][:3].lower()) + 1 if "name" in parts else parts.get("month")
    return When.of("-".join([year, *(f"{int(n):02}" for n in (month, parts.get("day")) if n)]))
