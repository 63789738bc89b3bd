"""Leading a person from an offset in a text back to its place in a file."""

import re
from bisect import bisect_right

Landmarks = tuple[tuple[int, str], ...]  # An offset in the text, and where that is in the file.


def line_landmarks(name: str, text: str) -> Landmarks:
    starts = (line.start() for line in re.finditer("^", text, re.MULTILINE))
    return tuple((start, f"{name}:{number}") for number, start in enumerate(starts, start=1))


def locate(landmarks: Landmarks, offset: int) -> str:
    passed = bisect_right(landmarks, offset, key=lambda landmark: landmark[0])
    return landmarks[passed - 1][1]
