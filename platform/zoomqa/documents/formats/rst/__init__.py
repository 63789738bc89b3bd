"""reStructuredText, through docutils. Offsets point into the file itself."""

import logging
import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes

from zoomqa.documents.formats.aligner import Aligner
from zoomqa.documents.formats.rst.inline import UNSHOWN, Inline
from zoomqa.documents.formats.rst.tree import tree_of
from zoomqa.documents.formats.text import parse as parse_plain
from zoomqa.documents.reading.outline import MINOR_LEVEL
from zoomqa.documents.structure import Kind, Structure
from zoomqa.text.regions import Span

logger = logging.getLogger(__name__)

_HIDDEN = re.compile(r":[\w:.+-]{1,80}:(?=`)|<[^<>\n]*+>(?=`)")
_OTHER_FILE = re.compile(
    r"^ *\.\. (?:literal)?include::|^ *\.\. (?:raw|csv-table)::.*\n(?: +:.*\n)*? +:(?:file|url):",
    re.MULTILINE,
)
_REACH = 100_000  # Characters of comments and the like that may lie between two blocks.


def parse(text: str, name: str = "") -> Structure:
    try:
        tree = tree_of(text)
        walker = _Walker(text, Inline(tree, name))
        walker.walk(tree)
    except RecursionError:  # Nested beyond docutils, so it is read as it was typed.
        return parse_plain(text)
    if unread := sorted([*walker.unread, *(found.start() for found in _OTHER_FILE.finditer(text))]):
        logger.warning(
            "%s:%d: an included file, or raw markup that isn't HTML, is not read (%d in all)",
            name,
            text.count("\n", 0, unread[0]) + 1,
            len(unread),
        )
    return walker.aligner.finish()


class _Walker:
    def __init__(self, text: str, inline: Inline) -> None:
        self.aligner = Aligner(text, _HIDDEN)
        self.unread: list[int] = []  # Offsets.
        self._inline = inline
        self._text, self._position, self._has_tabs = text, 0, "\t" in text

    def walk(self, node: nodes.Element, sections: int = 0, lists: int = 0, terms: int = 0) -> None:
        sections += isinstance(node, nodes.section)
        lists += isinstance(node, nodes.list_item)
        terms += isinstance(node, nodes.definition_list | nodes.field_list)
        if isinstance(node, UNSHOWN):
            return
        if isinstance(node, nodes.system_message):  # It may quote what could not be parsed.
            for quoted in node.findall(nodes.literal_block):
                self._add("paragraph", quoted)
        elif isinstance(node, nodes.raw):
            self._add_raw(node)
        elif isinstance(node, nodes.tgroup):
            self.aligner.outline.table([self._row(row) for row in _rows(node)])
        elif isinstance(node, nodes.title) and isinstance(node.parent, nodes.section):
            self._add("heading", node, sections)
        elif isinstance(node, nodes.term | nodes.field_name):
            self._add("heading", node, MINOR_LEVEL + terms)
        elif isinstance(node, nodes.FixedTextElement):
            self._add("code", node)
        elif isinstance(node, nodes.TextElement):
            self._add("item" if lists else "paragraph", node, max(lists, 1))
        else:
            for child in node.children:
                if isinstance(child, nodes.Element):
                    self.walk(child, sections, lists, terms)
            if isinstance(node, nodes.definition_list | nodes.field_list):
                self.aligner.outline.close(MINOR_LEVEL + terms)

    def _add(self, kind: Kind, node: nodes.Element, level: int = 1) -> None:
        if span := self._find((node.rawsource or node.astext()).split("\n")):
            self.aligner.enter(*span)
            self.aligner.add(kind, self._inline.shown(node), level=level)

    def _add_raw(self, node: nodes.raw) -> None:
        formats = node["format"].split()
        if "text" in formats and "html" not in formats:
            self._add("code", node)
        elif span := self._find(node.astext().split("\n")):
            if "html" in formats:
                from zoomqa.documents.formats.html import add_html

                self.aligner.enter(*span)
                add_html(node.astext(), self.aligner)
            else:
                self.unread.append(span[0])

    def _row(self, row: nodes.row) -> Any:
        entries = [entry for entry in row.children if isinstance(entry, nodes.entry)]
        sources = (next(entry.findall(nodes.TextElement), None) for entry in entries)
        # The lines of a grid's cells lie side by side, so only their first ones come in order.
        span = self._find([each.rawsource.partition("\n")[0] for each in sources if each])
        self.aligner.enter(*(span or (self._position, self._position)))
        cells = [self._inline.shown(entry) for entry in entries]
        return self.aligner.row(cells, is_header=isinstance(row.parent, nodes.thead))

    def _find(self, lines: list[str]) -> Span | None:
        """Docutils numbers lines loosely, so a node is found by its own source."""
        start = None
        for line in lines:
            # It has expanded tabs, so a line of a text with tabs is searched for word by word.
            for word in line.split() if self._has_tabs else [line.strip()]:
                found = self._text.find(word, self._position, self._position + len(word) + _REACH)
                if word and found >= 0:
                    start = found if start is None else start
                    self._position = found + len(word)
        return None if start is None else (start, self._position)


def _rows(group: nodes.tgroup) -> Iterator[nodes.row]:
    return (row for row in group.findall(nodes.row) if row.parent.parent is group)
