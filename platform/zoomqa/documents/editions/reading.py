"""A document's edition, from its opening and its path. A file's own dates are never used."""

import datetime
from dataclasses import replace
from pathlib import PurePosixPath
from threading import Lock

import regex
from cachetools import cached

from zoomqa.core.caches import CACHED_CHARACTERS, ENTRY_CHARACTERS, bounded_cache
from zoomqa.documents.editions.edition import Edition, Marks
from zoomqa.documents.editions.kinds import NO_NAME, STANDING, kind_of
from zoomqa.documents.editions.marks import least_current, marks_of, terms_of
from zoomqa.documents.editions.opening import Opening
from zoomqa.documents.editions.statements import stated_in
from zoomqa.documents.editions.subjects import names_in, parties_in, words_in
from zoomqa.documents.formats import format_of
from zoomqa.documents.splitting.passage import Passage
from zoomqa.text.dates import When

_FOLDERS = 2  # One further up, such as /mnt/archive, says little of each file.
_VERSION_POINT = regex.compile(r"(?i)(?<=v\d)_(?=\d(?!\d))")  # As in "v1_2".
_WORD_BREAK = regex.compile(r"_|(?<=\p{Ll})(?=\p{Lu}|(?:19|20)\d\d)")
_SORTS_LAST = regex.compile(r"(?i)^(?:z+|x+|\d\d?)[-_. ]+(?=archiv|old|supers)")


def edition_of(passage: Passage) -> Edition:
    """`passage` is the one that its document begins with."""
    return as_of_today(_edition_of(passage)[1])


def as_of_today(edition: Edition) -> Edition:
    today = When.of(datetime.date.today().isoformat())
    if edition.until and today.is_after(edition.until) and edition.in_force:
        return replace(edition, status="expired")
    has_effect = edition.is_effective or edition.kind == "standing"
    if edition.when and has_effect and edition.when.is_after(today) and edition.in_force:
        return replace(edition, status="upcoming")
    return edition


@cached(bounded_cache(CACHED_CHARACTERS, lambda kept: kept[0]), lock=Lock())
def _edition_of(passage: Passage) -> tuple[int, Edition]:
    """With the size of the passage, which the cache keeps as its key."""
    opening, path = Opening(passage), PurePosixPath(passage.document_id.replace("\\", "/"))
    stem = path.stem if format_of(path.name) else path.name
    file_name = _WORD_BREAK.sub(" ", _VERSION_POINT.sub(".", stem))
    titled, filed = marks_of(opening.title), marks_of(file_name, is_file_name=True)
    folders = [_folder_marks(part) for part in reversed(path.parts[-1 - _FOLDERS : -1])]
    stated, in_title = stated_in(opening.statements), stated_in([opening.title])
    places = [titled, filed, *folders]
    period = next((marks.when for marks in places if marks.when), None)
    version = titled.version or stated.version or next((m.version for m in places if m.version), "")
    spaced = " ".join(regex.split(r"[\s_-]+", stem)) if any(map(str.isalpha, stem)) else ""
    is_told = titled != Marks(titled.name) or titled.name & filed.name or not spaced
    is_chapter = opening.has_other_titles and not is_told and kind_of(opening.title) == "other"
    has_name = bool(titled.name - NO_NAME) and not is_chapter
    kind = kind_of(opening.title if has_name else spaced)
    kind = "record" if kind_of(spaced) == "record" and kind != "standing" else kind
    lines = [line for line in opening.lines if line != opening.title]
    return ENTRY_CHARACTERS + len(passage.text), Edition(
        title=opening.title if has_name else spaced or opening.title,
        version=version,
        when=stated.when or period,
        status=least_current([stated.status, *(marks.status for marks in places)]),
        possible_status=least_current([titled.possible_status, filed.possible_status]),
        is_effective=stated.is_effective if stated.when else in_title.is_effective,
        period=period,
        until=stated.until or in_title.until,
        kind=kind,
        name=titled.name if has_name else filed.name,
        file=filed.name,
        replaces=stated.replaces or in_title.replaces,
        place=frozenset(filter(_is_telling, filed.name)).union(*(each.name for each in folders)),
        parties=parties_in(lines),
        names=names_in(lines, kind),
        words=terms_of(f"{path} {file_name}") | words_in([opening.title, *lines]),
    )


def _folder_marks(folder: str) -> Marks:
    """Those of "Old policies" and "2022", but not of "Old Street" or "Project 2020"."""
    words = _SORTS_LAST.sub("", folder).replace("_", " ")
    marks = marks_of(regex.sub(rf"(?i)\b(?:{STANDING}|published)\b", " ", words), is_file_name=True)
    return Marks(marks.name) if marks.name else marks


def _is_telling(word: str) -> bool:
    """Not the "b" of "policy-b", nor a number that a scanner gave."""
    return len(word) > 1 and word.isalpha()
