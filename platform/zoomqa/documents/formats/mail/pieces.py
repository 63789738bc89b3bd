"""Several documents as one, each keeping its structure and its places."""

from dataclasses import replace

from zoomqa.documents.document import Document
from zoomqa.documents.formats.writer import check_length
from zoomqa.documents.landmarks import Landmarks, line_starts
from zoomqa.documents.structure import Block, Markup, Structure, checksum
from zoomqa.text.regions import Span

Headings = tuple[tuple[str, Span], ...]  # From the top down.

_GAP = "\n\n"


class Pieces:
    def __init__(self, name: str) -> None:
        self._name = name
        self._texts: list[str] = []
        self._blocks: list[Block] = []
        self._markup: list[Markup] = []
        self._landmarks: list[tuple[int, str]] = []
        self._length = 0

    def add_heading(self, text: str, place: str, above: Headings) -> Headings:
        """Returns the headings of what stands under it."""
        span = self._length, self._length + len(text)
        self._add(text, Structure((Block("heading", 0, len(text)),)), ((0, place),), above)
        return *above, (text, span)

    def add(self, document: Document, above: Headings) -> None:
        assert document.structure
        lines = enumerate(line_starts(document.text), start=1)
        landmarks = document.landmarks or tuple((at, f"{document.id}:{n}") for n, at in lines)
        if document.text.strip():
            self._add(document.text, document.structure, landmarks, above)

    def document(self, **meta: str) -> Document:
        text = _GAP.join(self._texts)
        return Document(
            self._name,
            text,
            meta={name: value for name, value in meta.items() if value},
            structure=Structure(tuple(self._blocks), tuple(self._markup), checksum(text)),
            landmarks=tuple(self._landmarks),
        )

    def _add(self, text: str, structure: Structure, landmarks: Landmarks, above: Headings) -> None:
        shift, headings = self._length, tuple(heading for heading, _ in above)
        self._length += len(text) + len(_GAP)
        check_length(self._length, self._name)
        self._texts.append(text)
        self._landmarks += [(shift + offset, place) for offset, place in landmarks]
        self._markup += [Markup(shift + m.start, shift + m.end, m.shown) for m in structure.markup]
        for block in structure.blocks:
            nearest = [] if block.headings else [span for _, span in above[-1:]]
            around = (*nearest, *((shift + start, shift + end) for start, end in block.around))
            start, end = shift + block.start, shift + block.end
            path = (*headings, *block.headings)
            self._blocks.append(replace(block, start=start, end=end, headings=path, around=around))
