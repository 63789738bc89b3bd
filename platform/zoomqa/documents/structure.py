"""The few kinds of block that every format is read into, as spans of a document's text."""

import zlib
from dataclasses import dataclass
from typing import Literal, NamedTuple

from zoomqa.text.regions import Span

# A `header` is a table's. `matter`, such as a table of contents or a menu, is never evidence.
Kind = Literal["heading", "paragraph", "item", "header", "row", "code", "matter"]
# What a spreadsheet keeps behind a cell's text: a number (a time or a duration is in days), or a
# date in ISO form. Other cells have None.
Value = float | str | None


@dataclass(frozen=True, slots=True)
class Block:
    """It holds all that is needed to read it alone. The texts in it have no markup."""

    kind: Kind
    start: int
    end: int
    headings: tuple[str, ...] = ()  # Those above it, from the top down.
    lead: str = ""  # What introduces its list, its code or its part of a table.
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()  # A name for each cell, if the table has a header.
    around: tuple[Span, ...] = ()  # Where its heading, its lead and its header are.
    values: tuple[Value, ...] = ()  # One for each cell, if any of them has one.
    merged: tuple[str, ...] = ()  # Those of its figures that only repeat a merged cell.


class Markup(NamedTuple):
    """A stretch of the text that a person reads as something else, or not at all."""

    start: int
    end: int
    shown: str


@dataclass(frozen=True)
class Structure:
    blocks: tuple[Block, ...]
    markup: tuple[Markup, ...] = ()
    checksum: int = 0  # Of the text that it describes, so that it isn't applied to an edited one.


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))
