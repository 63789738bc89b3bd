"""From a picture of a page, however it lies, to its phrases and its ruled lines."""

import math
import re
from collections.abc import Sequence
from statistics import fmean, median

import cv2
import numpy as np
from PIL import Image

from zoomqa.documents.formats.ocr.boxes import cut_at_rules, sides, slope, strip_of, turned
from zoomqa.documents.formats.ocr.engine import MAX_LINES, find_lines, read_lines
from zoomqa.documents.formats.ocr.ink import rules_of, type_of
from zoomqa.documents.formats.ocr.scan import Phrase, Scan

_FIRST_LOOK = 400_000  # Pixels: enough to see how the lines lie.
_CLOSE_LOOK = 2_000_000  # Enough for a lone digit in a table.
_MARGIN = 16  # Pixels. Text that touches an edge is missed.
_MIN_SKEW = 0.15  # Degrees.
_TALL = 1.5
_SAMPLES = 4
_SAMPLE_LENGTH = 10  # Times its height.
_LEGIBLE, _SURE, _CERTAIN = 0.5, 0.8, 0.97
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_EAST_ASIAN = re.compile("[\u3040-\u9fff]")


def scan_of(image: Image.Image) -> Scan:
    picture = cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)
    picture = _rotated(picture, 0, _MARGIN)
    boxes = find_lines(picture, _FIRST_LOOK)
    if not boxes:
        return Scan([], [])
    if abs(angle := _angle_of_page(picture, boxes)) > _MIN_SKEW:
        picture = _rotated(picture, -angle)
    boxes = find_lines(picture, _CLOSE_LOOK)
    if not boxes:
        return Scan([], [])
    line_height = median(min(sides(box)) for box in boxes)
    rules = rules_of(picture, line_height)
    upright, sideways = _by_direction(boxes, line_height)
    boxes = [part for box in upright for part in cut_at_rules(box, rules)]
    boxes += _right_way_up(picture, [turned(box, 1) for box in sideways])
    for start, end in np.round(rules).astype(int).tolist():
        _erase(picture, start, end)
    strips = [strip_of(picture, box) for box in boxes]
    readings, top = read_lines(strips), len(picture)
    phrases = [
        _phrase(text, box, strip, top)
        for (text, confidence), box, strip in zip(readings, boxes, strips, strict=True)
        if text and confidence >= _LEGIBLE
    ]
    return Scan(
        phrases,
        [((x0, top - y0), (x1, top - y1)) for (x0, y0), (x1, y1) in rules],
        len(boxes) >= MAX_LINES or _is_unsure(readings, boxes),
    )


def _erase(picture: np.ndarray, start: Sequence[int], end: Sequence[int]) -> None:
    """An upright rule at the end of a strip would be read as a 1 or an I."""
    (x, top), (other_x, bottom) = start, end
    if x == other_x and 4 <= x < picture.shape[1] - 4:
        picture[top:bottom, x - 3 : x + 4] = picture[top:bottom, [x - 4]]


def _rotated(picture: np.ndarray, angle: float, margin: int = 0) -> np.ndarray:
    """Anticlockwise, on a sheet that is large enough."""
    size = np.array(picture.shape[1::-1])
    matrix = cv2.getRotationMatrix2D((size / 2).tolist(), angle, 1)
    new_size = np.round(np.abs(matrix[:, :2]) @ size).astype(int) + 2 * margin
    matrix[:, 2] += (new_size - size) / 2
    ground = np.median(picture[::8, ::8], axis=(0, 1)).tolist()
    return cv2.warpAffine(
        picture, matrix, new_size.tolist(), flags=cv2.INTER_CUBIC, borderValue=ground
    )


def _angle_of_page(picture: np.ndarray, boxes: Sequence[np.ndarray]) -> float:
    wide = [box for box in boxes if sides(box)[0] > _TALL * sides(box)[1]]
    tall = [turned(box, 1) for box in boxes if sides(box)[1] > _TALL * sides(box)[0]]
    lines = max(wide, tall, key=lambda group: sum(sides(box)[0] for box in group))
    if not lines:
        return 0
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


def _phrase(text: str, box: np.ndarray, strip: np.ndarray, top: int) -> Phrase:
    if not _EAST_ASIAN.search(text):  # The network has seen much Chinese.
        text = text.translate(_FULL_WIDTH)
    angle, measures = round(slope(box) / 90) * 90 % 360, type_of(strip, text)
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    corners = [(x * cos + (top - y) * sin, (top - y) * cos - x * sin) for x, y in box.tolist()]
    left, box_top = corners[0][0], (corners[0][1] + corners[1][1]) / 2
    place = left + measures.left, left + measures.right, box_top - measures.baseline
    return Phrase(text, *place, measures.size, angle, measures.weight)


def _is_unsure(readings: Sequence[tuple[str, float]], boxes: Sequence[np.ndarray]) -> bool:
    """Of anything as long as a word. Specks and bullets don't count."""
    return any(
        confidence < _SURE and sides(box)[0] > _TALL * sides(box)[1]
        for (_, confidence), box in zip(readings, boxes, strict=True)
    )
