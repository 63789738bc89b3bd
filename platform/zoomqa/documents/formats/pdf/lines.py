"""A page's fragments as lines, in the order in which they are read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any

from zoomqa.documents.formats.writer import superscript

_RAISED = re.compile("\x0e(.*?)\x0f")
_MARKER = re.compile(
    r"[^\w\s]|o|\(?(?:[\d.]{1,8}[.)]|[a-zA-Z][.)]|[ivx]{1,4}[.)]|[\dA-Z]+\.[\d.]+)"
)
_SAME_LINE = 0.4  # Ems.
_PROSE_WORDS = 4
_MAX_FIELDS_MATCHED = 2000


@dataclass(frozen=True)
class Fragment:
    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int
    bold: bool
    mono: bool
    cell: Sequence[float] | None = None  # The left, right and top of the ruled lines round it.

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Fragment":
        text = _RAISED.sub(lambda raised: superscript(raised[1]), fields["text"])
        return replace(cls(**fields), text=text)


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


def lines_of(page: int, fragments: Iterable[Fragment], fields: Iterable[Fragment]) -> list[Line]:
    """In the order of the file, which nearly always is the order of reading."""
    fragments = list(fragments)
    ruled = _ruled_rows(page, fragments)
    angles = Counter[int]()
    for fragment in fragments:
        angles[fragment.angle] += len(fragment.text)
    upright = max(angles, key=angles.__getitem__, default=0)
    lines: list[Line] = []
    placed: set[Line] = set()
    for fragment in fragments:
        last = lines[-1].fragments[-1] if lines and not lines[-1].is_ruled else None
        if row := ruled.get(id(fragment)):
            if row not in placed:
                placed.add(row)
                lines.append(row)
        elif last and _is_beside(last, fragment):
            if len(lines[-1].fragments) == 1 and _MARKER.fullmatch(last.text):
                text = f"{last.text} {fragment.text}"
                lines[-1].fragments = [replace(fragment, text=text, left=last.left)]
            else:
                lines[-1].fragments.append(fragment)
        else:
            lines.append(Line(page, [fragment], is_aside=fragment.angle != upright))
    for number, field in enumerate(fields):
        if not (number < _MAX_FIELDS_MATCHED and _fill_in(lines, field)):
            size = lines[0].main.size if lines else field.size
            lines.append(Line(page, [replace(field, size=size)], is_field=True))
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
    is_level = abs(last.baseline - fragment.baseline) < _SAME_LINE * max(last.size, fragment.size)
    return is_level and last.angle == fragment.angle and fragment.left > last.left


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


def with_columns_apart(lines: list[Line]) -> list[Line]:
    """Where the file goes across columns of prose, line by line, they are read down instead."""
    ordered: list[Line] = []
    for run in aligned_runs(lines):
        columns = columns_of(run)
        if len(columns) > 1 and not run[0].is_ruled and all(map(_is_prose, columns)):
            ordered += [Line(run[0].page, [fragment]) for column in columns for fragment in column]
        else:
            ordered += run
    return ordered


def aligned_runs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Lines of several fragments, with those that go on in one of their columns; or one line."""
    run: list[Line] = []
    gutters: list[Fragment] = []
    for line in lines:
        if run and not (gutters and _keeps_to_columns(line, run[-1], gutters)):
            yield run
            run, gutters = [], []
        run.append(line)
        if len(line.fragments) > len(gutters) + 1 and (
            line.is_ruled or not (line.level or line.is_field)
        ):
            gutters = line.fragments[1:]
    if run:
        yield run


def _keeps_to_columns(line: Line, above: Line, later_columns: Sequence[Fragment]) -> bool:
    if line.is_ruled or above.is_ruled:
        return line.is_ruled and above.is_ruled
    drop = above.baseline - line.baseline
    if (
        line.level
        or line.is_field
        or line.page != above.page
        or not -line.main.size < drop < 3.5 * line.main.size
    ):
        return False
    return len(line.fragments) > 1 or (
        drop < 2.2 * line.main.size
        and not any(line.left < column.left - 1 < line.right for column in later_columns)
    )


def column_edges(run: Sequence[Line]) -> list[Fragment]:
    return max((line.fragments for line in run), key=len)


def column_of(fragment: Fragment, edges: Sequence[Fragment]) -> int:
    overlaps = [min(fragment.right, edge.right) - max(fragment.left, edge.left) for edge in edges]
    return overlaps.index(max(overlaps))


def columns_of(run: Sequence[Line]) -> list[list[Fragment]]:
    edges = column_edges(run)
    if len(edges) > 4:  # No page has so many columns of prose.
        return []
    columns: list[list[Fragment]] = [[] for _ in edges]
    for line in run:
        for fragment in line.fragments:
            columns[column_of(fragment, edges)].append(fragment)
    return columns


def _is_prose(column: Sequence[Fragment]) -> bool:
    """Its lines are long and hold sentences, as a table's first column hardly ever does."""
    if len(column) < 2 or median(len(each.text.split()) for each in column) < _PROSE_WORDS:
        return False
    return any(re.search(r"[.!?](?: |$)", fragment.text) for fragment in column)
