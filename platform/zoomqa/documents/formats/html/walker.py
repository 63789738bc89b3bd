"""From a page's elements to blocks. It keeps its own stack, as pages nest without limit."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from selectolax.lexbor import LexborNode

from zoomqa.documents.formats.aligner import Aligner
from zoomqa.documents.formats.html.lines import SourceLines
from zoomqa.documents.formats.html.tables import Cell, grid_of, is_data_table
from zoomqa.documents.formats.html.visibility import (
    is_menu,
    is_named_as_menu,
    is_unseen,
    links_within_page,
)
from zoomqa.documents.formats.writer import Writer, superscript
from zoomqa.documents.outline import MINOR_LEVEL
from zoomqa.documents.structure import Kind

_BLOCK_TAG = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|div|fieldset|figcaption"
    "|figure|footer|form|h[1-6r]|header|legend|li|main|nav|[ou]l|option|p|pre|section|summary"
    "|table|t[dhr]"
)
_HEADING_TAG = re.compile("h[1-6]")
_SPACE = re.compile(r"\s+")


@dataclass(frozen=True)
class _Scope:
    """What the elements around a text make of it."""

    kind: Kind = "paragraph"
    level: int = 1
    lists: int = 0
    terms: int = 0
    unseen: bool = False
    in_menu: bool = False
    named_as_menu: bool = False
    link: str = ""  # "inner" or "outer".
    bold: bool = False
    raised: bool = False
    in_cell: bool = False
    rows: list[list[Cell]] | None = None  # Of the table of data that is open.


@dataclass
class _Text:
    pieces: list[str] = field(default_factory=list)
    marks: list[tuple[int, str]] = field(default_factory=list)
    length: int = 0
    gap: str = ""  # The white space owed before the next words.
    scopes: list[_Scope] = field(default_factory=list)  # Of the pieces that hold letters.


class Walker:
    def __init__(self, target: Writer | Aligner, lines: SourceLines | None) -> None:
        self._target, self._lines = target, lines
        self._text = _Text()

    def walk(self, root: LexborNode) -> None:
        stack: list[tuple[Iterator[LexborNode], _Scope, Callable[[], None]]]
        stack = [(iter([root]), _Scope(), _nothing)]
        while stack:
            children, scope, leave = stack[-1]
            node = next(children, None)
            if node is None:
                stack.pop()
                leave()
            elif node.is_text_node:
                self._add_text(node.text_content or "", scope)
            elif node.is_element_node and node.tag not in ("script", "style"):
                inner = _scope_within(node, scope)
                stack.append((node.iter(include_text=True), inner, self._enter(node, scope, inner)))

    def _enter(self, node: LexborNode, outer: _Scope, inner: _Scope) -> Callable[[], None]:
        """Returns what to do at the element's end."""
        tag = node.tag or ""
        if inner.unseen:
            return _nothing
        if tag == "br":
            self._text.gap = "\n"
        if not _BLOCK_TAG.fullmatch(tag):
            return _nothing
        if outer.in_cell:
            self._owe_space()
            return self._owe_space
        self._flush(outer)
        if tag == "tr" and inner.rows is not None:
            inner.rows.append([])
        return lambda: self._leave(node, inner)

    def _leave(self, node: LexborNode, scope: _Scope) -> None:
        if scope.in_cell and scope.rows:
            text, self._text = self._text, _Text()
            is_bold = bool(text.scopes) and all(each.bold for each in text.scopes)
            scope.rows[-1].append(Cell.of(node, "".join(text.pieces), text.marks[:1], is_bold))
            return
        self._flush(scope)
        if node.tag == "table" and scope.rows is not None:
            self._target.outline.table([self._target.row(*row) for row in grid_of(scope.rows)])
        elif node.tag == "dl":
            self._target.outline.close(MINOR_LEVEL + scope.terms)

    def _add_text(self, data: str, scope: _Scope) -> None:
        text = self._text
        for number, line in enumerate(data.split("\n")):
            words = line.strip()
            place = f":{self._lines.line_of(words)}" if self._lines and words else ""
            if scope.unseen:
                continue
            if scope.kind == "code" and not scope.in_cell:
                text.gap += "\n" * (number > 0) + line[: len(line) - len(line.lstrip())]
            elif number or line[:1].isspace():
                self._owe_space()
            if words:
                self._add_words(
                    words if scope.kind == "code" else _SPACE.sub(" ", words), place, scope
                )
                text.gap = " " if line[-1].isspace() else ""

    def _add_words(self, words: str, place: str, scope: _Scope) -> None:
        text = self._text
        gap, words = text.gap if text.pieces else "", superscript(words) if scope.raised else words
        text.marks.append((text.length + len(gap), place))
        text.pieces += [gap, words]
        text.length += len(gap) + len(words)
        if any(map(str.isalpha, words)):
            text.scopes.append(scope)

    def _owe_space(self) -> None:
        self._text.gap = self._text.gap or " "

    def _flush(self, scope: _Scope) -> None:
        text, self._text = self._text, _Text()
        shown, kind, level = "".join(text.pieces), scope.kind, scope.level
        if text.scopes and all(_navigates(each, kind) for each in text.scopes):
            kind = "matter"
        elif kind == "paragraph" and text.scopes and _is_title(shown, text.scopes):
            kind, level = "heading", MINOR_LEVEL
        self._target.add(kind, shown, text.marks, level)


def _nothing() -> None:
    pass


def _navigates(scope: _Scope, kind: Kind) -> bool:
    if scope.in_menu or (scope.named_as_menu and scope.link):
        return True
    return scope.link == "inner" and kind != "heading"  # A heading may link to itself.


def _is_title(shown: str, scopes: list[_Scope]) -> bool:
    """A line in bold. A sentence in bold is a warning, unless it is numbered, as in an FAQ."""
    is_sentence = shown.endswith((".", "!")) and not re.match(r"\(?\d", shown)
    return all(scope.bold for scope in scopes) and not is_sentence


def _scope_within(node: LexborNode, scope: _Scope) -> _Scope:
    tag = node.tag or ""
    if scope.unseen or is_unseen(node):
        return replace(scope, unseen=True)
    if is_menu(node):
        scope = replace(scope, in_menu=True)
    elif tag != "body" and is_named_as_menu(node):
        scope = replace(scope, named_as_menu=True)
    if _HEADING_TAG.fullmatch(tag):
        return replace(scope, kind="heading", level=int(tag[1]))
    match tag:
        case "a" if "href" in node.attributes:
            return replace(scope, link="inner" if links_within_page(node) else "outer")
        case "b" | "strong":
            return replace(scope, bold=True)
        case "sup":
            return replace(scope, raised=True)
        case "pre":
            return replace(scope, kind="code")
        case "li":
            return replace(scope, kind="item", level=scope.lists + 1, lists=scope.lists + 1)
        case "dl":
            return replace(scope, terms=scope.terms + 1)
        case "dt":
            return replace(scope, kind="heading", level=MINOR_LEVEL + scope.terms)
        case "table" if not scope.in_cell:
            lays_out_menu = scope.in_menu or (scope.named_as_menu and node.css_matches("a[href]"))
            return replace(scope, rows=[] if not lays_out_menu and is_data_table(node) else None)
        case "td" | "th" if scope.rows is not None:
            return replace(scope, in_cell=True)
    return scope
