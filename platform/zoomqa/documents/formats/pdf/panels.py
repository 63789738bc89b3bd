"""Parts of a scanned page that stand side by side and are read apart, as on a slide or leaflet."""

from collections.abc import Sequence
from statistics import median

from zoomqa.documents.formats.pdf.order import columns_in
from zoomqa.documents.formats.pdf.worker.cells import Fragment

_LEVEL = 1.5  # Points.
_TITLE_SIZE = 1.5
_LOGO = 4  # Characters.
_WRAPPED_LINES = 3
_WRAPPED_WORDS = 4


def panels_of(fragments: Sequence[Fragment]) -> list[list[Fragment]]:
    """From left to right. Unlike a table's columns, their lines are seldom level."""
    panels, rest = [], list(fragments)
    size = median(each.size for each in fragments)
    for _, edge in columns_in(fragments)[:-1]:
        left = [each for each in rest if each.left <= edge]
        right = [each for each in rest if each.left > edge]
        has_title = sum(len(each.text) for each in left if each.size > _TITLE_SIZE * size) > _LOGO
        if (has_title or _has_prose(left)) and _has_prose(right) and not _are_level(left, right):
            panels.append(left)
            rest = right
    return [*panels, rest]


def _has_prose(fragments: Sequence[Fragment]) -> bool:
    wrapped = (each.text for each in fragments if each.text[0].islower() and not each.cell)
    return sum(len(text.split()) >= _WRAPPED_WORDS for text in wrapped) >= _WRAPPED_LINES


def _are_level(*sides: Sequence[Fragment]) -> bool:
    fewer, more = sorted(sides, key=len)
    baselines = {each.baseline for each in more}
    level = sum(any(abs(each.baseline - other) < _LEVEL for other in baselines) for each in fewer)
    return level > 0.6 * len(fewer)
