"""A document's edition, from its opening and its path. A file's own dates are never used."""

import datetime
from dataclasses import replace
from pathlib import PurePosixPath
from threading import Lock

import regex
from cachetools import cached

from zoomqa.core.caches import CACHED_CHARACTERS, ENTRY_CHARACTERS, bounded_cache
from zoomqa.documents.editions.edition import Edition, Marks, Terms
from zoomqa.documents.editions.kinds import NO_NAME, STANDING, kind_of
from zoomqa.documents.editions.marks import gravest, marks_of, terms_of
from zoomqa.documents.editions.opening import Opening
from zoomqa.documents.editions.statements import stated_in
from zoomqa.documents.formats import format_of
from zoomqa.documents.passage import Passage
from zoomqa.text.dates import When, dates_in
from zoomqa.text.words import FUNCTION_WORDS

_FOLDERS = 2  # One further up, such as /mnt/archive, says little of each file.
_NAMES_PARTIES = regex.compile(
    r"(?i)\b(?:between|appl(?:y|ies|icable) (?:only )?(?:to|in|at)|covers|made with"
    r"|(?:staff|employees|offices?|customers) (?:\w+ )?(?:in|at|of))\b"
    r"|^\W*(?:part(?:y|ies)|supplier|vendor|provider|contractor|client|customer|tenant|landlord"
    r"|employee|company|entity|country|region|site|office|location|property|premises|department"
    r"|product|model|project|subject|re|(?:bill|sold) to):"
)
_NAMES_AUTHOR = regex.compile(r"(?i)\b(?:owner|author|contact|approver|\w+ed by|from:)")
_PROPER = regex.compile(r"(?<=\S )\p{Lu}[\p{L}\p{N}]*+(?!:)")
_VERSION_POINT = regex.compile(r"(?i)(?<=v\d)_(?=\d(?!\d))")  # As in "v1_2".
_WORD_BREAK = regex.compile(r"_|(?<=\p{Ll})(?=\p{Lu}|(?:19|20)\d\d)")
_WORD = regex.compile(r"[\p{L}\p{N}]+")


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
    stated = stated_in(opening.statements)
    places = [titled, filed, *folders]
    period = next((marks.when for marks in places if marks.when), None)
    version = titled.version or stated.version or next((m.version for m in places if m.version), "")
    spaced = " ".join(regex.split(r"[\s_-]+", stem)) if any(map(str.isalpha, stem)) else ""
    is_told = titled != Marks(titled.name) or titled.name & filed.name or not spaced
    is_chapter = opening.has_other_titles and not is_told and kind_of(opening.title) == "other"
    has_name = bool(titled.name - NO_NAME) and not is_chapter
    lines = [line for line in opening.lines if line != opening.title]
    return ENTRY_CHARACTERS + len(passage.text), Edition(
        title=opening.title if has_name else spaced or opening.title,
        version=version,
        when=stated.when or period,
        status=gravest([stated.status, *(marks.status for marks in places)]),
        possible_status=gravest([titled.possible_status, filed.possible_status]),
        is_effective=stated.is_effective,
        period=period,
        until=stated.until,
        kind=kind_of(opening.title if has_name else spaced),
        name=titled.name if has_name else filed.name,
        file=filed.name,
        replaces=stated.replaces or stated_in([opening.title]).replaces,
        place=frozenset(
            word for marks in [filed, *folders] for word in marks.name if _is_telling(word)
        ),
        parties=_proper_names([line for line in lines if _NAMES_PARTIES.search(line)]),
        names=_proper_names([line for line in lines if not _NAMES_AUTHOR.search(line)]),
        words=terms_of(f"{path} {file_name}") | _content_words([opening.title, *lines]),
    )


def _folder_marks(folder: str) -> Marks:
    """Those of "Old policies" and "2022", but not of "Old Street" or "Project 2020"."""
    marks = marks_of(folder.replace("_", " "), is_file_name=True)
    rest = marks_of(regex.sub(rf"(?i)\b(?:{STANDING})\b", " ", folder.replace("_", " ")))
    return Marks(marks.name) if rest.name else rest


def _is_telling(word: str) -> bool:
    """Not the "b" of "policy-b", nor a number that a scanner gave."""
    return len(word) > 1 and word.isalpha()


def _proper_names(lines: list[str]) -> Terms:
    words = []
    for line in lines:
        for date in reversed(list(dates_in(line))):
            line = line[: date.start] + line[date.end :]
        words += _PROPER.findall(line)
    return frozenset(term for word in words for term in marks_of(word).name if len(term) > 1)


def _content_words(lines: list[str]) -> Terms:
    """The country is "US", and not "us"."""
    words = (word for line in lines for word in _WORD.findall(line))
    return terms_of(" ".join(word for word in words if word not in FUNCTION_WORDS))
