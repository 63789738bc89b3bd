"""How a clause is cited, and which numbered section or clause each paragraph is in."""

import re
from typing import NamedTuple

from zoomqa.documents.formats.flow.blocks import Label

_MAX_CHARACTERS = 80
_TYPED_TITLE = re.compile(
    r"(?i:article|section|clause|part|chapter|schedule|appendix|annex|exhibit|rule)\s"
    r"(?:\d+(?:\.\d+)*|[IVX]+|[A-Z])\b|\d{1,2}(?:\.\d{1,2})+(?=\.?\s)|\d{1,2}(?=[.)]\s|\t)"
)
_TYPED_CLAUSE = re.compile(r"\d{1,2}(?:\.\d{1,2})+(?=\.?\t|\.? +[A-Z][a-z])")
_SUB_CLAUSE = re.compile(r"(?:\(\w{1,5}\)|[a-z]{1,4})(?:\(\w{1,5}\))*")  # "(a)", or "a(ii)".
_STEP = re.compile(r"(?:\d+|[A-Z])(?:\(\w{1,5}\))*")
_CAPTION = re.compile(r"(?:fig(?:ure)?|table|equation)\b", re.IGNORECASE)
_NAMED = re.compile(r"^(?:section|§)\s*", re.IGNORECASE)
_LETTERS = re.compile(r"[a-z]{1,5}|[A-Z]{1,5}")


def within(outer: str, inner: str) -> str:
    """How the clause "a" or "(a)" of "4.2" is cited."""
    if not outer or not inner or inner.startswith("("):
        return outer + inner
    if _LETTERS.fullmatch(inner):
        return f"{outer}({inner})"
    return f"{outer}.{inner}" if inner[0].isdecimal() else f"{outer} {inner}"


def without_punctuation(shown: str) -> str:
    """Clause "a)" is cited as "a", and "(a)" as it is."""
    return shown.rstrip(" .:-–—" if "(" in shown else " .:-–—)")


class Labels:
    """Gives the numbers of lists as they are cited: "(a)" under "4.2" is "4.2(a)"."""

    def __init__(self) -> None:
        self._open: dict[str, dict[int, str]] = {}  # By list, and then by level.

    def of(self, shown: str, level: int, sequence: str) -> Label:
        """`level` counts from 0. A bullet has no number."""
        above = {n: full for n, full in self._open.get(sequence, {}).items() if n < level}
        self._open[sequence] = above
        if not any(map(str.isalnum, shown)):
            return Label("", "", level, sequence)
        bare = without_punctuation(shown)
        outer = above[max(above)] if above else ""
        is_whole = "." in bare or " " in bare  # Such as "4.2" or "Article 4".
        above[level] = bare if is_whole else within(outer, bare)
        return Label(shown, above[level], level, sequence)


class _Open(NamedTuple):
    level: int
    number: str
    sequence: str | None = None  # Of its automatic number, as is the next.
    depth: int = 0


class Sections:
    """Give it every paragraph, in order. Its numbers may be automatic or typed."""

    def __init__(self) -> None:
        self._headings: list[_Open] = []
        self._clause: _Open | None = None  # The last since a heading, which a list may be part of.
        self._current = ""

    @property
    def place(self) -> str:
        number = _NAMED.sub("", " ".join(self._current.replace(",", " ").split()))
        return f", section {number[:_MAX_CHARACTERS]}" if number else ""

    def heading(self, level: int, label: Label | None, text: str) -> None:
        self._close(level)
        if label and label.full and not _CAPTION.match(label.full):
            self._headings.append(_Open(level, label.full, label.sequence, label.level))
        elif typed := _TYPED_TITLE.match(text):
            self._headings.append(_Open(level, typed[0]))
        self._leave_clause()

    def paragraph(self, text: str) -> None:
        if self._clause and _SUB_CLAUSE.match(text) and text.startswith("("):
            return
        self._leave_clause()
        if typed := _TYPED_CLAUSE.match(text):
            self._clause, self._current = _Open(1, typed[0]), typed[0]
        elif not text.endswith(":"):
            self._clause = None

    def end_before(self, label: Label) -> int | None:
        """Clause 5 is not under the heading numbered 4. It returns the level of one that ends."""
        for heading in self._headings:
            if heading.sequence == label.sequence and heading.depth >= label.level:
                self._close(heading.level)
                return heading.level
        return None

    def clause(self, label: Label) -> tuple[str, int]:
        """Its full number and its depth, since "(a)" is often a list of its own under "4.2"."""
        full, depth = label.full, label.level + 1
        heading = self._headings[-1] if self._headings else None
        if not _SUB_CLAUSE.fullmatch(full):
            self._clause = _Open(depth, full, label.sequence)
        elif (outer := self._clause or heading) and outer.sequence != label.sequence:
            first, bracket, rest = full.partition("(")
            full = within(outer.number, first) + bracket + rest
            depth += self._clause.level if self._clause else 0
        self._current = full
        # The third step of section 4 is not section 3.
        is_step = heading and heading.sequence != label.sequence and _STEP.fullmatch(label.full)
        if is_step or _CAPTION.match(full):
            self._clause = None
            self._leave_clause()
        return full, depth

    def _close(self, level: int) -> None:
        self._headings = [heading for heading in self._headings if heading.level < level]
        self._clause = None

    def _leave_clause(self) -> None:
        self._current = self._headings[-1].number if self._headings else ""
