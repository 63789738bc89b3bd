"""From what OCR found to fragments, like those of a page of real text."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from statistics import median

from zoomqa.documents.formats.ocr.scan import Phrase, Scan, Stroke
from zoomqa.documents.formats.pdf.grids import in_unruled_cells
from zoomqa.documents.formats.pdf.order import in_reading_order, panels_of, rows_of
from zoomqa.documents.formats.pdf.worker.cells import MID_HEIGHT, Fragment, in_cells, runs_of
from zoomqa.documents.formats.pdf.worker.rules import Rules

_SAME_SIZE = 1.14  # Sizes are measured to a pixel or two.
_ABOUT_SAME_SIZE = 1.35  # For a short word, or within a sentence.
_SHORT = 5  # Characters.
_BOLD = 1.18  # Times the usual weight.
_CELL_GAP, _COLUMN_GAP, _BULLET_GAP, _LEADING = 1.1, 0.5, 2.5, 1.7  # Ems.
_ITEM_NUMBER = re.compile(r"\(?(?:\d{1,2}|[a-z]|[ivx]{1,4})[.)]")
_BULLETS = set("●•·○◦■▪。")


def in_points(scan: Scan, scale: float) -> Scan:
    """`scale` is its pixels to a point."""
    phrases = [
        Phrase(text, left / scale, right / scale, baseline / scale, size / scale, angle, weight)
        for text, left, right, baseline, size, angle, weight in scan.phrases
    ]
    rules = [((a / scale, b / scale), (c / scale, d / scale)) for (a, b), (c, d) in scan.rules]
    return Scan(phrases, rules, scan.is_unsure)


def fragments_of_scans(scans: Mapping[int, Scan]) -> dict[int, list[Fragment]]:
    """Of all a document's together, so that a size or a weight means the same on each page."""
    phrases = [phrase for scan in scans.values() for phrase in scan.phrases]
    sizes = _common_sizes(phrases)
    weights = [each.weight for each in phrases for _ in range(len(each.text) // 10 + 1)]
    bold = _BOLD * median(weights or [0])
    return {number: _fragments(scan, sizes, bold) for number, scan in scans.items()}


def _fragments(scan: Scan, sizes: Sequence[float], bold: float) -> list[Fragment]:
    rules = Rules(each for each in scan.rules if not _is_underline(each, scan.phrases))
    fragments: list[Fragment] = []
    for angle in sorted({phrase.angle for phrase in scan.phrases}):
        found = [_fragment(each, sizes[0], bold) for each in scan.phrases if each.angle == angle]
        lefts = sorted(each.left for each in found)
        fragments += [each for row in rows_of(found) for each in _joined(row, rules, lefts)]
    by_angle = groupby(in_cells(fragments, rules), lambda each: each.angle)
    panels = [panel for _, group in by_angle for panel in panels_of(list(group))]
    ordered = [each for panel in panels for each in in_reading_order(in_unruled_cells(panel))]
    return [each for stack in runs_of(ordered, _is_stacked) for each in _in_one_size(stack, sizes)]


def _is_underline(rule: Stroke, phrases: Sequence[Phrase]) -> bool:
    (start, height), (end, other) = rule
    return height == other and any(
        abs(each.baseline - height) < MID_HEIGHT * each.size
        and each.left - each.size < start < end < each.right + each.size
        for each in phrases
        if not each.angle
    )


def _common_sizes(phrases: Sequence[Phrase]) -> list[float]:
    """The commonest first."""
    characters, sizes = Counter[float](), list[float]()
    for phrase in phrases:
        characters[max(round(phrase.size * 2) / 2, 1)] += len(phrase.text)
    for size, _ in characters.most_common():
        if all(_ratio(size, other) > _SAME_SIZE for other in sizes):
            sizes.append(size)
    return sizes


def _ratio(size: float, other: float) -> float:
    return max(size / other, other / size)


def _fragment(phrase: Phrase, body_size: float, bold: float) -> Fragment:
    text = phrase.text
    if text[0] in _BULLETS:
        text = f"• {text[1:].strip()}".strip()
    # A mark tells nothing of its font.
    size = max(phrase.size, 1) if any(map(str.isalnum, text)) else body_size
    place = phrase.left, phrase.right, phrase.baseline
    return Fragment(text, *place, size, phrase.angle, bold=phrase.weight > bold, by_ocr=True)


def _is_stacked(stack: Sequence[Fragment], fragment: Fragment) -> bool:
    """A stack is lines of about one size, each just below the last."""
    is_below = 0 < stack[-1].baseline - fragment.baseline < _LEADING * fragment.size
    reach = _ABOUT_SAME_SIZE if fragment.text[0].islower() else _SAME_SIZE
    return is_below and _ratio(stack[-1].size, fragment.size) < reach


def _in_one_size(stack: Sequence[Fragment], sizes: Sequence[float]) -> list[Fragment]:
    measured = median(each.size for each in stack)
    is_short = all(len(each.text) <= _SHORT for each in stack)
    reach = _ABOUT_SAME_SIZE if is_short else _SAME_SIZE
    size = next((each for each in sizes if _ratio(measured, each) <= reach), measured)
    return [replace(each, size=size) for each in stack]


def _joined(row: Sequence[Fragment], rules: Rules, lefts: Sequence[float]) -> Iterator[Fragment]:
    """OCR may break a line at any wide space. Where other lines begin too, that is a column."""
    last, rules = row[0], rules.at(row[0].angle)
    for fragment in row[1:]:
        gap = (fragment.left - last.right) / min(last.size, fragment.size)
        aligned = bisect(lefts, fragment.left + 1) - bisect(lefts, fragment.left - 1)
        is_near = gap < (_COLUMN_GAP if aligned > 2 else _CELL_GAP)
        is_near = is_near or (gap < _BULLET_GAP and bool(_ITEM_NUMBER.fullmatch(last.text)))
        height = fragment.baseline + MID_HEIGHT * fragment.size
        if last.text in "•oO0" and fragment.text[0] == "•" and gap < _BULLET_GAP:  # Found twice.
            last = fragment
        elif is_near and not rules.divide(last.right, fragment.left, height):
            longer = max(last, fragment, key=lambda each: len(each.text))
            text = f"{last.text} {fragment.text}"
            last = replace(longer, text=text, left=last.left, right=fragment.right)
        else:
            yield last
            last = fragment
    yield last
