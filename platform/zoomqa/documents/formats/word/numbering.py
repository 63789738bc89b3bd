"""Automatic numbers, which a file doesn't hold: Word counts them as it goes (ECMA-376, 17.9)."""

import re
from functools import cache
from typing import NamedTuple

from zoomqa.documents.formats.flow.blocks import Label, ParagraphFormat
from zoomqa.documents.formats.flow.sections import within, without_punctuation
from zoomqa.documents.formats.numerals import numeral
from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.symbols import in_unicode
from zoomqa.documents.formats.tick_boxes import EMPTY, TICKED
from zoomqa.documents.formats.word.markup import W, child, integer, is_on, value
from zoomqa.documents.formats.word.styles import Styles

_LEVELS = 9
_MAX_PATTERN_CHARACTERS = 255
_PLACEHOLDER = re.compile(r"%([1-9])")
_FIRST_NUMERALS = {
    **{"decimal": "1", "decimalHalfWidth": "1", "decimalFullWidth": "１"},
    **{"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I"},
    **{"russianLower": "а", "russianUpper": "А", "hebrew2": "א", "thaiLetters": "ก"},
    **{"thaiNumbers": "๑", "hindiNumbers": "१"},
    **{"decimalEnclosedCircle": "①", "decimalEnclosedCircleChinese": "①"},
    **{"japaneseCounting": "一", "chineseCounting": "一", "chineseCountingThousand": "一"},
    **{"taiwaneseCounting": "一", "taiwaneseCountingThousand": "一"},
    **{"ideographDigital": "一", "ideographTraditional": "甲", "ideographZodiac": "子"},
    **{"aiueo": "ア", "aiueoFullWidth": "ア", "iroha": "イ", "irohaFullWidth": "イ"},
    **{"ganada": "가", "chosung": "ㄱ", "chicago": "*"},
    **{"ordinal": "1st", "cardinalText": "One", "ordinalText": "First", "decimalZero": "01"},
    **{"001, 002, 003, ...": "001", "0001, 0002, 0003, ...": "0001"},
}
_PATTERNS = {
    **{"none": "", "bullet": "", "hex": "{:X}", "numberInDash": "- {} -"},
    **{"decimalEnclosedParen": "({})", "decimalEnclosedFullstop": "{}."},
}


class _Level(NamedTuple):
    pattern: str = ""
    form: str = "none"
    start: int = 0
    restarts_after: int = _LEVELS  # It starts again after any of this many levels from the top.
    is_legal: bool = False
    style: str = ""


class _List(NamedTuple):
    sequence: str  # Lists with one abstract definition go on counting from each other.
    levels: list[_Level]
    restarted: frozenset[int]


class Lists:
    """Their definitions."""

    def __init__(self, root: Element, styles: Styles) -> None:
        def by_id(name: str) -> dict[str, Element]:
            return {each.get(f"{W}{name}Id", ""): each for each in root.findall(W + name)}

        self._abstract, self._lists, self._styles = by_id("abstractNum"), by_id("num"), styles
        self.get = cache(self._list)
        levels = root.iter(f"{W}lvl")
        self.has_ticked_bullet = any(_level(level).pattern in TICKED for level in levels)

    def _list(self, key: str) -> _List | None:
        own = self._lists.get(key)
        sequence = value(own, "abstractNumId")
        if style := value(self._abstract.get(sequence), "numStyleLink"):
            linked = self._lists.get(self._styles.list_id(style))
            sequence = value(linked, "abstractNumId") or sequence
        if key == "0" or own is None or sequence not in self._abstract:
            return None
        defined = self._abstract[sequence].iterchildren(f"{W}lvl")
        levels = {integer(level.get(f"{W}ilvl"), 0): _level(level) for level in defined}
        restarted = set()
        for override in own.iterchildren(f"{W}lvlOverride"):
            number = integer(override.get(f"{W}ilvl"), 0)
            if (level := child(override, "lvl")) is not None:
                levels[number] = _level(level)
            if (start := value(override, "startOverride")) and number in levels:
                levels[number] = levels[number]._replace(start=integer(start, 0))
                restarted.add(number)
        in_order = [levels.get(number, _Level()) for number in range(_LEVELS)]
        return _List(sequence, in_order, frozenset(restarted))


