"""A stretch of text as a person sees it, with the way back to the document's own offsets."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from operator import attrgetter

from zoomqa.documents.structure import Markup
from zoomqa.text.regions import Span

# Soft hyphens, with the line break that one may end at; zero-width spaces; stray BOMs.
INVISIBLE = re.compile("\u00ad(?:\n[ \t]*)?|[\u200b\u2060\ufeff]")


def markup_within(markup: Sequence[Markup], start: int, end: int) -> Sequence[Markup]:
    first = bisect_left(markup, start, key=attrgetter("start"))
    return markup[first : bisect_right(markup, end, lo=first, key=attrgetter("end"))]


class Shown:
    """`source` stands at `start` in its document, and `markup` lies within it."""

    def __init__(self, source: str, start: int, markup: Sequence[Markup] = ()) -> None:
        self._pieces = [piece for piece in _pieces(source, start, markup) if piece.shown]
        self._starts = list(accumulate((len(piece.shown) for piece in self._pieces), initial=0))
        self.text = "".join(piece.shown for piece in self._pieces)

    def source_span(self, start: int, end: int) -> Span:
        """Of a stretch of `text` that isn't empty. An entity or the like is taken whole."""
        return self._source_of(start)[0], self._source_of(end - 1)[1]

    def _source_of(self, character: int) -> Span:
        number = bisect_right(self._starts, character) - 1
        piece = self._pieces[number]
        if len(piece.shown) != piece.end - piece.start:
            return piece.start, piece.end
        offset = piece.start + character - self._starts[number]
        return offset, offset + 1


def _pieces(source: str, start: int, markup: Sequence[Markup]) -> Iterator[Markup]:
    position, end = 0, start + len(source)
    for edit in [*markup, Markup(end, end, "")]:
        for hidden in INVISIBLE.finditer(source, position, edit.start - start):
            yield Markup(
                start + position, start + hidden.start(), source[position : hidden.start()]
            )
            position = hidden.end()
        yield Markup(start + position, edit.start, source[position : edit.start - start])
        yield edit
        position = edit.end - start
