"""What stands on a slide, whichever program made it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from zoomqa.documents.formats.drawings.text import Paragraph
from zoomqa.documents.formats.tick_boxes import in_words
from zoomqa.documents.formats.writer import WriteStep

_MAX_LABEL_CHARACTERS = 80
_LARGER = 1.05


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, corners: Sequence[complex]) -> "Area":
        xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
        return cls(min(xs), min(ys), max(xs), max(ys))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def holds(self, other: "Area") -> bool:
        """Its middle, as boxes are often drawn larger than their text."""
        x, y = (other.left + other.right) / 2, (other.top + other.bottom) / 2
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def is_outside(self, slide: "Area") -> bool:
        is_before = (self.left < 0 and self.right <= 0) or (self.top < 0 and self.bottom <= 0)
        return is_before or self.left >= slide.right or self.top >= slide.bottom


NO_BOUNDS = Area(0, 0, float("inf"), float("inf"))


@dataclass(eq=False)
class Box:
    """It holds text; or else a table, a chart or a diagram, which `add` writes."""

    area: Area
    paragraphs: Sequence[Paragraph] = ()
    add: WriteStep | None = None

    @property
    def text(self) -> str:
        return "\n".join(paragraph.text for paragraph in self.paragraphs)

    @property
    def is_label(self) -> bool:
        return len(self.paragraphs) == 1 and self.opens_with_label

    @property
    def opens_with_label(self) -> bool:
        return any(map(is_label, self.paragraphs[:1]))

    def stands_out_from(self, other: "Box") -> bool:
        if not (self.paragraphs and other.paragraphs):
            return False
        return stands_out(self.paragraphs[0], other.paragraphs[0])

    def is_set_like(self, other: "Box") -> bool:
        return not (self.stands_out_from(other) or other.stands_out_from(self))


def is_label(paragraph: Paragraph) -> bool:
    """Whether it could be a heading."""
    text = paragraph.text
    is_phrase = len(text) <= _MAX_LABEL_CHARACTERS and not text.endswith((".", ",", ";", "。"))
    is_plain = not paragraph.is_listed and in_words(text) == text
    return is_phrase and is_plain and any(map(str.isalnum, text))


def stands_out(paragraph: Paragraph, other: Paragraph) -> bool:
    if paragraph.size > other.size * _LARGER:
        return True
    return paragraph.is_bold and not other.is_bold and other.size <= paragraph.size * _LARGER
