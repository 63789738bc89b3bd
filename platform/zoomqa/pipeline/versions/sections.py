"""Sections of one document that are versions, as "Rates (superseded)" and "Rates (current)" are."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from threading import Lock

import regex
from cachetools import cached

from zoomqa.core.caches import CACHED_CHARACTERS, ENTRY_CHARACTERS, bounded_cache
from zoomqa.documents.editions.edition import UNKNOWN, Edition
from zoomqa.documents.editions.kinds import kind_of
from zoomqa.documents.editions.marks import marks_of
from zoomqa.documents.editions.reading import as_of_today
from zoomqa.documents.splitting.passage import Passage
from zoomqa.pipeline.versions.comparing import version_groups
from zoomqa.pipeline.versions.cues import Cue, wanted
from zoomqa.text.regions import Span

Path = tuple[str, ...]

_NUMBER = regex.compile(
    r"^(?:(?i:appendix|annex|section|part) \w+\W*|\d{1,2}(?:\.\d+)*[.)]? +(?=\D))"
)
_TAKES_EFFECT = regex.compile(r"(?i)\b(?:effective|valid|from)\b")
_MAY_BE_MARKED = regex.compile(
    r"(?i)\b(?:super[sc]eded|obsolete|no longer|archived|current|old|previous|draft|effective"
    r"|valid|version|revision|v\d|from(?= .{0,20}\d{4}))"
)
_HEADING_CHARACTERS = 100
_MOST_HEADINGS = 2000


def with_sections_chosen(edition: Edition, passages: Sequence[Passage], cues: list[Cue]) -> Edition:
    siblings: dict[Path, dict[Path, Edition]] = defaultdict(dict)
    spans: dict[Path, list[Span]] = defaultdict(list)
    for passage in passages:
        for path, (span, section) in _marked_sections(passage)[1].items():
            # "Version 2" alone is one of the document, if that is a policy and not a changelog.
            own = (
                section if section.name else replace(section, name=edition.name, kind=edition.kind)
            )
            siblings[path[:-1]][path] = as_of_today(own)
            spans[path] += span
    for sections in siblings.values():
        for versions in filter(_say_so, version_groups(sections)):
            kept = wanted(versions, cues)
            aside = [path for path in versions if path not in kept]
            if (edition.title,) in versions:  # What seemed to be said of the whole was of a part.
                edition = _with_marks(edition, [versions[path] for path in kept])
            edition = replace(
                edition,
                set_aside=(*edition.set_aside, *(path[-1] for path in aside)),
                skipped=(*edition.skipped, *(span for path in aside for span in spans[path])),
                chosen_for=edition.chosen_for or max(kept.values()),
            )
    return edition


def _with_marks(edition: Edition, kept: list[Edition]) -> Edition:
    own = kept[0] if len(kept) == 1 else UNKNOWN
    return replace(edition, title=own.title, version=own.version, when=own.when, status=own.status)


def _say_so(versions: dict[Path, Edition]) -> bool:
    """A history has a section for each year, and a proposal one for the old way and the new."""
    return any(
        regex.search(r"(?i)super[sc]eded|obsolete|no longer", section.title)
        or (
            section.kind == "standing"
            and (section.status or section.version or section.is_effective)
        )
        for section in versions.values()
    )


@cached(bounded_cache(CACHED_CHARACTERS, lambda kept: kept[0]), lock=Lock())
def _marked_sections(passage: Passage) -> tuple[int, dict[Path, tuple[list[Span], Edition]]]:
    """With the size of the passage, which the cache keeps as its key."""
    structure = passage.structure
    lines = (line for line in passage.text.splitlines() if len(line) < _HEADING_CHARACTERS)
    if structure is None and any(map(_MAY_BE_MARKED.search, lines)):
        structure = passage.found_structure()
    spans: dict[Path, list[Span]] = defaultdict(list)
    before: Path = ()
    for block in structure.blocks if structure else ():
        for depth in range(1, len(block.headings) + 1):
            path = block.headings[:depth]
            start = spans[path].pop()[0] if path == before[:depth] else block.start
            spans[path].append((start, block.end))
        before = block.headings
    parents = {path[:-1] for path in spans if _MAY_BE_MARKED.search(path[-1])}
    paths = [path for path in spans if path[:-1] in parents][:_MOST_HEADINGS]
    sections = {path: (spans[path], _edition_of(path[-1])) for path in paths}
    return ENTRY_CHARACTERS + len(passage.text), sections


def _edition_of(heading: str) -> Edition:
    marks = marks_of(_NUMBER.sub("", heading))
    return Edition(
        title=heading,
        version=marks.version,
        when=marks.when,
        period=marks.when,
        status=marks.status,
        possible_status=marks.possible_status,
        is_effective=bool(marks.when and _TAKES_EFFECT.search(heading)),
        kind=kind_of(heading),
        name=marks.name,
        file=marks.name,
    )
