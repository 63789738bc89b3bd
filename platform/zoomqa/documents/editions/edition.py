"""Which document a passage is from, and which version of it."""

import re
from dataclasses import dataclass
from typing import Literal

from zoomqa.text.dates import When, dates_in
from zoomqa.text.regions import Span

Status = Literal["", "current", "superseded", "archived", "expired", "draft", "upcoming"]
PAST: tuple[Status, ...] = ("superseded", "archived", "expired")
NOT_IN_FORCE: tuple[Status, ...] = (*PAST, "draft", "upcoming")

# A `standing` document, such as a policy, holds until the next. A `record` is of its own time.
Kind = Literal["standing", "contract", "record", "other"]
Terms = frozenset[str]


@dataclass(frozen=True)
class Marks:
    """What a title, a file's name or a line says of a version, and the words that are left."""

    name: Terms = frozenset()
    version: str = ""
    when: When | None = None
    status: Status = ""
    # As in "Draft beer prices": a status only if another document has the name without it.
    possible_status: Status = ""


@dataclass(frozen=True)
class Edition:
    title: str = ""
    version: str = ""
    when: When | None = None  # When it takes effect; or else when it was revised or written.
    status: Status = ""
    possible_status: Status = ""
    is_effective: bool = False  # Whether `when` is the day that it takes effect, or was revised.
    period: When | None = None  # The date in its title or its path.
    until: When | None = None

    # What tells a version of it from a document that merely looks like it.
    kind: Kind = "other"
    name: Terms = frozenset()  # Its title, without the marks of a version.
    file: Terms = frozenset()  # Its file's name, likewise.
    replaces: tuple[Marks, ...] = ()
    place: Terms = frozenset()  # The words of its file's name and its folder.
    parties: Terms = frozenset()  # Whom it is between, or applies to.
    names: Terms = frozenset()  # The proper names and reference numbers in its opening.
    words: Terms = frozenset()  # All those of its path and its opening.

    # What was settled for one question.
    set_aside: tuple[str, ...] = ()  # The ids of its other versions, or the headings of sections.
    skipped: tuple[Span, ...] = ()  # Where those sections are.
    chosen_for: str = ""  # The words of the question that asked for this version.

    @property
    def date(self) -> str:
        return str(self.when or "")

    @property
    def label(self) -> str:
        return label_of(self.title, self.version, self.date, self.status)

    @property
    def in_force(self) -> bool:
        return self.status not in NOT_IN_FORCE

    def skips(self, offset: int | None) -> bool:
        return offset is not None and any(start <= offset < end for start, end in self.skipped)


UNKNOWN = Edition()


def label_of(title: str, version: str | None, date: str | None, status: str | None) -> str:
    """The title, with whatever else it doesn't say itself."""
    said = {str(each.when) for each in dates_in(title)}
    said |= {*re.findall(r"\d+(?:\.\d+)*|[a-z]+", title.lower())}
    notes = {version: f"version {version}", date: date, status: status}
    added = ", ".join(str(note) for value, note in notes.items() if value and value not in said)
    return f"{title} ({added})" if title and added else title or added
