"""The numbers of lists and headings, which a file does not hold (OpenDocument 1.3, 5.3)."""

import re
from dataclasses import dataclass, field

from zoomqa.documents.formats.flow.blocks import Label
from zoomqa.documents.formats.flow.sections import Labels
from zoomqa.documents.formats.numerals import numeral
from zoomqa.documents.formats.office.elements import Element, attributes_of
from zoomqa.documents.formats.opendocument.styles import Settings, Styles

_LEVELS = 10
_PLACEHOLDER = re.compile(r"%(\d{1,2})%")
_MAX_PATTERN_CHARACTERS = 255


@dataclass
class Count:
    """Of a list, with any that continue it."""

    name: str
    numbers: dict[int, int] = field(default_factory=dict)  # By level, from 1.


class Numbering:
    def __init__(self, styles: Styles) -> None:
        self._styles, self._labels = styles, Labels()
        self._headings = Count("")
        self._by_id: dict[str, Count] = {}
        self._by_style: dict[str, Count] = {}
        self._begun = 0

    def begin(self, settings: Settings, style: str) -> Count:
        """For a list that is inside no other."""
        self._begun += 1
        count = self._by_id.get(settings.get("continue-list") or settings.get("list-id", ""))
        if count is None and settings.get("continue-numbering") == "true":
            count = self._by_style.get(style)
        self._by_style[style] = count = count or Count(str(self._begun))
        if key := settings.get("id") or settings.get("list-id"):
            self._by_id[key] = count
        return count

    def of_item(self, count: Count, style: str, level: int, start: str | None) -> Label:
        return self._label(count, self._styles.element("list-style", style), level, start)

    def of_heading(self, level: int, start: str | None) -> Label | None:
        label = self._label(self._headings, self._styles.element("outline-style", ""), level, start)
        return label if label.shown else None

    def _label(self, count: Count, style: Element | None, level: int, start: str | None) -> Label:
        level = min(max(level, 1), _LEVELS)
        defined = [] if style is None else map(attributes_of, style[:_LEVELS])
        levels = {int(each.get("level", 1)): each for each in defined}
        numbers = {}
        for above in range(1, level + 1):  # A level that is skipped is counted all the same.
            first = int(levels.get(above, {}).get("start-value", 1))
            is_next = above == level and above in count.numbers
            numbers[above] = count.numbers.get(above, first) + is_next
        count.numbers = numbers = numbers | ({level: int(start)} if start else {})

        def written(place: int) -> str:
            own = levels.get(place, {})
            if not own.get("num-format") or place not in numbers:
                return ""
            repeats = own.get("num-letter-sync") == "true"
            return numeral(numbers[place], own["num-format"].split(",")[0], repeats=repeats)

        own = levels.get(level, {})
        if "num-format" not in own:  # A bullet.
            shown = ""
        elif pattern := own.get("num-list-format"):
            shown = _PLACEHOLDER.sub(
                lambda n: written(int(n[1])), pattern[:_MAX_PATTERN_CHARACTERS]
            )
        else:
            places = range(max(level - int(own.get("display-levels", 1)), 0) + 1, level + 1)
            number = ".".join(filter(None, map(written, places)))
            shown = f"{own.get('num-prefix', '')}{number}{own.get('num-suffix', '')}"
        return self._labels.of(shown.strip(), level - 1, count.name)
