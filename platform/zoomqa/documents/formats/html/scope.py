"""What the elements around a text make of it: a heading, an item, a cell, a menu or nothing."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from zoomqa.documents.formats.html.appearance import Appearance
from zoomqa.documents.formats.html.generated import Numbers
from zoomqa.documents.formats.html.tables import Cell, is_data_table
from zoomqa.documents.reading.outline import MINOR_LEVEL
from zoomqa.documents.structure import Kind

_HEADING_TAG = re.compile("h[1-6]")
_UNSEEN_TAGS = frozenset({
    "template", "noscript", "noembed", "noframes", "del", "rt", "rp", "iframe", "annotation",
    "annotation-xml", "datalist", "audio", "video", "canvas", "option", "optgroup",
    "desc", "defs", "metadata", "symbol",
})  # fmt: skip
_MARKS = frozenset({"noteref", "pagebreak", "backlink"})  # Their numbers would join the words'.
_MENU_TAGS = frozenset({"nav", "button", "menu"})
_MENU_ROLES = frozenset({"navigation", "menubar", "search", "doc-toc", "doc-index"})
_MENU_NAME = re.compile(
    r"(?:^|[\s_-])(?:toc|nav|navbar|navigation|navheader|navfooter|menu|mainmenu|breadcrumbs?)"
    r"(?:$|[\s_-])"
)
_PERMALINKS = ("¶", "#", "§", "↑", "↩")


class Scope(NamedTuple):
    kind: Kind = "paragraph"
    level: int = 1
    lists: int = 0
    terms: int = 0
    unseen: bool = False  # By its tag, whatever its styles.
    appearance: Appearance = Appearance()
    in_menu: bool = False
    named_as_menu: bool = False
    link: str = ""  # "inner" or "outer".
    bold: bool = False
    in_cell: bool = False
    rows: list[list[Cell]] | None = None  # Of the table of data that is open.
    numbers: Numbers | None = None  # Of the numbered list that is open.

    def navigates(self, kind: Kind) -> bool:
        if self.in_menu or (self.named_as_menu and self.link):
            return True
        return self.link == "inner" and kind != "heading"  # A heading may link to itself.


def scope_within(node: LexborNode, style: Mapping[str, str], scope: Scope) -> Scope:
    tag = node.tag or ""
    if _is_unseen(node):
        return scope._replace(unseen=True)
    if _is_menu(node):
        scope = scope._replace(in_menu=True)
    elif tag != "body" and _is_named_as_menu(node):
        scope = scope._replace(named_as_menu=True)
    if _HEADING_TAG.fullmatch(tag):
        return scope._replace(kind="heading", level=int(tag[1]))
    match tag:
        case "a" if "href" in node.attributes:
            return scope._replace(link="inner" if _links_within_page(node) else "outer")
        case "b" | "strong":
            return scope._replace(bold=True)
        case "pre":
            return scope._replace(kind="code")
        case "ol" | "ul":
            return scope._replace(numbers=Numbers(node, style) if tag == "ol" else None)
        case "li":
            return scope._replace(kind="item", level=scope.lists + 1, lists=scope.lists + 1)
        case "dl":
            return scope._replace(terms=scope.terms + 1)
        case "dt":
            return scope._replace(kind="heading", level=MINOR_LEVEL + scope.terms)
        case "table" if not scope.in_cell:
            is_data = not scope.in_menu and is_data_table(node)
            lays_out_menu = is_data and scope.named_as_menu and node.css_matches("a[href]")
            return scope._replace(rows=[] if is_data and not lays_out_menu else None)
        case "td" | "th" if scope.rows is not None:
            return scope._replace(in_cell=True)
    return scope


def _is_unseen(node: LexborNode) -> bool:
    """What a page holds but doesn't say: deleted and ruby text, and the marks of notes."""
    attributes = node.attributes
    roles = f"{attributes.get('role')} {attributes.get('epub:type')}".replace("doc-", "").split()
    if node.tag in _UNSEEN_TAGS or (node.tag in ("a", "span") and _MARKS.intersection(roles)):
        return True
    if node.tag == "a" and _links_within_page(node):
        is_footnote_mark = node.parent is not None and node.parent.tag == "sup"
        first = node.first_child
        return is_footnote_mark or (first is not None and first.text_content in _PERMALINKS)
    return False


def _links_within_page(node: LexborNode) -> bool:
    return (node.attributes.get("href") or "").startswith("#")


def _is_menu(node: LexborNode) -> bool:
    return node.tag in _MENU_TAGS or node.attributes.get("role") in _MENU_ROLES


def _is_named_as_menu(node: LexborNode) -> bool:
    """A weak sign: a restaurant's menu and a wrapper `with-nav` are named so too."""
    attributes = node.attributes
    return bool(_MENU_NAME.search(f"{attributes.get('id')} {attributes.get('class')}".lower()))
