"""Tables of contents and indexes, where no markup says that this is what they are.

A line that is taken for one can never be evidence, so a price list or a packing list must not be.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from zoomqa.documents.structure import Block

_LEADER = re.compile(r"(?:[.·…] ?){4}\W{0,4}(?:\d+|[ivxlc]+)(?:, ?\d+)*$")
_PAGE = re.compile(r"(?<=[\s.])\d{1,4}$")
_INDEX_PAGES = re.compile(r"\w(?:, \d{1,4})+$")
_LISTING_TITLE = re.compile(r"\b(?:contents|index|list of figures|list of tables)$", re.IGNORECASE)
_NUMBERING = re.compile(r"^[\W\d]+")
_LONGEST_LINE = 400
_LONG_RUN = 6
_LEAD_IN_WORDS = 4


class Entry(NamedTuple):
    block: Block
    text: str


def listings(entries: Sequence[Entry]) -> set[int]:
    """The numbers of their lines."""
    last_place = {_title(e.text): n for n, e in enumerate(entries) if e.block.kind == "heading"}

    def names_a_later_heading(number: int) -> bool:
        entry = entries[number]
        if entry.block.cells and not _is_under_title(entry):  # Figures for each section, say.
            return False
        return bool(title := _title(entry.text)) and last_place.get(title, 0) > number

    def ends_in_page(number: int) -> bool:
        entry = entries[number]
        return _has_leader(entry) or (_is_under_title(entry) and _page(entry) is not None)

    found = {number for number, entry in enumerate(entries) if _is_titled_line(entry)}
    for run in _runs(entries, names_a_later_heading):
        if len(run) > 1 and not _is_introduced(entries[run[0]]):
            found.update(run)
    for run in _runs(entries, ends_in_page):
        pages = [page for number in run if (page := _page(entries[number])) is not None]
        if len(run) >= _LONG_RUN and pages == sorted(pages):
            found.update(run)
    return found


def _runs(entries: Sequence[Entry], belongs: Callable[[int], bool]) -> Iterator[list[int]]:
    def is_member(number: int) -> bool:
        return entries[number].block.kind != "heading" and belongs(number)

    return (list(run) for member, run in groupby(range(len(entries)), is_member) if member)


def _title(text: str) -> str:
    if len(text) > _LONGEST_LINE:
        return ""
    return _NUMBERING.sub("", _PAGE.sub("", text)).rstrip(" .·…").lower()


def _page(entry: Entry) -> int | None:
    found = _PAGE.search(entry.text[-10:])
    return int(found[0]) if found else None


def _has_leader(entry: Entry) -> bool:
    return _LEADER.search(entry.text[-80:]) is not None


def _is_under_title(entry: Entry) -> bool:
    return any(map(_LISTING_TITLE.search, entry.block.headings))


def _is_titled_line(entry: Entry) -> bool:
    is_line = len(entry.text) <= _LONGEST_LINE and _INDEX_PAGES.search(entry.text[-80:])
    return bool(is_line or _has_leader(entry)) and _is_under_title(entry)


def _is_introduced(entry: Entry) -> bool:
    """Then it is a list in its own right, which later sections go through."""
    lead = entry.block.lead.lower()
    return len(lead.split()) >= _LEAD_IN_WORDS and "contents" not in lead
