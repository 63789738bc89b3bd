"""The lines that are ruled on a page, and the cell of a table that they make round a text."""

import math
from bisect import bisect_left
from collections.abc import Iterable

Box = tuple[float, float, float]  # A cell's left, right and top.
Point = tuple[float, float]
Stroke = tuple[Point, Point]
Rule = tuple[float, float, float]  # Where it lies, and where along it begins and ends.

_THIN = 2.5  # Points.


def turned(point: Point, angle: int) -> Point:
    """Where it is once the page is turned so that text at this angle is upright."""
    (x, y), cos, sin = point, math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, y * cos - x * sin


class Rules:
    def __init__(self, strokes: Iterable[Stroke]) -> None:
        upright, level = set(), set()
        for (x0, y0), (x1, y1) in strokes:
            if abs(x1 - x0) < _THIN < abs(y1 - y0):
                upright.add((round((x0 + x1) / 2, 1), min(y0, y1), max(y0, y1)))
            elif abs(y1 - y0) < _THIN < abs(x1 - x0):
                level.add((round((y0 + y1) / 2, 1), min(x0, x1), max(x0, x1)))
        self._upright, self._level = _whole(upright), _whole(level)
        self._turned = {0: self}

    def at(self, angle: int) -> "Rules":
        """As text at this angle sees them."""
        if angle not in self._turned:
            strokes = [((x, start), (x, end)) for x, start, end in self._upright]
            strokes += [((start, y), (end, y)) for y, start, end in self._level]
            self._turned[angle] = Rules((turned(a, angle), turned(b, angle)) for a, b in strokes)
        return self._turned[angle]

    def divide(self, left: float, right: float, height: float) -> bool:
        rule = _next(self._upright, left, height, 1)
        return rule is not None and rule[0] <= right

    def cell(self, left: float, right: float, height: float) -> Box | None:
        middle = (left + right) / 2
        top, bottom = _next(self._level, height, middle, 1), _next(self._level, height, middle, -1)
        if top is None or bottom is None:
            return None
        before, after = (_next(self._upright, middle, height, way) for way in (-1, 1))
        if before and after:
            return before[0], after[0], top[0]
        # A table may be open at its sides, if it has several columns that go on in the next row.
        inner, way = (after, 1) if after else (before, -1)
        further = inner and _next(self._upright, inner[0] + way * _THIN, height, way)
        if not (inner and further and top[1] < further[0] < top[2]):
            return None
        for beyond in (top[0] + 2 * _THIN, bottom[0] - 2 * _THIN):
            if all(self.divide(x - 1, x + 1, beyond) for x in (inner[0], further[0])):
                return (top[1], inner[0], top[0]) if after else (inner[0], top[2], top[0])
        return None


def _whole(pieces: Iterable[Rule]) -> list[Rule]:
    """In order. Many programs draw a rule cell by cell."""
    rules: list[Rule] = []
    for position, start, end in sorted(pieces):
        if rules and rules[-1][0] == position and start <= rules[-1][2] + 1:
            _, start, earlier_end = rules.pop()
            end = max(end, earlier_end)
        rules.append((position, start, end))
    return rules


def _next(rules: list[Rule], position: float, along: float, direction: int) -> Rule | None:
    """The nearest rule in one direction that passes `along`."""
    first = bisect_left(rules, (position,))
    for number in range(first, len(rules)) if direction > 0 else range(first - 1, -1, -1):
        if rules[number][1] <= along <= rules[number][2]:
            return rules[number]
    return None
