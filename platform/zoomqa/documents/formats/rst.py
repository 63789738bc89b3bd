"""reStructuredText, through docutils. Offsets point into the file itself."""

import re
import threading
from collections.abc import Iterator
from typing import Any, ClassVar

from docutils import frontend, nodes, utils
from docutils.parsers.rst import Directive, Parser, directives, languages, roles

from zoomqa.documents.formats.aligner import Aligner
from zoomqa.documents.formats.text import parse as parse_plain
from zoomqa.documents.formats.writer import superscript
from zoomqa.documents.outline import MINOR_LEVEL
from zoomqa.documents.structure import Kind, Structure
from zoomqa.text.regions import Span

_DIRECTIVE = re.compile(r"\.\. ([\w:.+-]{1,80})::")
_ROLE = re.compile(r":([\w:.+-]{1,80}):`")
_HIDDEN = re.compile(r":[\w:.+-]{1,80}:(?=`)|<[^<>\n]*+>(?=`)")
_TARGET = re.compile(r"\s*<[^<>]*>$|^[~!]")
_CODE_DIRECTIVES = ("code-block", "sourcecode", "doctest", "testcode", "productionlist")
_UNSHOWN_DIRECTIVES = (
    "toctree",
    "index",
    "highlight",
    "currentmodule",
    "literalinclude",
    "include",
)
_UNSHOWN = (nodes.Invisible, nodes.raw, nodes.footnote_reference, nodes.label, nodes.image)
_SILENT = 5
_REACH = 100_000  # Characters of comments and the like that may lie between two blocks.
_VERSION_DIRECTIVES = ("deprecated", "versionadded", "versionchanged", "versionremoved")
_LOCK = threading.Lock()  # Docutils keeps its roles and its parser's states in globals.


class _AnyDirective(Directive):
    """Stands in for Sphinx's, whose text docutils would otherwise report as an error."""

    has_content: ClassVar = True

    def run(self) -> list[nodes.Node]:
        if self.name in _UNSHOWN_DIRECTIVES:
            return []
        if self.name in _CODE_DIRECTIVES:
            code = self.block_text.partition("\n\n")[2]
            return [nodes.literal_block(code, code)]
        result = nodes.definition_list_item()
        content, signature = self.content, self.block_text.partition("\n")[0].partition("::")[2]
        if self.name in _VERSION_DIRECTIVES:  # A note on the entry above, and not a new entry.
            note = nodes.container()
            self.state.nested_parse(content[1:], self.content_offset, note)
            opening = self.block_text.partition("\n")[0].strip().removeprefix(".. ")
            return [nodes.paragraph(opening, opening), *note.children]
        if signature.strip():  # Such as a function's, which what follows is about.
            result += nodes.term(signature.strip(), signature.strip())
            content = content[1:]
        self.state.nested_parse(content, self.content_offset, result)
        return [nodes.definition_list("", result)]


def _any_role(name: str, source: str, text: str, *details: Any, **more: Any) -> tuple[list, list]:
    return [nodes.inline(source, _TARGET.sub("", text))], []


def parse(text: str) -> Structure:
    settings = frontend.get_default_settings(Parser)
    settings.report_level = settings.halt_level = _SILENT
    settings.file_insertion_enabled = settings.raw_enabled = False  # A document reads no others.
    settings.syntax_highlight, settings.line_length_limit = "none", len(text) + 1
    tree = utils.new_document("", settings)
    try:
        with _LOCK:
            _stand_in_for_unknown_names(text, tree)
            Parser().parse(text, tree)
        walker = _Walker(text)
        walker.walk(tree)
    except RecursionError:  # Nested beyond docutils, so it is read as it was typed.
        return parse_plain(text)
    return walker.aligner.finish()


def _stand_in_for_unknown_names(text: str, tree: nodes.document) -> None:
    english: Any = languages.get_language("en")
    for name in set(_DIRECTIVE.findall(text)):
        is_known = directives.directive(name, english, tree)[0]
        if not is_known or name in (*_CODE_DIRECTIVES, "class", "include"):
            directives.register_directive(name.lower(), _AnyDirective)
    for name in set(_ROLE.findall(text)):
        if not roles.role(name, english, 0, tree.reporter)[0]:
            roles.register_local_role(name, _any_role)


class _Walker:
    def __init__(self, text: str) -> None:
        self.aligner = Aligner(text, _HIDDEN)
        self._text, self._position, self._has_tabs = text, 0, "\t" in text

    def walk(self, node: nodes.Element, sections: int = 0, lists: int = 0, terms: int = 0) -> None:
        sections += isinstance(node, nodes.section)
        lists += isinstance(node, nodes.list_item)
        terms += isinstance(node, nodes.definition_list | nodes.field_list)
        if isinstance(node, _UNSHOWN):
            return
        if isinstance(node, nodes.system_message):  # It may quote what could not be parsed.
            for quoted in node.findall(nodes.literal_block):
                self._add("paragraph", quoted)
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
            self.aligner.add(kind, _shown(node), level=level)

    def _row(self, row: nodes.row) -> Any:
        entries = [entry for entry in row.children if isinstance(entry, nodes.entry)]
        sources = (next(entry.findall(nodes.TextElement), None) for entry in entries)
        # The lines of a grid's cells lie side by side, so only their first ones come in order.
        span = self._find([each.rawsource.partition("\n")[0] for each in sources if each])
        self.aligner.enter(*(span or (self._position, self._position)))
        cells = [_shown(entry) for entry in entries]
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


def _shown(node: nodes.Node) -> str:
    if isinstance(node, nodes.Text):
        return node.astext()
    if isinstance(node, (*_UNSHOWN, nodes.system_message)) and not isinstance(node, nodes.target):
        return ""
    separator = "" if isinstance(node, nodes.TextElement) else " "
    text = separator.join(map(_shown, node.children))
    return superscript(text) if isinstance(node, nodes.superscript) else text
