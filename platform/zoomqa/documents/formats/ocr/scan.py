"""What OCR finds in a picture, once that is upright. Units are pixels, from the bottom left."""

from typing import NamedTuple

Point = tuple[float, float]
Stroke = tuple[Point, Point]


class Phrase(NamedTuple):
    """A stretch of one line. If it is sideways, it is placed as if the page were turned to it."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int
    weight: float  # The thickness of its strokes, in ems.


class Scan(NamedTuple):
    phrases: list[Phrase]
    rules: list[Stroke]
    is_unsure: bool = False
