"""Finds in a marked-up source the text that its parser shows, as parsers keep no offsets."""

import re
from collections.abc import Sequence

from zoomqa.documents.formats.writer import Marks
from zoomqa.documents.reading.outline import Outline
from zoomqa.documents.splitting.tables import CELL_SEPARATOR, TableRow, merged_figures, tidy
from zoomqa.documents.structure import Kind, Markup, Structure
from zoomqa.text.regions import Span

_REPLACED = re.compile("\ufdd0([^\ufdd0-\ufdd2]+)\ufdd1([^\ufdd0-\ufdd2]*)\ufdd2")
_TOKEN = re.compile(rf"{_REPLACED.pattern}|[^\W_]+|\S")
_LETTER = re.compile(r"[^\W_]")
_REACH = 5000
_LETTERS_OF_MARKUP = 30  # Between two words, as in a role's name. More would be other words.


def replaced(typed: str, shown: str) -> str:
    """Stands in a block's text for words that aren't in the source, and says where they belong."""
    return f"\ufdd0{typed}\ufdd1{as_shown(shown)}\ufdd2"


def as_shown(text: str) -> str:
    return _REPLACED.sub(r"\2", text)


class Aligner:
    """It takes blocks as a `Writer` does. What `hidden` matches is never taken for their words."""

    def __init__(self, source: str, hidden: re.Pattern[str]) -> None:
        self.outline = Outline()
        self._source = source
        self._searched = hidden.sub(lambda found: "\0" * len(found[0]), source)
        self._markup: list[Markup] = []
        self._position = self._limit = 0

    def enter(self, start: int, end: int) -> None:
        """The blocks that come next lie in this span."""
        self._position = max(start, self._position)
        self._limit = max(end, self._position)

    def add(self, kind: Kind, text: str, marks: Marks = (), level: int = 1) -> None:
        if text.strip():
            self.outline.add(kind, self.place(text), as_shown(text), level)

    def row(
        self, cells: Sequence[str], marks: Marks = (), is_header: bool | None = None
    ) -> TableRow:
        span = self.place(CELL_SEPARATOR.join(tidy(cells)))
        shown = tidy([as_shown(cell) for cell in cells])
        return TableRow(span, shown, is_header, merged=merged_figures(cells))

    def place(self, shown: str) -> Span:
        """Whatever differs between the two becomes markup, so the span always shows `shown`."""
        shown = shown.strip()
        start = self._searched.find(
            shown,
            self._position,
            min(self._limit, self._position + len(shown) + _LETTERS_OF_MARKUP),
        )
        if start >= 0:
            self._position = start + len(shown)
            return start, self._position
        return self._place_by_tokens(shown)

    def finish(self) -> Structure:
        return self.outline.finish(self._source, self._markup)

    def _place_by_tokens(self, shown: str) -> Span:
        start, done = self._position, 0  # `done` is how much of `shown` has its place.
        for token in _TOKEN.finditer(shown):
            typed, unplaced = token[1] or token[0], as_shown(shown[done : token.start()])
            found = self._find(typed, len(unplaced))
            if found is None:
                continue
            if not done and not unplaced:
                start = self._position = self._with_opening_marks(found)
            self._show(found, unplaced)
            self._show(found + len(typed), as_shown(token[0]))
            done = token.end()
        line_end = self._source.find("\n", self._position, self._limit)
        end = self._limit if line_end < 0 else line_end
        if shown[done:]:
            self._show(max(end, min(self._position + 1, self._limit)), as_shown(shown[done:]))
        elif not _LETTER.search(self._searched, self._position, end):
            self._show(self._position + len(self._source[self._position : end].rstrip()), "")
        return start, self._position

    def _find(self, token: str, unplaced: int) -> int | None:
        found = self._searched.find(
            token, self._position, min(self._limit, self._position + _REACH)
        )
        if found < 0:
            return None
        skipped = len(_LETTER.findall(self._searched, self._position, found))
        return found if skipped <= _LETTERS_OF_MARKUP + 2 * unplaced else None

    def _with_opening_marks(self, start: int) -> int:
        while start > self._position and self._source[start - 1] in "*_`[":
            start -= 1
        return start

    def _show(self, end: int, shown: str) -> None:
        if self._source[self._position : end] != shown:
            self._markup.append(Markup(self._position, end, shown))
        self._position = end
