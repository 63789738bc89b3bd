"""A finished paragraph: its notes stand in their sentences, and its tick boxes are in words."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from zoomqa.documents.formats.flow.blocks import (
    NEW_PAGE,
    NOTE,
    PAGE,
    Block,
    Label,
    Paragraph,
    ParagraphFormat,
    Unread,
)
from zoomqa.documents.formats.flow.tables import one_line
from zoomqa.documents.formats.tick_boxes import EMPTY, TICKED, in_words
from zoomqa.documents.structure import Kind
from zoomqa.text.regions import split_regions

_SHORT_CHARACTERS = 150  # A longer note waits for the end of its sentence.
_ENDING = re.compile(r"""[.!?:;,。]{1,3}["”’')」]{0,3}\Z""")


def paragraphs(
    text: str,
    kind: Kind = "paragraph",
    level: int = 1,
    *,
    label: Label | None = None,
    is_bold: bool = False,
    notes: Sequence[str] = (),
) -> Iterator[Block]:
    """`text` has a NOTE for each of its notes."""
    if text.strip():
        paragraph = Paragraph(ParagraphFormat(kind, level), text, [PAGE], label, is_bold)
        paragraph.navigates, paragraph.has_letters = False, any(map(str.isalpha, text))
        yield from finished(paragraph, list(notes))


def finished(paragraph: Paragraph, notes: list[str]) -> Iterator[Block]:
    """With its notes in place and its tick boxes in words. A title's notes come after it."""
    label, text, after = paragraph.label, paragraph.text, []
    if notes and (paragraph.format.kind == "heading" or paragraph.is_bold):
        text, after = text.replace(NOTE, ""), [f"[{note}]" for note in notes if note]
    elif notes:
        text = _with_notes(text, notes)
    if label and label.shown in (*EMPTY, *TICKED):
        text, paragraph.label = f"{label.shown} {text}", label._replace(shown="")
    unbroken = text.replace(NEW_PAGE, "")
    worded = unbroken if paragraph.format.kind == "code" else in_words(unbroken)
    paragraph.has_boxes = worded != unbroken
    paragraph.text = worded if paragraph.has_boxes else text
    if paragraph.pages:
        yield paragraph
    for note in after:
        form = paragraph.format._replace(kind="paragraph", is_outlined=False)
        yield Paragraph(form, note, paragraph.pages[-1:])
    if label and label.unknown_format and paragraph.pages:
        what = f"numbers in the format {label.unknown_format[:40]}, for which digits are given"
        yield Unread(what, paragraph.pages[0])


def note_text(name: str, blocks: Sequence[Block]) -> str:
    """`name` is such as "footnote 3"."""
    words = one_line(blocks).lstrip(".)").strip().removesuffix(".")
    return words and f"{name}: {words}"


def _with_notes(text: str, notes: Sequence[str]) -> str:
    """Each stands in brackets inside its sentence, so that the two are picked together."""
    first, *rest = text.split(NOTE)
    plain = "".join([first, *rest])
    ends = [*(end for _, end in split_regions(plain.replace(NEW_PAGE, " "))), len(plain)]
    pieces, written, position = [], 0, len(first)
    for note, following in zip(notes, rest, strict=True):
        before = plain[written:position].rstrip(" ")
        end = ends[bisect_left(ends, written + len(before))]
        if len(note) > _SHORT_CHARACTERS or end == written + len(before):
            before = _ENDING.sub("", plain[written:end])
        pieces += [before, f" [{note}]" if note else ""]
        written, position = written + len(before), position + len(following)
    return "".join([*pieces, plain[written:]])