class Counters:
    """Give it every paragraph, in order."""

    def __init__(self, lists: Lists) -> None:
        self._lists = lists
        self._counts: dict[str, dict[int, int]] = {}  # By sequence, and then by level.
        self._cited: dict[str, dict[int, str]] = {}  # The full numbers of the open clauses.
        self._begun: set[tuple[str, int]] = set()

    def label(self, paragraph: ParagraphFormat) -> Label | None:
        own = self._lists.get(paragraph.list_id)
        if own is None:
            return None
        depth = paragraph.list_level
        if depth is None:
            linked = (n for n, level in enumerate(own.levels) if level.style == paragraph.style)
            depth = next(linked, 0) if paragraph.style else 0
        depth = min(depth, _LEVELS - 1)
        label = self._written(own, depth, self._count(own, paragraph.list_id, depth))
        above = {n: full for n, full in self._cited.get(own.sequence, {}).items() if n < depth}
        self._cited[own.sequence] = (above | {depth: label.full}) if label.full else above
        return label

    def _count(self, own: _List, key: str, depth: int) -> dict[int, int]:
        counts = self._counts.setdefault(own.sequence, {})
        for number, level in enumerate(own.levels):
            if number <= depth and number in own.restarted and (key, number) not in self._begun:
                self._begun.add((key, number))
                counts.pop(number, None)
            if number < depth:  # A level that is skipped is counted all the same.
                counts.setdefault(number, level.start)
            elif number == depth:
                counts[number] = counts.get(number, level.start - 1) + 1
            elif depth < level.restarts_after:
                counts.pop(number, None)
        return counts

    def _written(self, own: _List, depth: int, counts: dict[int, int]) -> Label:
        level = own.levels[depth]
        if level.form == "bullet":  # An empty box is a mere bullet, unless others are ticked.
            is_box = self._lists.has_ticked_bullet and level.pattern in (*EMPTY, *TICKED)
            return Label(level.pattern if is_box else "", "", depth, own.sequence)
        numerals, unknown = {}, ""
        for number in (int(digit) - 1 for digit in _PLACEHOLDER.findall(level.pattern)):
            if number <= depth:
                form = own.levels[number].form
                if level.is_legal and form != "decimalZero":
                    form = "decimal"
                written = in_format(counts[number], form)
                numerals[number] = str(counts[number]) if written is None else written
                unknown = form if written is None else unknown
        shown = _PLACEHOLDER.sub(lambda n: numerals.get(int(n[1]) - 1, ""), level.pattern).strip()
        if not any(numerals.values()):
            return Label(shown if any(map(str.isalnum, shown)) else "", "", depth, own.sequence)
        above = [full for n, full in self._cited.get(own.sequence, {}).items() if n < min(numerals)]
        full = within("".join(above[-1:]), without_punctuation(shown))
        return Label(shown, full, depth, own.sequence, unknown)


def in_format(number: int, form: str) -> str | None:
    """Such as 4, d, iv, Fourth or ④. None where it isn't known how that is written."""
    if form in _FIRST_NUMERALS:
        return numeral(number, _FIRST_NUMERALS[form])
    return _PATTERNS[form].format(number) if form in _PATTERNS else None


def format_of(parent: Element | None, default: str) -> str:
    form = child(parent, "numFmt")
    return default if form is None else form.get(f"{W}format") or value(form) or default


def _level(element: Element) -> _Level:
    form, pattern = format_of(element, "decimal"), value(element, "lvlText")
    if form == "bullet" and (fonts := child(element, "rPr", "rFonts")) is not None:
        pattern = in_unicode(pattern, fonts.get(f"{W}ascii"))
    return _Level(
        pattern="" if is_on(element, "rPr", "vanish") else pattern[:_MAX_PATTERN_CHARACTERS],
        form=form,
        start=integer(value(element, "start"), 0),
        restarts_after=integer(value(element, "lvlRestart"), _LEVELS),
        is_legal=is_on(element, "isLgl"),
        style=value(element, "pStyle"),
    )
