"""Measuring what OCR doesn't tell: a line's baseline, size and weight, and a table's rules."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from zoomqa.documents.formats.ocr.scan import Stroke

_ASCENT = 0.72  # Ems, as is the next.
_X_HEIGHT = 0.52
_BULLET_REACH = 2.5  # Ems.
_BULLET_CONTRAST, _RULE_CONTRAST = 60, 25  # Of 255.
_RULE_LENGTH, _RULE_THICKNESS, _WIDE_GAP = 2.2, 0.3, 0.55  # Times the height of a line.


class FontMetrics(NamedTuple):
    """In pixels, from the top left of a line's strip."""

    left: int
    right: int
    baseline: int
    size: float
    weight: float


def font_metrics(strip: np.ndarray, text: str) -> FontMetrics:
    ink = _ink(strip)
    height, width = ink.shape
    underlines = _runs((ink > 0.3).astype(np.uint8), 3 * height // 2)
    ink[cv2.dilate(underlines, np.ones((3, height), np.uint8)) > 0] = 0
    marks = ink > 0.5
    rows = marks.sum(1)
    if not rows.any():
        return FontMetrics(0, width, height, height, 0)
    # Rows without ink part it from rules, and from the tails of the lines above and below.
    bands = np.flatnonzero(np.diff(rows > 0, prepend=False, append=False)).reshape(-1, 2)
    top, bottom = bands[np.diff(bands).argmax()]
    fullness = 0.3 if len(text) > 3 else 0  # A few descenders don't lower the baseline.
    baseline = top + np.flatnonzero(rows[top:bottom] > fullness * rows[top:bottom].max())[-1] + 1
    is_tall = any(each not in "acegmnopqrsuvwxyz.,:;- " for each in text)
    size = (baseline - top) / (_ASCENT if is_tall else _X_HEIGHT)
    left, right = np.flatnonzero(marks[top:bottom].any(0))[[0, -1]]
    # A line is only bold if all of it is.
    parts = np.array_split(ink[top:baseline, left : right + 1], min(len(text) // 12 + 1, 4), axis=1)
    weight = min(map(_thickness, parts)) / size
    return FontMetrics(int(left), int(right) + 1, int(baseline), float(size), float(weight))


def wide_gaps(strip: np.ndarray) -> list[tuple[int, int]]:
    """Where each begins and ends."""
    marked = np.flatnonzero((_ink(strip) > 0.5).any(0)).tolist()
    return [(a, b) for a, b in pairwise(marked) if b - a > _WIDE_GAP * len(strip)]


def _ink(strip: np.ndarray, percentile: int = 98) -> np.ndarray:
    """From 0 for the ground to 1, whether the print is dark or light."""
    grey = cv2.cvtColor(strip, cv2.COLOR_BGR2GRAY).astype(np.float32)
    ground = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    difference = np.abs(grey - ground)
    ink = np.minimum(difference / max(float(np.percentile(difference, percentile)), 1), 1)
    return np.where(ink > 0.15, ink, 0)


def _thickness(ink: np.ndarray) -> float:
    """Twice the area over the outline."""
    outline = np.hypot(*np.gradient(np.pad(ink, 1))).sum()
    return float(2 * ink.sum() / max(outline, 1))


def has_bullet(picture: np.ndarray, left: float, baseline: float, size: float) -> bool:
    """Whether a lone dot or square stands before a line. OCR misses half of them."""
    top, bottom = round(baseline - 0.9 * size), round(baseline + 0.15 * size)
    start, end = max(round(left - _BULLET_REACH * size), 0), round(left - 0.15 * size)
    window = picture[max(top, 0) : bottom, start : max(end, 0)]
    if not window.size or np.ptp(window, axis=(0, 1)).max() < _BULLET_CONTRAST:
        return False
    x, y, width, height = cv2.boundingRect((_ink(window, 100) > 0.5).astype(np.uint8))
    is_dot = 0.18 * size < min(width, height) and max(width, height) < 0.6 * size
    return bool(is_dot and x > 0 and 0.1 * size < y and y + height < 0.92 * size)


def rules_of(picture: np.ndarray, line_height: float) -> list[Stroke]:
    """Thin, straight lines that are longer than any letter. Each goes right, or down."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    thickness, length = (int(line_height * each) | 3 for each in (_RULE_THICKNESS, _RULE_LENGTH))
    darker = cv2.morphologyEx(grey, cv2.MORPH_BLACKHAT, np.ones((thickness, thickness), np.uint8))
    thin = (darker > _RULE_CONTRAST).astype(np.uint8)
    level, upright = (_long_lines(each, length, thickness) for each in (thin, thin.T.copy()))
    rules = [((start, y), (end, y)) for y, start, end in level]
    return rules + [((x, start), (x, end)) for x, start, end in upright]


def _long_lines(marks: np.ndarray, length: int, gap: int) -> list[tuple[float, float, float]]:
    """The height of each level one, its start and its end."""
    joined = cv2.dilate(_runs(marks, length), np.ones((3, gap), np.uint8))
    shapes = cv2.connectedComponentsWithStats(joined)[2][1:].tolist()
    return [(top + height / 2, left, left + width) for left, top, width, height, _ in shapes]


def _runs(marks: np.ndarray, length: int) -> np.ndarray:
    """The marks that go on level for so many pixels."""
    line = np.ones((1, length | 1), np.uint8)
    return cv2.morphologyEx(marks, cv2.MORPH_OPEN, line, borderValue=(0,))
