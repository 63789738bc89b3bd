"""Puts paragraphs into their tables. RTF has no table as such: only rows, one after another."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from zoomqa.documents.formats.flow.blocks import PAGE, Block, Cell, Row, Table
from zoomqa.documents.formats.flow.tables import MAX_COLUMNS, SLIVER
from zoomqa.documents.formats.rtf.groups import Word

_MAX_DEPTH = 16


class _Place(NamedTuple):
    right: int = 0
    joins_left: bool = False
    joins_above: bool = False


@dataclass
class RowFormat:
    left: int = 0
    is_header: bool = False
    places: list[_Place] = field(default_factory=list)
    next: _Place = field(default_factory=_Place)

    def apply(self, word: Word) -> None:
        match word.name:
            case "trleft":
                self.left = word.number
            case "trhdr":
                self.is_header = True
            case "clmrg":
                self.next = self.next._replace(joins_left=True)
            case "clvmrg":
                self.next = self.next._replace(joins_above=True)
            case "cellx":
                self.places.append(self.next._replace(right=word.number))
                self.next = _Place()


@dataclass
class _Level:
    """The text outside any table, or a table that is open."""

    blocks: list[Block] = field(default_factory=list)  # Of the cell that is being read.
    cells: list[list[Block]] = field(default_factory=list)
    rows: list[tuple[RowFormat, list[list[Block]]]] = field(default_factory=list)


class TableBuilder:
    def __init__(self) -> None:
        self._levels = [_Level()]

    def add(self, blocks: Iterable[Block], depth: int) -> None:
        self._at(depth).blocks.extend(blocks)

    def end_cell(self, depth: int) -> None:
        level = self._at(depth)
        level.cells.append(level.blocks)
        level.blocks = []

    def end_row(self, form: RowFormat, depth: int) -> None:
        level = self._at(depth)
        level.rows.append((form, level.cells))
        level.cells = []

    def finish(self) -> list[Block]:
        return self._at(0).blocks

    def _at(self, depth: int) -> _Level:
        depth = min(max(depth, 0), _MAX_DEPTH)
        while len(self._levels) > depth + 1:
            ended = self._levels.pop()
            rows = [*ended.rows, *([(RowFormat(), ended.cells)] if ended.cells else [])]
            self._levels[-1].blocks += [*([_table(rows)] if rows else []), *ended.blocks]
        self._levels += [_Level() for _ in range(depth + 1 - len(self._levels))]
        return self._levels[depth]


def _table(rows: list[tuple[RowFormat, list[list[Block]]]]) -> Table:
    """A cell that is merged across may be only a wide one, so columns are found by their edges."""
    edges: list[int] = []
    for right in sorted({p.right for form, cells in rows for p in form.places[: len(cells)]}):
        if not edges or right - edges[-1] > SLIVER:
            edges.append(right)
    is_regular = len({len(cells) for _, cells in rows}) == 1 or len(edges) > MAX_COLUMNS
    table = Table([])
    for form, contents in rows:
        cells: list[Cell] = []
        for number, blocks in enumerate(contents):
            place = form.places[number] if number < len(form.places) else _Place()
            first = 0 if is_regular else bisect_right(edges, form.left)
            start = cells[-1].end if cells else first
            end = max(0 if is_regular else bisect_right(edges, place.right), start + 1)
            if cells and place.joins_left:
                cells[-1] = cells[-1]._replace(end=end)
            else:
                cells.append(Cell(blocks, start, end, place.joins_above))
        table.rows.append(Row(cells, form.is_header, PAGE))
    return table
