"""Lets other formats' paragraphs and tables be written out by the same rules as Word's."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from zoomqa.documents.formats.ticks import in_words
from zoomqa.documents.formats.word import margins
from zoomqa.documents.formats.word.blocks import NOTE, Block, Cell, Embedded, Paragraph, Row, Table
from zoomqa.documents.formats.word.notes import with_notes
from zoomqa.documents.formats.word.numbering import Label, within
from zoomqa.documents.formats.word.styles import ParagraphFormat
from zoomqa.documents.formats.word.tables import one_line
from zoomqa.documents.formats.word.writing import CountingWriter, Writing
from zoomqa.documents.structure import Kind

logger = logging.getLogger(__name__)

MAX_CELLS = 1_000_000
PAGE = 1  # These formats' pages aren't counted.
PICTURE = "a picture, and any text in it"
LARGE_PICTURE = 216 * 144  # In square points. Less is taken for a logo or an icon.
BULLET = Label("", "", 0, "")
_MAX_SPAN = 75  # Columns: as many as PowerPoint allows.


class Spanning(NamedTuple):
    blocks: list[Block]
    columns: int = 1
    rows: int = 1


def paragraphs(
    text: str,
    kind: Kind = "paragraph",
    level: int = 1,
    *,
    label: Label | None = None,
    is_bold: bool = False,
    notes: Sequence[str] = (),
) -> Iterator[Paragraph]:
    """With a note in the place of each NOTE, and tick boxes in words. A title's notes follow it."""
    after = [f"[{note}]" for note in notes if note] if kind == "heading" or is_bold else []
    text = with_notes(text, notes) if notes and not after else text.replace(NOTE, "")
    if text.strip():
        form = ParagraphFormat("", kind, level, False, False, False, "", None)
        worded = in_words(text)
        yield Paragraph(
            form,
            worded,
            [PAGE],
            label,
            is_bold,
            navigates=False,
            has_letters=any(map(str.isalpha, text)),
            has_boxes=worded != text,
        )
    for note in after:
        yield from paragraphs(note)


def table_of(rows: Sequence[Sequence[Spanning]], header_rows: int) -> Table:
    """As in HTML, a place that a merged cell covers has no cell of its own."""
    table = Table([])
    reach: dict[int, tuple[int, int]] = {}  # By column: where a cell ends, across and down.
    for number, row in enumerate(rows):
        cells: list[Cell] = []
        column = 0
        for cell in [*row, None]:
            while column in reach and reach[column][1] > number:
                cells.append(Cell([], column, reach[column][0], continues=True))
                column = cells[-1].end
            if cell:
                end = column + min(max(cell.columns, 1), _MAX_SPAN)
                cells.append(Cell(cell.blocks, column, end, continues=False))
                reach[column], column = (end, number + cell.rows), end
        table.rows.append(Row(cells, number < header_rows, PAGE))
        if column * len(rows) > MAX_CELLS:
            raise ValueError(f"a table is over the limit of {MAX_CELLS:,} cells")
    return table


def note_of(name: str, blocks: Sequence[Block]) -> str:
    """`name` is such as "footnote 3"."""
    words = one_line(blocks).lstrip(".)").strip().removesuffix(".")
    return words and f"{name}: {words}"


class Labels:
    """Gives the numbers of lists as they are cited: "(a)" under "4.2" is "4.2(a)"."""

    def __init__(self) -> None:
        self._open: dict[str, dict[int, str]] = {}  # By list, and then by level.

    def of(self, shown: str, level: int, sequence: str) -> Label:
        """`level` counts from 0. A bullet has no number."""
        above = {n: full for n, full in self._open.get(sequence, {}).items() if n < level}
        self._open[sequence] = above
        if not any(map(str.isalnum, shown)):
            return Label("", "", level, sequence)
        bare = shown.rstrip(" .:-–—" if "(" in shown else " .:-–—)")
        outer = above[max(above)] if above else ""
        is_whole = "." in bare or " " in bare  # Such as "4.2" or "Article 4".
        above[level] = bare if is_whole else within(outer, bare)
        return Label(shown, above[level], level, sequence)


def write_flow(
    writer: CountingWriter,
    body: Sequence[Block],
    running: dict[str, list[Block]],
    embed: Callable[[Embedded, str], None] = lambda embedded, place: None,
) -> None:
    """`running` has the blocks of every "header" and every "footer"."""
    said: set[object] = set()
    for kind, blocks in running.items():
        margins.remove_page_numbers(blocks)
        writer.margin = kind
        Writing(writer, lambda page: "", embed).write(list(margins.without_repeats(blocks, said)))
    writer.margin = ""
    Writing(writer, lambda page: "", embed).write(body)
    warn_of(writer.unread, writer.name)


def warn_of(unread: dict[str, list[str]], name: str) -> None:
    """`unread` has the places of each kind of thing."""
    for what, places in unread.items():
        more = f", and {len(places) - 1:,} more after it" if len(places) > 1 else ""
        logger.warning("%s%s: left out %s%s", name, places[0], what, more)
