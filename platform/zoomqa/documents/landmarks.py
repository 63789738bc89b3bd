"""Leading a person from an offset in a text back to its place in a file."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

Landmarks = tuple[tuple[int, str], ...]  # An offset in the text, and where that is in the file.

BY_OCR = " (by OCR)"  # It ends the location of text that was read from a picture.

# How a location may end, as in ", page 5 (printed iii)" or ", page 2, section 4(a), paragraph 17".
_ENDING = re.compile(
    r"(?:, (?:page|slide) (?P<page>\d{1,12})(?: \(printed .{1,40}?\))?)?"
    r"(?:, section [^,]{1,80})?"
    r"(?:(?:, (?:line|row|paragraph) |:)(?P<line>\d{1,12}))?"
    rf"(?:{re.escape(BY_OCR)})?\Z"
)


class Place(NamedTuple):
    location: str
    page: int | None = None  # Or a slide.
    line: int | None = None  # Or a sheet's row, or a Word file's paragraph.

    @classmethod
    def of(cls, location: str) -> "Place":
        found = _ENDING.search(location)
        assert found  # Every part is optional.
        return cls(location, *(int(number) if number else None for number in found.groups()))


def line_starts(text: str) -> list[int]:
    return [0, *(ending.end() for ending in re.finditer(r"\r\n?|\n", text))]


class Locator:
    """By the landmarks, or if there are none by the lines of the text."""

    def __init__(self, name: str, text: str, landmarks: Landmarks) -> None:
        self._name, self._landmarks = name, landmarks
        self._starts = [start for start, _ in landmarks] or line_starts(text)

    def locate(self, offset: int) -> str:
        passed = max(bisect_right(self._starts, offset), 1)
        return self._landmarks[passed - 1][1] if self._landmarks else f"{self._name}:{passed}"

    def landmarks_within(self, start: int, end: int) -> Landmarks:
        """The first is at `start`."""
        inside = self._starts[bisect_right(self._starts, start) : bisect_left(self._starts, end)]
        return tuple((offset, self.locate(offset)) for offset in [start, *inside])
