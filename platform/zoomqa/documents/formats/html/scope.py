"""What the elements around a text make of it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from zoomqa.documents.formats.html.appearance import Appearance
from zoomqa.documents.formats.html.generated import Numbers
from zoomqa.documents.formats.html.tables import Cell, is_data_table
from zoomqa.documents.formats.html.visibility import (
    is_menu,
    is_named_as_menu,
    is_unseen,
    links_within_page,
)
from zoomqa.documents.reading.outline import MINOR_LEVEL
from zoomqa.documents.structure import Kind

_HEADING_TAG = re.compile("h[1-6]")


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
    if is_unseen(node):
        return scope._replace(unseen=True)
    if is_menu(node):
        scope = scope._replace(in_menu=True)
    elif tag != "body" and is_named_as_menu(node):
        scope = scope._replace(named_as_menu=True)
    if _HEADING_TAG.fullmatch(tag):
        return scope._replace(kind="heading", level=int(tag[1]))
    match tag:
        case "a" if "href" in node.attributes:
            return scope._replace(link="inner" if links_within_page(node) else "outer")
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
