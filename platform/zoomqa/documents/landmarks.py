"""Leading a person from an offset in a text back to its place in a file."""

import re
from bisect import bisect_right
from typing import NamedTuple

Landmarks = tuple[tuple[int, str], ...]  # An offset in the text, and where that is in the file.

_NUMBER = re.compile(r"(?:, (?P<unit>page|slide|line|row|paragraph) |:)(?P<number>\d{1,12})$")


class Place(NamedTuple):
    location: str
    page: int | None = None  # Or a slide.
    line: int | None = None  # Or a sheet's row, or a Word file's paragraph.

    @classmethod
    def of(cls, location: str) -> "Place":
        found = _NUMBER.search(location)
        if not found:
            return cls(location)
        if found["unit"] in ("page", "slide"):
            return cls(location, page=int(found["number"]))
        return cls(location, line=int(found["number"]))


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
