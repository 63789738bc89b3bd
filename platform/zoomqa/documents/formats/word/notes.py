"""Footnotes and endnotes: their numbers, and their place in the sentence that refers to them."""

import re
from bisect import bisect_left
from collections.abc import Sequence

from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.office.package import Part
from zoomqa.documents.formats.word.blocks import NEW_PAGE, NOTE, Block
from zoomqa.documents.formats.word.markup import OFF, W, child, integer, value
from zoomqa.documents.formats.word.number_formats import in_format
from zoomqa.documents.formats.word.numbering import Counters, Lists, format_of
from zoomqa.documents.formats.word.tables import one_line
from zoomqa.text.regions import split_regions

_SHORT_CHARACTERS = 150  # A longer note waits for the end of its sentence.
_ENDING = re.compile(r"""[.!?:;,。]{1,3}["”’')」]{0,3}\Z""")


class Notes:
    """Those of one `kind`, which is "footnote" or "endnote"."""

    def __init__(self, kind: str, document: Part, lists: Lists) -> None:
        self.part = document.related(f"{kind}s")
        self.counters = Counters(lists)
        notes = [] if self.part is None else self.part.root
        self._unread = {note.get(f"{W}id"): note for note in notes}
        self._kind, self._count = kind, 0
        self._counted_in: object = None
        self.given: dict[str | None, str] = {}

    def take(self, reference: Element) -> Element | None:
        return self._unread.pop(reference.get(f"{W}id"), None)

    def name(self, reference: Element, section: Element | None, page: int) -> str:
        """Such as "footnote 3". Call it for each reference, in order."""
        if reference.get(f"{W}customMarkFollows", "0") not in OFF:
            return self._kind
        settings = child(section, f"{self._kind}Pr")
        scope = {"eachSect": section, "eachPage": page}.get(value(settings, "numRestart"))
        self._count = 1 if scope is not None and scope != self._counted_in else self._count + 1
        self._counted_in = scope
        number = integer(value(settings, "numStart"), 1) + self._count - 1
        form = format_of(settings, "decimal" if self._kind == "footnote" else "lowerRoman")
        return f"{self._kind} {in_format(number, form) or number}"


def note_text(name: str, blocks: Sequence[Block]) -> str:
    """`name` is such as "footnote 3"."""
    words = one_line(blocks).lstrip(".)").strip().removesuffix(".")
    return words and f"{name}: {words}"


def with_notes(text: str, notes: Sequence[str]) -> str:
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
