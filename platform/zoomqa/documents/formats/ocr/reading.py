"""From a picture of a page, however it lies, to its phrases and its ruled lines."""

import math
import re
from collections.abc import Iterator, Sequence
from statistics import fmean, median

import cv2
import numpy as np
from PIL import Image

from zoomqa.documents.formats.ocr.boxes import (
    crossings,
    cut,
    is_of_a_letter,
    sides,
    slope,
    strip_of,
    turned,
)
from zoomqa.documents.formats.ocr.engine import MAX_LINES, find_lines, read_lines
from zoomqa.documents.formats.ocr.ink import font_metrics, has_bullet, rules_of, wide_gaps
from zoomqa.documents.formats.ocr.scan import Phrase, Scan, Stroke

_COARSE_PIXELS = 400_000  # Enough to see how the lines lie.
_FINE_PIXELS = 2_000_000  # Enough for a lone digit in a table.
_MAX_PIXELS = 3_000_000  # A million take 400 MB.
_PAGE_SHAPE = 1.5
_SMALL_PRINT = 24  # Pixels high, as on a screen.
_ENLARGEMENT = 1.5
_MARGINS = (16, 16, 16, 16)  # Pixels. Text that touches an edge is missed.
_MIN_SKEW = 0.15  # Degrees.
_TALL = 1.5
_SAMPLES = 4
_SAMPLE_LENGTH = 10  # Times its height.
_LEGIBLE, _SURE, _CERTAIN = 0.5, 0.8, 0.97
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SPACE_MISSED = re.compile(r"[a-z]{2},(?=[A-Za-z]{2})|(?:^|[a-z] )\d\d?,(?=(?:19|20)\d\d\b)")
_EAST_ASIAN = re.compile("[\u3040-\u9fff]")


def scan_of(image: Image.Image) -> Scan:
    picture = cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)
    picture = cv2.copyMakeBorder(picture, *_MARGINS, cv2.BORDER_CONSTANT, value=_ground(picture))
    boxes = find_lines(picture, _pixels(picture, _COARSE_PIXELS), _ENLARGEMENT)
    if (angle := _angle_of_page(picture, boxes)) is None:
        return Scan([], [])
    if abs(angle) > _MIN_SKEW:
        picture = _rotated(picture, -angle)
    is_small_print = median(min(sides(box)) for box in boxes) < _SMALL_PRINT
    boxes = find_lines(
        picture, _pixels(picture, _FINE_PIXELS), _ENLARGEMENT if is_small_print else 1
    )
    if not boxes:
        return Scan([], [])
    line_height = median(min(sides(box)) for box in boxes)
    rules = [rule for rule in rules_of(picture, line_height) if not is_of_a_letter(rule, boxes)]
    upright, sideways = _by_direction(boxes, line_height)
    boxes = list(_cells_apart(picture, upright, rules))
    boxes += _right_way_up(picture, [turned(box, 1) for box in sideways])
    for start, end in np.round(rules).astype(int).tolist():
        _erase(picture, start, end)
    strips = [strip_of(picture, box) for box in boxes]
    readings, top = read_lines(strips), len(picture)
    phrases = [
        _phrase(text, box, strip, picture)
        for (text, confidence), box, strip in zip(readings, boxes, strips, strict=True)
        if text and confidence >= _LEGIBLE
    ]
    # Any shape may pass for a letter.
    if not any(re.search(r"\w\w", phrase.text) for phrase in phrases):
        phrases = []
    return Scan(
        phrases,
        [((x0, top - y0), (x1, top - y1)) for (x0, y0), (x1, y1) in rules],
        len(boxes) >= MAX_LINES or _is_unsure(readings, boxes),
    )


def _pixels(picture: np.ndarray, of_a_page: int) -> int:
    """A long picture, such as of a web page, is like several pages."""
    short, long = sorted(picture.shape[:2])
    return min(round(of_a_page * max(long / short / _PAGE_SHAPE, 1)), _MAX_PIXELS)


def _cells_apart(
    picture: np.ndarray, boxes: Sequence[np.ndarray], rules: Sequence[Stroke]
) -> Iterator[np.ndarray]:
    """Cells that nearly touch are found as one line. A rule or other lines show where they part."""
    lefts = np.array([box[0, 0] for box in boxes])
    for box in boxes:
        places, reach = crossings(box, rules), sides(box)[1] / 2
        for start, end in [] if places else wide_gaps(strip_of(picture, box)):
            if np.count_nonzero(np.abs(lefts - box[0, 0] - end) < reach) > 1:
                places.append((start + end) / 2)
        yield from cut(box, places)


