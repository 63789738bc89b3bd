"""From what OCR found to fragments, like those of a page of real text."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median

from zoomqa.documents.formats.ocr.scan import Phrase, Scan
from zoomqa.documents.formats.pdf.order import in_reading_order, rows_of
from zoomqa.documents.formats.pdf.worker.cells import MID_HEIGHT, Fragment, in_cells
from zoomqa.documents.formats.pdf.worker.rules import Rules

_SAME_SIZE = 1.14  # Sizes are measured to a pixel or two.
_SAME_SIZE_IF_SHORT = 1.35
_SHORT = 5  # Characters.
_BOLD = 1.22  # Times the usual weight.
_CELL_GAP = 0.9  # Ems.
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
    rules, fragments = Rules(scan.rules), []
    for angle in sorted({phrase.angle for phrase in scan.phrases}):
        found = [_fragment(each, sizes, bold) for each in scan.phrases if each.angle == angle]
        fragments += [each for row in rows_of(found) for each in _joined(row, rules.at(angle))]
    return in_reading_order(in_cells(fragments, rules))


def _common_sizes(phrases: Sequence[Phrase]) -> list[float]:
    """The commonest first."""
    characters, sizes = Counter[float](), []
    for phrase in phrases:
        characters[max(round(phrase.size * 2) / 2, 1)] += len(phrase.text)
    for size, _ in characters.most_common():
        if all(_ratio(size, other) > _SAME_SIZE for other in sizes):
            sizes.append(size)
    return sizes


def _ratio(size: float, other: float) -> float:
    return max(size / other, other / size)


def _fragment(phrase: Phrase, sizes: Sequence[float], bold: float) -> Fragment:
    reach = _SAME_SIZE if len(phrase.text) > _SHORT else _SAME_SIZE_IF_SHORT
    size = next((each for each in sizes if _ratio(phrase.size, each) <= reach), phrase.size)
    text = phrase.text
    if text[0] in _BULLETS:
        text = f"• {text[1:].strip()}".strip()
    if not any(map(str.isalnum, text)):  # A mark tells nothing of its font.
        size = sizes[0]
    place = phrase.left, phrase.right, phrase.baseline
    return Fragment(text, *place, size, phrase.angle, bold=phrase.weight > bold, by_ocr=True)


def _joined(row: Sequence[Fragment], rules: Rules) -> Iterator[Fragment]:
    """OCR may break a line at any wide space."""
    last = row[0]
    for fragment in row[1:]:
        is_near = fragment.left - last.right < _CELL_GAP * max(last.size, fragment.size)
        height = fragment.baseline + MID_HEIGHT * fragment.size
        if is_near and not rules.divide(last.right, fragment.left, height):
            longer = max(last, fragment, key=lambda each: len(each.text))
            text = f"{last.text} {fragment.text}"
            last = replace(longer, text=text, left=last.left, right=fragment.right)
        else:
            yield last
            last = fragment
    yield last
