"""Gathers a format's blocks in order, and tells each its headings, its lead-in and its columns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from zoomqa.documents.reading.headers import column_names, header_depth
from zoomqa.documents.reading.listings import Entry, listings
from zoomqa.documents.showing.shown import INVISIBLE
from zoomqa.documents.splitting.tables import TableRow, is_subheading, title_depth, without_margins
from zoomqa.documents.structure import Block, Kind, Markup, Structure, Value, checksum
from zoomqa.text.regions import MAX_REGION_CHARACTERS, Span, split_regions

MINOR_LEVEL = 10  # Of a heading that has no level of its own, such as a line in bold.
MAX_HEADING_CHARACTERS = 300  # Anything longer is a paragraph, however it is styled.
_MAX_DEPTH = 12  # Of headings and of lists.

_INTRODUCES = re.compile(r"(?:[:：]|\w)$|\b(?:follow(?:s|ing)|below)\b")


class _Label(NamedTuple):
    text: str
    span: Span
    level: int = 0


_NO_LABEL = _Label("", (0, 0))


class Outline:
    def __init__(self) -> None:
        self._entries: list[Entry] = []
        self._headings: list[_Label] = []
        self._path: tuple[str, ...] = ()
        self._leads: list[_Label] = []  # Of the lists that are open, by depth.

    def add(self, kind: Kind, span: Span, shown: str, level: int = 1) -> None:
        """`level` is a heading's, or the depth of an item's list."""
        text = " ".join(INVISIBLE.sub("", shown).split())
        if not text:
            return
        if kind == "heading" and len(text) > MAX_HEADING_CHARACTERS:
            kind = "paragraph"
        if kind == "heading":
            self.close(level)
            self._append(kind, span, text)
            self._set_headings([*self._headings[: _MAX_DEPTH - 1], _Label(text, span, level)])
        elif kind == "item":
            self._append(kind, span, text, self._lead_of_item(min(level, _MAX_DEPTH)))
        elif kind == "code":
            self._append(kind, span, text, self._last_sentence())
        else:
            self._append(kind, span, text)

    def close(self, level: int) -> None:
        """Ends the sections of this level and below."""
        self._set_headings([heading for heading in self._headings if heading.level < level])
        self._leads = []

    def table(self, rows: Sequence[TableRow]) -> None:
        rows = without_margins(rows)
        titles = title_depth(rows)
        for row in rows[:titles]:
            self._append("paragraph", row.span, " ".join(row.cells))
        rows = rows[titles:]
        depth = header_depth(rows)
        columns = column_names(rows, depth)
        header: tuple[Span, ...] = ()
        if depth:
            header = ((rows[0].span[0], rows[depth - 1].span[1]),)
            cells = tuple(dict.fromkeys(cell for row in rows[:depth] for cell in row.cells if cell))
            self._append("header", header[0], " ".join(cells), self._introduction(), cells)
        lead = None
        for row in rows[depth:]:
            if is_subheading(row, columns):
                lead = _Label(row.cells[0], row.span)
                self._append("header", row.span, lead.text, cells=row.cells[:1])
            else:
                text, names = " ".join(row.cells), columns[: len(row.cells)]
                self._append("row", row.span, text, lead, row.cells, names, header, row.values)

    def finish(self, text: str, markup: Sequence[Markup] = ()) -> Structure:
        listed = listings(self._entries)
        blocks = tuple(
            replace(entry.block, kind="matter") if number in listed else entry.block
            for number, entry in enumerate(self._entries)
        )
        return Structure(blocks, tuple(markup), checksum(text))

    def _set_headings(self, headings: list[_Label]) -> None:
        self._headings, self._path = headings, tuple(heading.text for heading in headings)

    def _append(
        self,
        kind: Kind,
        span: Span,
        text: str,
        lead: _Label | None = None,
        cells: tuple[str, ...] = (),
        columns: tuple[str, ...] = (),
        header: tuple[Span, ...] = (),
        values: tuple[Value, ...] = (),
    ) -> None:
        if kind == "paragraph":
            self._leads = []
        labels = [*self._headings[-1:], *([lead] if lead and lead.text else [])]
        around = (*(label.span for label in labels), *header)
        lead_text = lead.text[:MAX_REGION_CHARACTERS] if lead else ""
        block = Block(kind, *span, self._path, lead_text, cells, columns, around, values)
        self._entries.append(Entry(block, text))

    def _lead_of_item(self, depth: int) -> _Label:
        del self._leads[depth:]
        if len(self._leads) < depth:
            lead = self._last_sentence() if self._leads else self._introduction()
            self._leads += [lead] * (depth - len(self._leads))
        return self._leads[-1]

    def _introduction(self) -> _Label:
        sentence = self._last_sentence()
        follows_prose = bool(sentence.text) and self._entries[-1].block.kind == "paragraph"
        return sentence if follows_prose and _INTRODUCES.search(sentence.text) else _NO_LABEL

    def _last_sentence(self) -> _Label:
        if self._entries and self._entries[-1].block.kind in ("paragraph", "item"):
            block, ending = self._entries[-1].block, self._entries[-1].text[-MAX_REGION_CHARACTERS:]
            if sentences := split_regions(ending):
                return _Label(ending[sentences[-1][0] :], (block.start, block.end))
        return _NO_LABEL