def _erase(picture: np.ndarray, start: Sequence[int], end: Sequence[int]) -> None:
    """An upright rule at the end of a strip would be read as a 1 or an I."""
    (x, top), (other_x, bottom) = start, end
    if x == other_x and 4 <= x < picture.shape[1] - 4:
        picture[top:bottom, x - 3 : x + 4] = picture[top:bottom, [x - 4]]


def _rotated(picture: np.ndarray, angle: float) -> np.ndarray:
    """Anticlockwise, on a sheet that is large enough."""
    size = np.array(picture.shape[1::-1])
    matrix = cv2.getRotationMatrix2D((size / 2).tolist(), angle, 1)
    new_size = np.round(np.abs(matrix[:, :2]) @ size).astype(int)
    matrix[:, 2] += (new_size - size) / 2
    return cv2.warpAffine(
        picture, matrix, new_size.tolist(), flags=cv2.INTER_CUBIC, borderValue=_ground(picture)
    )


def _ground(picture: np.ndarray) -> list[float]:
    return np.median(picture[::8, ::8], axis=(0, 1)).tolist()


def _angle_of_page(picture: np.ndarray, boxes: Sequence[np.ndarray]) -> float | None:
    """None if it has no lines."""
    wide = [box for box in boxes if sides(box)[0] > _TALL * sides(box)[1]]
    tall = [turned(box, 1) for box in boxes if sides(box)[1] > _TALL * sides(box)[0]]
    lines = max(wide, tall, key=lambda group: sum(sides(box)[0] for box in group))
    if not lines:
        return None
    lines = sorted(_right_way_up(picture, lines), key=lambda box: -sides(box)[0])
    longest = [box for box in lines if sides(box)[0] > sides(lines[0])[0] / 2]
    first = slope(longest[0])
    return first + median((slope(box) - first + 180) % 360 - 180 for box in longest)


def _right_way_up(picture: np.ndarray, boxes: list[np.ndarray]) -> list[np.ndarray]:
    """As they are or all upside down, whichever way the longest few are more surely read."""
    if not boxes:
        return []
    strips = [strip_of(picture, box) for box in sorted(boxes, key=sides)[-_SAMPLES:]]
    strips = [strip[:, : _SAMPLE_LENGTH * len(strip)] for strip in strips]
    confidence = fmean(each for _, each in read_lines(strips))
    if confidence > _CERTAIN:
        return boxes
    flipped = read_lines([cv2.rotate(strip, cv2.ROTATE_180) for strip in strips])
    is_flipped = fmean(each for _, each in flipped) > confidence
    return [turned(box, 2) for box in boxes] if is_flipped else boxes


def _by_direction(
    boxes: Sequence[np.ndarray], line_height: float
) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Upright and sideways. A short number could be either, and goes with the nearest word."""
    widths, heights = np.array([sides(box) for box in boxes]).T
    is_tall = (heights > _TALL * widths) & (heights > _TALL * line_height)
    is_plain = is_tall | (widths > _TALL * heights)
    if is_tall.any():
        centres = np.mean(boxes, axis=1)
        for number in np.flatnonzero(~is_plain):
            distances = np.linalg.norm(centres[is_plain] - centres[number], axis=1)
            is_tall[number] = is_tall[is_plain][distances.argmin()]
    return list(np.array(boxes)[~is_tall]), list(np.array(boxes)[is_tall])


def _phrase(text: str, box: np.ndarray, strip: np.ndarray, picture: np.ndarray) -> Phrase:
    if not _EAST_ASIAN.search(text):  # The network has seen much Chinese.
        text = _SPACE_MISSED.sub(r"\g<0> ", text.translate(_FULL_WIDTH))
    angle, metrics, top = round(slope(box) / 90) * 90 % 360, font_metrics(strip, text), len(picture)
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    corners = [(x * cos + (top - y) * sin, (top - y) * cos - x * sin) for x, y in box.tolist()]
    left, box_top = corners[0][0], (corners[0][1] + corners[1][1]) / 2
    place = left + metrics.left, left + metrics.right, box_top - metrics.baseline
    if not angle and has_bullet(picture, place[0], top - place[2], metrics.size):
        text = f"• {text}"
    return Phrase(text, *place, metrics.size, angle, metrics.weight)


def _is_unsure(readings: Sequence[tuple[str, float]], boxes: Sequence[np.ndarray]) -> bool:
    """Of anything as long as a word. Specks and bullets don't count."""
    return any(
        confidence < _SURE and sides(box)[0] > _TALL * sides(box)[1]
        for (_, confidence), box in zip(readings, boxes, strict=True)
    )
