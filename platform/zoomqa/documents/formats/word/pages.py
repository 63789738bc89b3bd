"""Pages, from the breaks that the author typed and those that Word saved when it laid them out.

Other programs save none of the second kind, and Word may miss some or stop partway. So unless the
count comes out as the file says, pages are known only until one has more on it than it could hold.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple

from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.word.markup import W, child, integer, value
from zoomqa.documents.formats.word.numbering import in_format

_LINE_CHARACTERS = 90
_PAGE_LINES = 48  # What a page is taken to hold, until Word's own breaks show that it holds more.
_SLACK = 1.6  # A page that holds this many times the usual is taken for two.


class Position(NamedTuple):
    page: int = 1
    lines: float = 0  # Roughly, down the page.
    is_fresh: bool = True  # Nothing has come since a typed break, which Word may have saved too.


class _Numbering(NamedTuple):
    page: int
    start: int
    form: str


class Pages:
    def __init__(self, sections: Sequence[Element] = (), fixed_at: int | None = None) -> None:
        self.position = Position()
        self._sections, self._fixed_at = iter(sections), fixed_at
        self.section = next(self._sections, None)
        self.are_printed = False
        self.in_table = False  # Where Word ignores typed breaks.
        self._heights: dict[int, float] = {}  # In lines, by page.
        self._last_saved = 1  # The page that begins at the last of Word's own breaks.
        self._first_unknown = 1
        self._numberings = [_Numbering(1, 1, "decimal")]
        self._number_section()

    @property
    def current(self) -> int:
        return self._fixed_at or self.position.page

    def add_text(self, text: str) -> None:
        self.add_lines(len(text) / _LINE_CHARACTERS, is_seen=not text.isspace())

    def add_lines(self, count: float, is_seen: bool = True) -> None:
        page, lines, is_fresh = self.position
        self.position = Position(page, lines + count, is_fresh and not is_seen)
        self._heights[page] = max(self._heights.get(page, 0), lines + count)

    def saved_break(self) -> None:
        self._last_saved = self.position.page + (not self.position.is_fresh)
        self.position = Position(self._last_saved, is_fresh=False)

    def typed_break(self) -> None:
        if not self.in_table:
            self._turn()

    def start_page(self) -> None:
        """Unless one has just begun."""
        if not self.position.is_fresh:
            self._turn()

    def end_section(self) -> None:
        """It is the next one that says how it starts."""
        self.section = next(self._sections, None)
        kind = value(self.section, "type")
        if kind not in ("continuous", "nextColumn"):
            self.start_page()
        self._number_section()
        if kind == ("evenPage" if self._number(self.current)[0] % 2 else "oddPage"):
            self._turn()

    def finish(self, saved_count: int) -> None:
        """`saved_count` is how many pages the file says that it has, or 0."""
        count = self.position.page
        if count == saved_count:
            self._first_unknown = count + 1
        elif count > 1:
            laid_out = [lines for page, lines in self._heights.items() if page < self._last_saved]
            capacity = max(_PAGE_LINES, median(laid_out or [0]) * _SLACK)
            overfull = (page for page, lines in self._heights.items() if lines > capacity)
            self._first_unknown = min(overfull, default=count + 1)

    def place(self, page: int) -> str:
        if page >= self._first_unknown:
            return ""
        printed = in_format(*self._number(page)) if self.are_printed else None
        differs = printed and printed.strip("- ") != str(page)
        return f", page {page} (printed {printed})" if differs else f", page {page}"

    def _turn(self) -> None:
        self.position = Position(self.position.page + 1)

    def _number_section(self) -> None:
        """One that begins partway down a page leaves that page's number as it is."""
        numbering = child(self.section, "pgNumType")
        settings: Mapping[str, str] = {} if numbering is None else numbering.attrib
        page, later = self.current, not self.position.is_fresh
        start = integer(settings.get(f"{W}start"), self._number(page)[0])
        form = settings.get(f"{W}fmt", "decimal")
        self._numberings.append(_Numbering(page + later, start + later, form))

    def _number(self, page: int) -> tuple[int, str]:
        own = self._numberings[bisect_right(self._numberings, page, key=lambda n: n.page) - 1]
        return own.start + page - own.page, own.form
