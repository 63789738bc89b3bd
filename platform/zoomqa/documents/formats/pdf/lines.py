"""A page's fragments as lines, in the order in which they are read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from zoomqa.documents.formats.pdf.order import SAME_LINE, in_reading_order
from zoomqa.documents.formats.pdf.worker.cells import Fragment, main_angle
from zoomqa.documents.formats.writer import superscript

_RAISED = re.compile("\x0e(.*?)\x0f")
MARKER = re.compile(r"[^\w\s]|o|\(?(?:[\d.]{1,8}[.)]|[a-zA-Z][.)]|[ivx]{1,4}[.)]|[\dA-Z]+\.[\d.]+)")
_MAX_FIELDS_MATCHED = 2000


def fragment_of(fields: dict[str, Any]) -> Fragment:
    """From what the worker sent."""
    text = _RAISED.sub(lambda raised: superscript(raised[1]), fields["text"])
    return replace(Fragment(**fields), text=text)


@dataclass(eq=False)
class Line:
    """Several fragments are a table's cells, until they are found to be columns of prose."""

    page: int
    fragments: list[Fragment]
    is_aside: bool = False  # It is no part of the flow of text, like a note up the margin.
    is_field: bool = False
    is_ruled: bool = False  # A whole row of a ruled table, with a fragment for each cell.
    level: int = 0  # Of a heading.

    @property
    def text(self) -> str:
        return " ".join(fragment.text for fragment in self.fragments)

    @property
    def main(self) -> Fragment:
        return max(self.fragments, key=lambda fragment: len(fragment.text))

    @property
    def left(self) -> float:
        return self.fragments[0].left

    @property
    def right(self) -> float:
        return self.fragments[-1].right

    @property
    def baseline(self) -> float:
        return self.fragments[0].baseline


Pages = Sequence[list[Line]]


def lines_of(page: int, fragments: Sequence[Fragment], fields: Iterable[Fragment]) -> list[Line]:
    """In the order of the file, which nearly always is the order of reading."""
    by_angle: dict[int, list[Fragment]] = defaultdict(list)
    for fragment in fragments:
        by_angle[fragment.angle].append(fragment)
    lines = _lines(page, by_angle.pop(main_angle(fragments), []))
    for group in by_angle.values():
        sideways = _lines(page, in_reading_order(group))
        has_table = sum(len(line.fragments) > 1 for line in sideways) > 1
        for line in sideways:
            line.is_aside = not has_table
        lines += sideways
    for number, field in enumerate(fields):
        if not (number < _MAX_FIELDS_MATCHED and _fill_in(lines, field)):
            size = lines[0].main.size if lines else field.size
            lines.append(Line(page, [replace(field, size=size)], is_field=True))
    return lines


def _lines(page: int, fragments: Sequence[Fragment]) -> list[Line]:
    ruled = _ruled_rows(page, fragments)
    lines: list[Line] = []
    placed: set[Line] = set()
    for fragment in fragments:
        last = lines[-1].fragments[-1] if lines and not lines[-1].is_ruled else None
        if row := ruled.get(id(fragment)):
            if row not in placed:
                placed.add(row)
                lines.append(row)
        elif last and _is_beside(last, fragment):
            if len(lines[-1].fragments) == 1 and MARKER.fullmatch(last.text):
                text = f"{last.text} {fragment.text}"
                lines[-1].fragments = [replace(fragment, text=text, left=last.left)]
            else:
                lines[-1].fragments.append(fragment)
        else:
            lines.append(Line(page, [fragment]))
    return lines


def _ruled_rows(page: int, fragments: Sequence[Fragment]) -> dict[int, Line]:
    """The row of each fragment, by its id, that stands in a grid of ruled lines."""
    bands: dict[int, dict[int, list[Fragment]]] = defaultdict(lambda: defaultdict(list))
    for fragment in fragments:
        if fragment.cell:
            bands[round(fragment.cell[2])][round(fragment.cell[0])].append(fragment)
    grid = [cells for cells in bands.values() if len(cells) > 1]
    if len(grid) < 2:  # A frame, or a rule between two columns.
        return {}
    rows: dict[int, Line] = {}
    for cells in grid:
        row = Line(page, [_whole_cell(cells[left]) for left in sorted(cells)], is_ruled=True)
        rows |= {id(fragment): row for cell in cells.values() for fragment in cell}
    return rows


def _whole_cell(parts: Sequence[Fragment]) -> Fragment:
    assert parts[0].cell
    left, right, _ = parts[0].cell
    return replace(parts[0], text="\n".join(part.text for part in parts), left=left, right=right)


def _is_beside(last: Fragment, fragment: Fragment) -> bool:
    is_level = abs(last.baseline - fragment.baseline) < SAME_LINE * max(last.size, fragment.size)
    return is_level and fragment.left > last.left


def _fill_in(lines: Sequence[Line], field: Fragment) -> bool:
    """Puts a form's value after its label: the nearest text on its line, or just above it."""
    top, bottom = field.baseline, field.baseline - field.size
    labels = []
    for line in lines:
        for number, label in enumerate(line.fragments):
            if bottom - label.size / 2 < label.baseline < top:
                is_before = label.left < field.left
                distance = field.left - label.right if is_before else 3 * (label.left - field.right)
                labels.append((max(distance, 0), line, number))
            elif (
                top <= label.baseline < top + 1.5 * label.size and abs(label.left - field.left) < 20
            ):
                labels.append((1000, line, number))
    if not labels:
        return False
    _, line, number = min(labels, key=lambda each: each[0])
    label = line.fragments[number]
    name = label.text.rstrip("_ ")
    line.fragments[number] = replace(
        label, text=f"{name.removesuffix(':')}: {field.text}", bold=False
    )
    line.is_field = True
    return True


def body_size(pages: Pages) -> float:
    sizes = Counter[float]()
    for lines in pages:
        for line in lines:
            sizes[line.main.size] += len(line.text)
    return sizes.most_common(1)[0][0]
