"""The order of reading, from places alone: for OCR, and for text that is set sideways."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from statistics import median

from zoomqa.documents.formats.pdf.worker.cells import Fragment, runs_of

Column = tuple[float, float]  # Its left and right.

SAME_LINE = 0.4  # Ems.

_PROSE_WORDS = 4
_MAX_GUTTERS = 10
_MAX_CELL_LINES = 12  # What holds more is a frame.
_MAX_DEPTH = 12
_MARGIN_STEP = 4  # Points.
_FULL_LINE = 0.6  # Of its column.
_LEVEL = 1.5  # Points.
_TITLE_SIZE = 1.5
_LOGO = 4  # Characters.
_WRAPPED_LINES = 3
_WRAPPED_WORDS = 4


def in_reading_order(fragments: Iterable[Fragment], depth: int = 0) -> list[Fragment]:
    """Row by row, but down each column where there are columns of prose."""
    rows = rows_of(fragments)
    for gutter in _gutters(rows) if depth < _MAX_DEPTH else []:
        if parts := _split(rows, gutter):
            return [each for part in parts for each in in_reading_order(part, depth + 1)]
    return list(chain(*rows))


def rows_of(fragments: Iterable[Fragment]) -> list[list[Fragment]]:
    def is_level(row: list[Fragment], fragment: Fragment) -> bool:
        return row[0].baseline - fragment.baseline < SAME_LINE * min(row[0].size, fragment.size)

    rows = runs_of(sorted(fragments, key=lambda each: -each.baseline), is_level)
    return [sorted(row, key=lambda each: each.left) for row in rows]


def columns_in(fragments: Iterable[Fragment]) -> list[Column]:
    return merged((each.left, each.right) for each in fragments)


def merged(spans: Iterable[Column]) -> list[Column]:
    columns: list[Column] = []
    for left, right in sorted(spans):
        if columns and left <= columns[-1][1]:
            columns[-1] = columns[-1][0], max(columns[-1][1], right)
        else:
            columns.append((left, right))
    return columns


def is_prose(column: Sequence[Fragment]) -> bool:
    """Its lines are long and hold sentences, as a table's first column hardly ever does."""
    if len(column) < 2 or median(len(each.text.split()) for each in column) < _PROSE_WORDS:
        return False
    return any(re.search(r"[.!?](?: |$)", fragment.text) for fragment in column)


def _flows(column: Sequence[Fragment]) -> bool:
    """A sidebar's lines may be short, but go on from one another."""
    goes_on = sum(each.text[0].islower() for each in column)
    has_sentences = any(each.text.endswith(".") for each in column)
    return is_prose(column) or (has_sentences and goes_on > max(len(column) / 3, _PROSE_WORDS))


def _gutters(rows: Sequence[Sequence[Fragment]]) -> list[float]:
    """Just outside the margins at which the most lines begin or end."""
    margins = Counter(each.left // _MARGIN_STEP - 1 for each in chain(*rows))
    margins.update(each.right // _MARGIN_STEP + 2 for each in chain(*rows))
    return sorted(margin * _MARGIN_STEP for margin, _ in margins.most_common(_MAX_GUTTERS))


def _split(rows: Sequence[Sequence[Fragment]], gutter: float) -> list[list[Fragment]]:
    """What is above two columns, each of them, and what is below; or nothing."""

    sizes = Counter(tuple(each.cell) for each in chain(*rows) if each.cell)

    def is_across(row: Sequence[Fragment]) -> bool:
        cells = sum(sizes[tuple(each.cell)] <= _MAX_CELL_LINES for each in row if each.cell)
        return cells > 1 or any(each.left < gutter < each.right for each in row)

    runs = [(across, list(chain(*run))) for across, run in groupby(rows, is_across)]
    for number, (across, run) in enumerate(runs):
        left = [each for each in run if each.left < gutter]
        right = [each for each in run if each.left >= gutter]
        if not across and _flows(left) and _flows(right) and _is_one_column(left):
            above = [each for _, run in runs[:number] for each in run]
            below = [each for _, run in runs[number + 1 :] for each in run]
            return [above, left, right, below]
    return []


def _is_one_column(fragments: Sequence[Fragment]) -> bool:
    width = max(each.right for each in fragments) - min(each.left for each in fragments)
    return median(each.right - each.left for each in fragments) > _FULL_LINE * width


def panels_of(fragments: Sequence[Fragment]) -> list[list[Fragment]]:
    """Parts of a scan that stand side by side and are read apart, as on a slide or a leaflet.
    Unlike a table's columns, their lines are seldom level."""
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
