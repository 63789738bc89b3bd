"""Builds a document's text, for the formats whose files are not text themselves."""

import logging
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.document import Document
from zoomqa.documents.reading.outline import Outline
from zoomqa.documents.splitting.tables import CELL_SEPARATOR, TableRow, tidy
from zoomqa.documents.structure import Kind, Value
from zoomqa.text.regions import Span

logger = logging.getLogger(__name__)

MAX_CHARACTERS = 50_000_000
PICTURE = "a picture, and any text in it"
LARGE_PICTURE = 216 * 144  # In square points. Less is taken for a logo or an icon.

Marks = Sequence[tuple[int, str]]  # Landmarks within a block, less the file's name.
WriteStep = Callable[["Writer", Marks], None]  # Writes something, such as a chart, in its turn.

_RAISED = str.maketrans("0123456789+-−–=()n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_READ_IN_LINE = re.compile(r"st|nd|rd|th|e|er|re|[oa]|TM|SM|\W*")
_SURROGATE = re.compile("[\ud800-\udfff]")


def superscript(text: str) -> str:
    """So that 10 to the sixth is not 106."""
    core = text.strip()
    if _READ_IN_LINE.fullmatch(core) and core.translate(_RAISED) == core:
        return text
    if all(ord(character) in _RAISED or character == "," for character in core):
        return text.translate(_RAISED)
    return text.replace(core, f"^{core}" if core.isalnum() else f"^({core})")


def joined_runs(runs: Iterable[tuple[str, bool]]) -> str:
    """Each comes with whether it is raised. Those that are raised together are one superscript."""
    texts = []
    for is_raised, group in groupby(runs, key=lambda run: run[1]):
        text = "".join(text for text, _ in group)
        texts.append(superscript(text) if is_raised else text)
    return "".join(texts)


def check_length(characters: int, name: str) -> None:
    if characters > MAX_CHARACTERS:
        raise ZoomQAError(f"{name}: unpacks to over the limit of {MAX_CHARACTERS:,} characters")


class Writer:
    def __init__(self, name: str) -> None:
        self.outline = Outline()
        self.name = name
        self._pieces: list[str] = []
        self._length = 0
        self._landmarks: list[tuple[int, str]] = []
        self._left_out: dict[str, list[str]] = {}  # The places of each kind of thing.

    def add(self, kind: Kind, text: str, marks: Marks, level: int = 1) -> None:
        if text.strip():
            self.outline.add(kind, self.place(text, marks), text, level)

    def row(
        self,
        cells: Sequence[str],
        marks: Marks,
        is_header: bool | None = None,
        values: tuple[Value, ...] = (),
    ) -> TableRow:
        """Give the rows to `outline.table`."""
        cells = tidy(cells)
        if not any(cells):
            return TableRow((self._length, self._length), ())
        span = self.place(CELL_SEPARATOR.join(cells).strip(), marks)
        return TableRow(span, cells, is_header, values)

    def leave_out(self, what: str, marks: Marks) -> None:
        """Each kind of thing gets one warning, when the document is finished."""
        self._left_out.setdefault(what, []).append(marks[0][1] if marks else "")

    def place(self, text: str, marks: Marks) -> Span:
        if self._pieces:
            self._pieces.append("\n\n")
            self._length += 2
        start = self._length
        self._pieces.append(_SURROGATE.sub("\ufffd", text))
        self._length += len(text)
        check_length(self._length, self.name)
        for offset, place in marks:
            if not self._landmarks or self._landmarks[-1][1] != self.name + place:
                self._landmarks.append((start + offset, self.name + place))
        return start, self._length

    def document(self, **meta: object) -> Document:
        for what, (first, *others) in self._left_out.items():
            more = f", and {len(others):,} more after it" if others else ""
            logger.warning("%s%s: left out %s%s", self.name, first, what, more)
        text = "".join(self._pieces)
        return Document(
            self.name,
            text,
            meta={name: value for name, value in meta.items() if value},
            structure=self.outline.finish(text),
            landmarks=tuple(self._landmarks),
        )
