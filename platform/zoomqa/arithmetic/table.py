"""A document's tables, whole, as rows and as typed columns."""

import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, zip_longest
from typing import NamedTuple

from zoomqa.arithmetic.cells import Figure, dates_of, figure_of, has_decimal_comma, scale_in
from zoomqa.core.cancellation import until_cancelled
from zoomqa.documents.editions.edition import Edition
from zoomqa.documents.landmarks import Locator
from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.splitting.regions import Region
from zoomqa.documents.splitting.tables import is_placeholder
from zoomqa.documents.structure import Block, Value
from zoomqa.text.dates import When

SECTION, GROUP = "section", "group"  # Columns of ours, for a row's heading and its subheading.

_SAMPLED_CELLS = 200
_CAPTIONS = 3  # Blocks above a table, of which one may give its scale.

Name = tuple[str, int]  # Of a column, and how many before it have that name.


class Row(NamedTuple):
    start: int
    end: int
    headings: tuple[str, ...]
    lead: str
    cells: dict[Name, str]
    values: dict[Name, Value]
    scale: str = ""  # Of its table, as "in thousands".
    merged: tuple[str, ...] = ()


@dataclass(eq=False)
class Column:
    name: str
    cells: list[str]
    values: list[Value]
    decimal_comma: bool = False
    source: "Column | None" = None  # The dates of which it has the years or the months.
    scales: Sequence[str] = ()  # One for each cell, or none.
    merged: Collection[int] = ()  # The rows in which it only repeats a merged cell.

    @cached_property
    def figures(self) -> list[Figure | None]:
        pairs = list(zip(self.cells, self.values, strict=True))
        found = {p: figure_of(*p, decimal_comma=self.decimal_comma) for p in dict.fromkeys(pairs)}
        return [found[pair] for pair in pairs]

    @cached_property
    def dates(self) -> list[When | None]:
        return dates_of(self.cells, self.values)

    @cached_property
    def kind(self) -> str:
        """What most of its cells are: "date", "number" or "text"."""
        filled = [n for n, cell in enumerate(self.cells) if _says_something(cell)]
        sampled = filled[:: len(filled) // _SAMPLED_CELLS + 1]
        sample = self.of_rows(sampled)
        if 2 * sum(map(bool, sample.dates)) > len(sampled):
            return "date"
        return "number" if 2 * sum(map(bool, sample.figures)) > len(sampled) else "text"

    @property
    def is_of_time(self) -> bool:
        return self.kind == "date" or self.source is not None

    def scale(self, rows: Sequence[int]) -> str:
        """That of those rows' figures. A percentage or a time has none."""
        own = (
            self.scales[r] for r in rows if self.scales and (f := self.figures[r]) and f.per == 1
        )
        return next(own, "")

    def of_rows(self, numbers: Sequence[int]) -> "Column":
        cells, values = [self.cells[n] for n in numbers], [self.values[n] for n in numbers]
        return Column(self.name, cells, values, self.decimal_comma)


@dataclass
class Table:
    """Those of a document that have the same header are one, as when it goes over a page."""

    passage: Passage  # Its text alone.
    names: list[Name]
    rows: list[Row] = field(default_factory=list)
    is_unpivoted: bool = False  # Each row is then one cell of the document's.

    @property
    def edition(self) -> Edition:
        return self.passage.edition

    @cached_property
    def headings(self) -> tuple[str, ...]:
        """Those that all its rows are under."""
        paths = zip(*{row.headings for row in self.rows}, strict=False)
        return tuple(level[0] for level in paths if len(set(level)) == 1)

    @cached_property
    def columns(self) -> list[Column]:
        columns = [
            Column(
                name[0] or f"column {number}",
                [row.cells.get(name, "") for row in self.rows],
                [row.values.get(name) for row in self.rows],
                scales=[scale or row.scale for row in self.rows],
                merged={n for n, row in enumerate(self.rows) if row.cells.get(name) in row.merged},
            )
            for number, name in enumerate(self.names, start=1)
            for scale in [scale_in(name[:1])]
        ]
        commas = [has_decimal_comma(set(column.cells)) for column in columns]
        for column, own in zip(columns, commas, strict=True):
            column.decimal_comma = True in commas if own is None else own
        places = {
            SECTION: [" > ".join(row.headings[len(self.headings) :]) for row in self.rows],
            GROUP: [row.lead for row in self.rows],
        }
        return columns + [
            Column(name, cells, [None] * len(cells))
            for name, cells in places.items()
            if len(set(cells)) > 1
        ]

    def holds(self, offset: int) -> bool:
        before = bisect_right(self.rows, offset, key=lambda row: row.start)
        return before > 0 and offset < self.rows[before - 1].end

    def regions(self, numbers: Sequence[int]) -> Iterator[Region]:
        """Those rows, to be cited."""
        passage = self.passage
        locator = Locator(passage.document_id, passage.text, passage.landmarks)
        for row in {self.rows[number].start: self.rows[number] for number in numbers}.values():
            block = Block("row", row.start, row.end, row.headings)
            text = passage.text_at(row.start, row.end)
            place = locator.locate(row.start)
            yield Region(passage.document_id, block, text, text, place, edition=self.edition)


def _says_something(cell: str) -> bool:
    """A tick is no figure, and yet is not a gap."""
    return not is_placeholder(cell) or (cell != "" and unicodedata.category(cell[0]) == "So")


def tables_of(passage: Passage) -> list[Table]:
    structure = passage.structure or passage.found_structure()
    blocks = [
        block
        for block in structure.blocks
        if block.kind not in ("matter", "header") and not passage.edition.skips(block.start)
    ]
    bare = replace(passage, structure=None)
    tables: dict[object, Table] = {}
    runs = [(place, list(run)) for place, run in groupby(blocks, _place)]
    for number, (place, run) in enumerate(runs):
        if place is not None:
            near = runs[number - 1][1][-_CAPTIONS:][::-1] if number else []
            below = runs[number + 1][1] if number + 1 < len(runs) else []
            if number + 2 == len(runs) or any(block.kind == "heading" for block in below):
                near.append(below[0])  # A note, and not the next table's caption.
            rows = list(_rows(run, passage, _scale_of(run[0], near, passage)))
            names = _names_of(rows)
            key = frozenset(names) if any(name for name, _ in names) else rows[0].start
            tables.setdefault(key, Table(bare, names)).rows += rows
    return list(tables.values())


def _place(block: Block) -> object:
    """The same for all the rows of a table: where its header is."""
    if block.kind != "row" or not block.cells:
        return None
    return block.around[-1:] if block.columns else block.headings


def _scale_of(row: Block, near: Sequence[Block], passage: Passage) -> str:
    """It may stand in the header's corner, a caption, a note or a heading."""
    notes = (
        passage.text_at(block.start, block.end)
        for block in near
        if block.kind == "paragraph" and block.headings == row.headings
    )
    return scale_in([*row.columns[:1], *notes, *reversed(row.headings)])


def _names_of(rows: Sequence[Row]) -> list[Name]:
    widest = max(rows, key=lambda row: len(row.cells))
    return list(dict.fromkeys(name for row in (widest, *rows) for name in row.cells))


def _rows(blocks: Sequence[Block], passage: Passage, scale: str) -> Iterator[Row]:
    """An index keeps a long row in pieces, each of which repeats the row's first cell."""
    named: dict[tuple[tuple[str, ...], int], list[Name]] = {}
    row = None
    for block in until_cancelled(blocks):
        if block.cells == block.columns and row:  # The header, printed again.
            continue
        if (shape := (block.columns, len(block.cells))) not in named:
            named[shape] = _numbered(block)
        cells = dict(zip(named[shape], block.cells, strict=False))
        values = dict(zip(named[shape], block.values, strict=False))
        if row and _goes_on(row, block, cells, passage):
            for name, cell in list(cells.items())[1:]:
                row.cells[name] = f"{row.cells.get(name, '')} {cell}".strip()
            row = row._replace(end=block.end, values=row.values | values)
            continue
        if row:
            yield row
        place = (block.start, block.end, block.headings, block.lead)
        row = Row(*place, cells, values, scale, block.merged)
    if row:
        yield row


def _numbered(block: Block) -> list[Name]:
    seen: Counter[str] = Counter()
    names = []
    for name, _ in zip_longest(block.columns, block.cells, fillvalue=""):
        names.append((name, seen[name]))
        seen[name] += 1
    return names


def _goes_on(row: Row, piece: Block, cells: dict[Name, str], passage: Passage) -> bool:
    label = piece.cells[0]
    if not next(iter(row.cells.values())).startswith(label):
        return False
    if {"\n", "\r"}.isdisjoint(passage.text_at(row.end, piece.start)):
        return True
    # Else it may follow a break in a cell.
    is_in_last_cell = list(cells)[1:2] == list(row.cells)[-1:] and len(row.cells) > 2
    return is_in_last_cell and label not in passage.text_at(piece.start, piece.end)
