"""What flowing text is read into, before it is written out as a document."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from zoomqa.documents.formats.writer import WriteStep
from zoomqa.documents.structure import Kind

# These stand in a paragraph's text until it is written out. XML can't hold them.
NEW_PAGE, NOTE, PAGE_NUMBER = "\f", "\x01", "\x02"

_WHOLE_NUMBER = re.compile(r"(?:[\d.]{1,8}|[a-zA-Z]|[IVX]{1,5})\.")  # No sentence ends at these.
BODY_TEXT = 9  # The outline level of what is not a heading.
NOT_FILLED_IN = "(not filled in)"
PAGE = 1  # For the formats whose pages aren't counted.


class Label(NamedTuple):
    shown: str  # "(a)"; or nothing, for a bullet.
    full: str  # "4.2(a)", as it is cited; or nothing, if it has no number.
    level: int
    sequence: str
    unknown_format: str = ""


BULLET = Label("", "", 0, "")


class ParagraphFormat(NamedTuple):
    kind: Kind
    level: int  # Of a heading, or of an item.
    style: str = ""
    is_outlined: bool = False  # A heading only by its outline level, which clauses are given too.
    is_caption: bool = False
    starts_page: bool = False
    list_id: str = ""
    list_level: int | None = None


@dataclass(slots=True)
class Paragraph:
    format: ParagraphFormat
    text: str = ""
    pages: list[int] = field(default_factory=list)  # The first, and one for each NEW_PAGE.
    label: Label | None = None
    is_bold: bool = False  # All of its words are; or its figures, if it has no words.
    navigates: bool = True  # All of its words are in a table of contents, or link within the file.
    has_letters: bool = False
    has_boxes: bool = False


class Cell(NamedTuple):
    blocks: list["Block"]
    start: int  # Its first column.
    end: int
    continues: bool  # It is merged with the one above.


class Row(NamedTuple):
    cells: list[Cell]
    is_repeated: bool  # At the top of each page, as a header is.
    page: int


class Table(NamedTuple):
    rows: list[Row]

    @property
    def blocks(self) -> list["Block"]:
        return [block for row in self.rows for cell in row.cells for block in cell.blocks]


class Embedded(NamedTuple):
    """A chart, a diagram, or a file that Word merges in."""

    add: WriteStep
    page: int


class Unread(NamedTuple):
    what: str
    page: int


Block = Paragraph | Table | Embedded | Unread


def opening(label: Label | None, full: str = "") -> str:
    """What its paragraph begins with: "4.2(a) " for "(a)", so that it is found by that number."""
    if label is None or not label.shown:
        return ""
    full = full or label.full
    shown = label.shown if label.shown.startswith(full) else full
    if shown.endswith(".") and not _WHOLE_NUMBER.fullmatch(shown):
        shown = f"{shown[:-1]}:"
    return f"{shown} "
