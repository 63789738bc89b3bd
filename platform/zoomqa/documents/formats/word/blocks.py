"""What a Word file's parts are read into, before they are written out as a document."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from zoomqa.documents.formats.word.numbering import Label
from zoomqa.documents.formats.word.styles import ParagraphFormat
from zoomqa.documents.formats.writer import Adder

# These stand in a paragraph's text until it is written out. XML can't hold them.
NEW_PAGE, NOTE, PAGE_NUMBER = "\f", "\x01", "\x02"

_WHOLE_NUMBER = re.compile(r"(?:[\d.]{1,8}|[a-zA-Z]|[IVX]{1,5})\.")  # No sentence ends at these.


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


class Embedded(NamedTuple):
    """A chart, a diagram, or a file that Word merges in."""

    add: Adder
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
