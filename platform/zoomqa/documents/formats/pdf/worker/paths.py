"""The straight lines that are drawn on a page."""

import ctypes
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from pypdfium2 import raw

from .rules import Point, Stroke

_MAX_PATHS = 5000  # More, or longer ones, are a drawing.
_MAX_SEGMENTS = 2000
_MAX_DEPTH = 4  # Of forms, which are drawings within the page.


def strokes_of(page: Any) -> Iterator[Stroke]:
    for path in islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH], _MAX_DEPTH), _MAX_PATHS):
        yield from _strokes(path)


def onto_page(thing: Any, matrix: Any) -> Any:
    """The matrix, followed by those of the forms that hold the thing."""
    while thing := thing.container:
        matrix = matrix.multiply(thing.get_matrix())
    return matrix


def _strokes(path: Any) -> Iterator[Stroke]:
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
    matrix, x, y = onto_page(path, path.get_matrix()), ctypes.c_float(), ctypes.c_float()
    for index in range(min(raw.FPDFPath_CountSegments(path), _MAX_SEGMENTS)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO or not shapes:
            shapes.append([])
        shapes[-1].append(matrix.on_point(x.value, y.value))
    return shapes
