"""The lines that are ruled on a page, and the cell of a table that they make round a text."""

import ctypes
from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from pypdfium2 import raw

Box = tuple[float, float, float]  # A cell's left, right and top.
Point = tuple[float, float]
Rule = tuple[float, float, float]  # Where it lies, and where along it begins and ends.

_THIN = 2.5  # Points.
_MAX_PATHS = 5000  # More, or longer ones, are a drawing.
_MAX_SEGMENTS = 2000


class Rules:
    def __init__(self, page: Any) -> None:
        upright, level = set(), set()
        for path in islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1), _MAX_PATHS):
            for (x0, y0), (x1, y1) in _strokes(path):
                if abs(x1 - x0) < _THIN < abs(y1 - y0):
                    upright.add((round((x0 + x1) / 2, 1), min(y0, y1), max(y0, y1)))
                elif abs(y1 - y0) < _THIN < abs(x1 - x0):
                    level.add((round((y0 + y1) / 2, 1), min(x0, x1), max(x0, x1)))
        self._upright, self._level = sorted(upright), sorted(level)

    def divide(self, left: float, right: float, height: float) -> bool:
        rule = _next(self._upright, left, height, 1)
        return rule is not None and rule <= right

    def cell(self, left: float, right: float, height: float) -> Box | None:
        middle = (left + right) / 2
        sides = _next(self._upright, middle, height, -1), _next(self._upright, middle, height, 1)
        top, bottom = _next(self._level, height, middle, 1), _next(self._level, height, middle, -1)
        if sides[0] is None or sides[1] is None or top is None or bottom is None:
            return None
        return sides[0], sides[1], top


def _next(rules: list[Rule], position: float, along: float, direction: int) -> float | None:
    """The nearest rule in one direction that passes `along`."""
    first = bisect_left(rules, (position,))
    for number in range(first, len(rules)) if direction > 0 else range(first - 1, -1, -1):
        if rules[number][1] <= along <= rules[number][2]:
            return rules[number][0]
    return None


def _strokes(path: Any) -> Iterator[tuple[Point, Point]]:
    """A rule may be a stroked line, or a filled shape that is thin."""
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    for points in _shapes(path):
        if stroked.value:
            yield from pairwise(points)
        elif filled.value:
            xs, ys = zip(*points, strict=True)
            yield (min(xs), min(ys)), (max(xs), max(ys))


def _shapes(path: Any) -> list[list[Point]]:
    shapes: list[list[Point]] = []
    matrix, x, y = path.get_matrix(), ctypes.c_float(), ctypes.c_float()
    for index in range(min(raw.FPDFPath_CountSegments(path), _MAX_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO or not shapes:
            shapes.append([])
        shapes[-1].append(matrix.on_point(x.value, y.value))
    return shapes
