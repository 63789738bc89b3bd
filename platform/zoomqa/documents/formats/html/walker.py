"""From a page's elements to blocks. It keeps its own stack, as pages nest without limit."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from selectolax.lexbor import LexborHTMLParser, LexborNode

from zoomqa.documents.formats.aligner import Aligner
from zoomqa.documents.formats.html.appearance import with_defaults
from zoomqa.documents.formats.html.css import Linked, Styles
from zoomqa.documents.formats.html.generated import field_value
from zoomqa.documents.formats.html.scope import Scope, scope_within
from zoomqa.documents.formats.html.source import SourceLines
from zoomqa.documents.formats.html.tables import Cell, grid_of
from zoomqa.documents.formats.tick_boxes import in_table, in_words
from zoomqa.documents.formats.writer import MAX_CHARACTERS, Writer, superscript
from zoomqa.documents.reading.outline import MINOR_LEVEL

_BLOCK_TAG = re.compile(
    "address|article|aside|blockquote|body|caption|center|d[dlt]|details|dialog|div|fieldset"
    "|figcaption|figure|footer|form|h[1-6r]|header|hgroup|legend|li|main|nav|[ou]l|p|pre|section"
    "|summary|table|t[dhr]"
)
_BOXED_TAGS = ("text", "textarea", "input", "select", "button")  # The first is SVG's.
_SPACE = re.compile(r"\s+")


@dataclass
class _Text:
    pieces: list[str] = field(default_factory=list)
    marks: list[tuple[int, str]] = field(default_factory=list)
    length: int = 0
    gap: str = ""  # The white space owed before the next words.
    scopes: list[Scope] = field(default_factory=list)  # Of the pieces that hold letters.


class Walker:
    def __init__(
        self,
        page: LexborHTMLParser,
        target: Writer | Aligner,
        lines: SourceLines | None = None,
        linked: Linked | None = None,
    ) -> None:
        self.has_script = page.css_first("script") is not None
        self.seen_characters = self.hidden_characters = 0
        self._page, self._styles = page, Styles(page, linked)
        self._target, self._lines = target, lines
        self._generates = isinstance(target, Writer)  # An aligner needs its words in the source.
        self._text = _Text()
        self._label = ""  # An item's number, owed before its first words.

    def walk(self) -> None:
        stack: list[tuple[Iterator[LexborNode], LexborNode | None, Scope]]
        stack = [(filter(None, [self._page.body]), None, Scope())]
        while stack:
            children, parent, scope = stack[-1]
            node = next(children, None)
            if node is None:
                stack.pop()
                if parent and _takes_room(scope):
                    self._leave(parent, stack[-1][2], scope)
            elif node.is_text_node:
                self._add_text(node.text_content or "", scope)
            elif node.is_element_node and node.tag not in ("script", "style", "title"):
                inner = self._enter(node, scope) if _takes_room(scope) else scope
                stack.append((node.iter(include_text=True), node, inner))

    def _enter(self, node: LexborNode, outer: Scope) -> Scope:
        tag, style = node.tag or "", with_defaults(node, self._styles.of(node))
        inner = scope_within(node, style, self._styled(outer, tag, style))
        if not _takes_room(inner):
            return inner
        if tag == "br":
            self._text.gap = "\n"
        elif _BLOCK_TAG.fullmatch(tag) and not outer.in_cell:
            self._flush(outer)
            if tag == "tr" and inner.rows is not None:
                inner.rows.append([])
        elif _stands_apart(tag, inner):
            self._owe_space()
        if self._generates:
            if tag == "li" and inner.numbers:
                self._label += inner.numbers.label(node, style)
            elif tag in ("input", "select"):
                self._add_generated(field_value(node), inner)
            self._add_pseudo_element(node, "before", inner)
        return inner

    def _leave(self, node: LexborNode, outer: Scope, scope: Scope) -> None:
        tag = node.tag or ""
        if self._generates:
            self._add_pseudo_element(node, "after", scope)
        if tag == "li":
            self._label = ""
        if outer.in_cell or not _BLOCK_TAG.fullmatch(tag):
            if _stands_apart(tag, scope):
                self._owe_space()
        elif scope.in_cell and scope.rows:
            text, self._text = self._text, _Text()
            is_bold = bool(text.scopes) and all(each.bold for each in text.scopes)
            scope.rows[-1].append(Cell.of(node, "".join(text.pieces), text.marks[:1], is_bold))
        else:
            self._flush(scope)
            if tag == "table" and scope.rows is not None:
                self._add_table(scope.rows)
            elif tag == "dl":
                self._target.outline.close(MINOR_LEVEL + scope.terms)

    def _add_table(self, cells: list[list[Cell]]) -> None:
        grid, rows = list(grid_of(cells)), []
        shown = [texts for texts, _, _ in grid]
        worded = in_table(shown) if self._generates else shown
        for (texts, marks, is_header), words in zip(grid, worded, strict=True):
            rows.append(self._target.row(words, marks, is_header if words == texts else False))
        self._target.outline.table(rows)

    def _styled(self, scope: Scope, tag: str, style: Mapping[str, str]) -> Scope:
        appearance = scope.appearance.of_child(tag, style, may_fade_in=self.has_script)
        return scope if appearance == scope.appearance else scope._replace(appearance=appearance)

    def _add_pseudo_element(self, node: LexborNode, name: str, scope: Scope) -> None:
        style = self._styles.of(node, name)
        if content := style.get("content"):
            self._add_generated(content, self._styled(scope, "", style))

    def _add_generated(self, text: str, scope: Scope) -> None:
        if text.strip() and scope.appearance.is_seen:
            if text[0].isspace():
                self._owe_space()
            self._add_words(" ".join(text.split()), None, scope)
            self._text.gap = " " * text[-1].isspace()
            if self._text.length > MAX_CHARACTERS:  # Repeated by a rule. The writer refuses it.
                self._flush(scope)

    def _add_text(self, data: str, scope: Scope) -> None:
        text = self._text
        for number, line in enumerate(data.split("\n")):
            words = line.strip()
            place = self._lines.place_of(words) if self._lines and words else ""
            if scope.unseen or not scope.appearance.is_seen:
                self.hidden_characters += 0 if scope.unseen else len(words)
                if scope.appearance.invisible and _takes_room(scope):
                    self._owe_space()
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

    def _add_words(self, words: str, place: str | None, scope: Scope) -> None:
        text = self._text
        if any(map(str.isalpha, words)):
            text.scopes.append(scope)
        gap = text.gap if text.pieces else ""
        words = self._label + (superscript(words) if scope.appearance.raised else words)
        if place is not None:  # The first also places what was generated before it.
            text.marks.append((text.length + len(gap) if text.marks else 0, place))
        text.pieces += [gap, words]
        text.length += len(gap) + len(words)
        self.seen_characters += len(words)
        self._label = ""

    def _owe_space(self) -> None:
        self._text.gap = self._text.gap or " "

    def _flush(self, scope: Scope) -> None:
        text, self._text = self._text, _Text()
        shown, kind, level = "".join(text.pieces), scope.kind, scope.level
        if text.scopes and all(each.navigates(kind) for each in text.scopes):
            kind = "matter"
        elif self._generates and kind != "code" and (worded := in_words(shown)) != shown:
            kind, shown = "item", worded
            del text.marks[1:]  # Their offsets no longer hold.
        elif kind == "paragraph" and text.scopes and _is_title(shown, text.scopes):
            kind, level = "heading", MINOR_LEVEL
        self._target.add(kind, shown, text.marks, level)


def _takes_room(scope: Scope) -> bool:
    return not (scope.unseen or scope.appearance.removed)


def _stands_apart(tag: str, scope: Scope) -> bool:
    return scope.appearance.apart or tag in _BOXED_TAGS or bool(_BLOCK_TAG.fullmatch(tag))


def _is_title(shown: str, scopes: list[Scope]) -> bool:
    """A line in bold. A sentence in bold is a warning, unless it is numbered, as in an FAQ."""
    is_sentence = shown.endswith((".", "!")) and not re.match(r"\(?\d", shown)
    return all(scope.bold for scope in scopes) and not is_sentence
