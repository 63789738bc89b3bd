"""A stretch of text, and the cell of a table that it stands in."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from .rules import Box, Rules, turned

T = TypeVar("T")
MID_HEIGHT = 0.3  # Ems above the baseline.


@dataclass(frozen=True)
class Fragment:
    """A stretch of one line, with no wide gap in it, placed as if the page were turned to it."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int = 0
    bold: bool = False
    mono: bool = False
    cell: Box | None = None  # If there are ruled lines all round it.
    by_ocr: bool = False


def main_angle(fragments: Iterable[Fragment]) -> int:
    angles = Counter[int]()
    for fragment in fragments:
        angles[fragment.angle] += len(fragment.text)
    return max(angles, key=angles.__getitem__, default=0)


def in_cells(fragments: Sequence[Fragment], rules: Rules) -> list[Fragment]:
    """A narrow column's heading may be set sideways, and yet belongs to an upright table."""
    placed = [_in_cell(fragment, rules) for fragment in fragments]
    ruled = [fragment for fragment in placed if fragment.cell]
    angles = Counter(fragment.angle for fragment in ruled)
    if len(angles) < 2:
        return placed
    ((upright, _),) = angles.most_common(1)
    cells = [each.cell for each in ruled if each.cell and each.angle == upright]
    columns, tops = {cell[:2] for cell in cells}, {cell[2] for cell in cells}
    for number, fragment in enumerate(placed):
        if fragment.cell and fragment.angle != upright:
            middle = (fragment.left + fragment.right) / 2, _height(fragment)
            x, y = turned(middle, upright - fragment.angle)
            cell = rules.at(upright).cell(x, x, y)
            if cell and (cell[:2] in columns or cell[2] in tops):
                placed[number] = replace(
                    fragment, left=x, right=x, baseline=y, angle=upright, cell=cell
                )
    return placed


def _in_cell(fragment: Fragment, rules: Rules) -> Fragment:
    cell = rules.at(fragment.angle).cell(fragment.left, fragment.right, _height(fragment))
    return replace(fragment, cell=cell) if cell else fragment


def _height(fragment: Fragment) -> float:
    return fragment.baseline + MID_HEIGHT * fragment.size


def runs_of(items: Iterable[T], belongs: Callable[[list[T], T], bool]) -> list[list[T]]:
    """In order. Each joins the last group if it `belongs` there, and else begins a new one."""
    groups: list[list[T]] = []
    for item in items:
        if groups and belongs(groups[-1], item):
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups
