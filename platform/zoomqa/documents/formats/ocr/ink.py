"""Measuring what OCR doesn't tell: a line's baseline, size and weight, and a table's rules."""

from typing import NamedTuple

import cv2
import numpy as np

from zoomqa.documents.formats.ocr.scan import Stroke

_ASCENT = 0.72  # Ems, as is the next.
_X_HEIGHT = 0.52
_RULE_CONTRAST = 25  # Of 255.
_RULE_LENGTH = 2.2  # Times the height of a line, as is the next.
_RULE_THICKNESS = 0.3


class Type(NamedTuple):
    """In pixels, from the top left of a line's strip."""

    left: int
    right: int
    baseline: int
    size: float
    weight: float


def type_of(strip: np.ndarray, text: str) -> Type:
    ink = _ink(strip)
    height, width = ink.shape
    marks = ink > 0.5
    if width > 3 * height:
        marks[marks.mean(1) > 0.85] = False  # An underline.
    rows = marks.sum(1)
    if not rows.any():
        return Type(0, width, height, height, 0)
    # Rows without ink part it from the tails of the lines above and below.
    gaps, fullest = np.flatnonzero(rows == 0), rows.argmax()
    top, bottom = (
        max(gaps[gaps < fullest], default=-1) + 1,
        min(gaps[gaps > fullest], default=height),
    )
    fullness = 0.3 if len(text) > 3 else 0  # A few descenders don't lower the baseline.
    baseline = top + np.flatnonzero(rows[top:bottom] > fullness * rows[fullest])[-1] + 1
    is_tall = any(each not in "acegmnopqrsuvwxyz.,:;- " for each in text)
    size = (baseline - top) / (_ASCENT if is_tall else _X_HEIGHT)
    left, right = np.flatnonzero(marks[top:bottom].any(0))[[0, -1]]
    # A line is only bold if all of it is.
    parts = np.array_split(ink[top:baseline, left : right + 1], min(len(text) // 12 + 1, 4), axis=1)
    weight = min(map(_thickness, parts)) / size
    return Type(int(left), int(right) + 1, int(baseline), float(size), float(weight))


def _ink(strip: np.ndarray) -> np.ndarray:
    """From 0 for the ground to 1, whether the print is dark or light."""
    grey = cv2.cvtColor(strip, cv2.COLOR_BGR2GRAY).astype(np.float32)
    ground = np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]))
    difference = np.abs(grey - ground)
    ink = np.minimum(difference / max(float(np.percentile(difference, 98)), 1), 1)
    return np.where(ink > 0.15, ink, 0)


def _thickness(ink: np.ndarray) -> float:
    """Twice the area over the outline."""
    outline = np.hypot(*np.gradient(np.pad(ink, 1))).sum()
    return float(2 * ink.sum() / max(outline, 1))


def rules_of(picture: np.ndarray, line_height: float) -> list[Stroke]:
    """Thin, straight lines that are longer than any letter. Each goes right, or down."""
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    thickness, length = (int(line_height * each) | 1 for each in (_RULE_THICKNESS, _RULE_LENGTH))
    rules: list[Stroke] = []
    for is_level in (True, False):
        across, along = np.ones((max(thickness, 3), 1), np.uint8), np.ones((1, length), np.uint8)
        view = grey if is_level else np.ascontiguousarray(grey.T)
        thin = (cv2.morphologyEx(view, cv2.MORPH_BLACKHAT, across) > _RULE_CONTRAST).astype(
            np.uint8
        )
        long = cv2.morphologyEx(thin, cv2.MORPH_OPEN, along)
        # Other rules break it where they cross it.
        joined = cv2.dilate(long, np.ones((3, thickness), np.uint8))
        for start, side, extent, breadth, _ in cv2.connectedComponentsWithStats(joined)[2][
            1:
        ].tolist():
            middle, end = side + breadth / 2, start + extent
            level, upright = ((start, middle), (end, middle)), ((middle, start), (middle, end))
            rules.append(level if is_level else upright)
    return rules
