"""What a page holds but doesn't say: deleted and ruby text, marks of notes, and its menus."""

import re

from selectolax.lexbor import LexborNode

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


def is_unseen(node: LexborNode) -> bool:
    attributes = node.attributes
    roles = f"{attributes.get('role')} {attributes.get('epub:type')}".replace("doc-", "").split()
    if node.tag in _UNSEEN_TAGS or (node.tag in ("a", "span") and _MARKS.intersection(roles)):
        return True
    if node.tag == "a" and links_within_page(node):
        is_footnote_mark = node.parent is not None and node.parent.tag == "sup"
        first = node.first_child
        return is_footnote_mark or (first is not None and first.text_content in _PERMALINKS)
    return False


def links_within_page(node: LexborNode) -> bool:
    return (node.attributes.get("href") or "").startswith("#")


def is_menu(node: LexborNode) -> bool:
    return node.tag in _MENU_TAGS or node.attributes.get("role") in _MENU_ROLES


def is_named_as_menu(node: LexborNode) -> bool:
    """A weak sign: a restaurant's menu and a wrapper `with-nav` are named so too."""
    attributes = node.attributes
    return bool(_MENU_NAME.search(f"{attributes.get('id')} {attributes.get('class')}".lower()))
