"""Regions: the sentences, items, rows and pieces of code that a selector chooses among."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest

from zoomqa.documents.editions.edition import UNKNOWN, Edition
from zoomqa.documents.showing.shown import Shown
from zoomqa.documents.splitting.tables import CELL_SEPARATOR
from zoomqa.documents.structure import Block, Markup
from zoomqa.text.regions import MAX_REGION_CHARACTERS, Span, split_lines, split_regions

_TINY_CHARACTERS = 3
# A row of many columns is mostly their names, which an encoder and a reader have to take in too.
_WIDE_COLUMNS = 40
_WIDE_PIECE_CHARACTERS = 240  # With the names.


@dataclass(frozen=True, slots=True)
class Region:
    document_id: str
    block: Block  # Cut down to this region.
    text: str  # As the document has it.
    plain: str  # Without markup, on one line.
    location: str
    markup: Sequence[Markup] = ()
    around: tuple[tuple[int, str], ...] = ()  # The offset and text of each of `block.around`.
    edition: Edition = field(default=UNKNOWN, compare=False, repr=False)

    @property
    def start(self) -> int:
        return self.block.start

    @property
    def end(self) -> int:
        return self.block.end


def evidence_blocks(blocks: Sequence[Block]) -> Iterator[Block]:
    """Those that can be evidence. A heading is, if no text of its own will carry it."""
    for block, following in zip_longest(blocks, blocks[1:]):
        if block.kind == "heading":
            is_carried = (
                following is not None
                and following.kind != "heading"
                and len(following.headings) > len(block.headings)
            )
            if not is_carried:
                yield replace(block, kind="paragraph")
        elif block.kind != "matter":
            yield block


def cut(block: Block, shown: Shown) -> Iterator[Block]:
    """Into pieces that a reader can take several of."""
    if block.cells and len(shown.text) <= MAX_REGION_CHARACTERS and not _is_wide(block):
        yield block
    elif block.kind == "row":
        yield from _cut_row(block, shown)
    else:
        block = replace(block, cells=())
        split = split_lines if block.kind == "code" else split_regions
        for span in split(shown.text):
            start, end = shown.source_span(*span)
            # Markup that opens or closes the block goes with its first or last sentence.
            start = block.start if span[0] == 0 else start
            end = block.end if span[1] == len(shown.text) else end
            yield replace(block, start=start, end=end)


def _is_wide(row: Block) -> bool:
    return len(row.columns) > _WIDE_COLUMNS


def _parts_of_cells(row: Block, text: str) -> Iterator[tuple[Span, int]]:
    """Where each sentence is, with its column. A short cell of a wide row is taken for one."""
    position = 0
    for before, column in pairwise([0, *(n for n, cell in enumerate(row.cells) if cell)]):
        cell, slack = row.cells[column], len(CELL_SEPARATOR) * (column - before)
        start = text.find(cell, position, position + slack + len(cell) + MAX_REGION_CHARACTERS)
        start = position if start < 0 else start  # As when a CSV cell doubles its quotes.
        position = min(start + len(cell), len(text))
        is_whole = _is_wide(row) and len(cell) <= MAX_REGION_CHARACTERS
        spans = [] if is_whole else split_regions(text[start:position])
        if not spans and cell.strip("-–—"):  # A tick has no letter, and is still an answer.
            spans = [(0, position - start)]
        yield from (((start + first, start + last), column) for first, last in spans)


def _cut_row(row: Block, shown: Shown) -> Iterator[Block]:
    """Each piece keeps the row's first cell, and the names of its own columns."""
    groups: list[list[tuple[Span, int]]] = []
    names, most = 0, _WIDE_PIECE_CHARACTERS if _is_wide(row) else MAX_REGION_CHARACTERS
    for span, column in _parts_of_cells(row, shown.text):
        name = len("".join(row.columns[column : column + 1])) if _is_wide(row) else 0
        names += name
        if not groups or span[1] - groups[-1][0][0][0] + names > most:
            groups.append([])
            names = name
        groups[-1].append((span, column))
    label = row.cells[0][:MAX_REGION_CHARACTERS]
    for group in groups:
        cells = {} if group[0][1] == 0 else {0: label}
        for (first, last), column in group:
            cells[column] = f"{cells.get(column, '')} {shown.text[first:last]}".strip()
        columns = tuple(row.columns[n] for n in cells if n < len(row.columns))
        start, end = shown.source_span(group[0][0][0], group[-1][0][1])
        values = tuple(row.values[n] for n in cells if n < len(row.values))
        yield replace(
            row, start=start, end=end, cells=tuple(cells.values()), columns=columns, values=values
        )


def joined(pieces: Iterator[Block]) -> Iterator[Block]:
    """Joins those that overlap, and runs of tiny ones, each of which would cost as a sentence."""
    current, in_run = None, False
    for piece in pieces:
        is_tiny = piece.end - piece.start <= _TINY_CHARACTERS and len(piece.cells) < 2
        if current and piece.start < current.end:
            current = replace(current, end=max(piece.end, current.end))
        elif current and in_run and is_tiny and _fits(current, piece):
            lead = current.lead or "".join(current.columns)
            current = Block("paragraph", current.start, piece.end, current.headings, lead)
        else:
            if current:
                yield current
            current, in_run = piece, is_tiny
    if current:
        yield current


def _fits(run: Block, piece: Block) -> bool:
    is_next = piece.start - run.end <= _TINY_CHARACTERS and piece.headings == run.headings
    return is_next and piece.end - run.start <= MAX_REGION_CHARACTERS
