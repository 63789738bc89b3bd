"""What a page holds but doesn't say: hidden, struck-out and ruby text, and its menus."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_UNSEEN_TAGS = frozenset({
    "script", "style", "template", "noscript", "del", "s", "strike", "rt", "rp", "svg", "iframe",
    "annotation", "datalist",
})  # fmt: skip
_UNSEEN_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|mso-hide\s*:\s*all|line-through", re.IGNORECASE
)
_STYLE_NOISE = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.DOTALL)
_MAX_RULES = 200  # Each costs a pass over the page.
_MENU_TAGS = frozenset({"nav", "button", "select", "menu"})
_MENU_ROLES = frozenset({"navigation", "menubar", "search", "doc-toc", "doc-index"})
_MENU_NAME = re.compile(
    r"(?:^|[\s_-])(?:toc|nav|navbar|navigation|navheader|navfooter|menu|mainmenu|breadcrumbs?)"
    r"(?:$|[\s_-])"
)
_PERMALINKS = ("¶", "#", "§", "↑", "↩")


def apply_style_sheets(page: LexborHTMLParser) -> None:
    """Marks as `hidden` what the page's own style sheets hide, whatever the device."""
    selectors = [s for sheet in page.css("style:not([media=print])") for s in _hiding(sheet.text())]
    for selector in selectors[:_MAX_RULES]:
        try:
            nodes = page.css(selector)
        except SelectolaxError:  # Such as a pseudo-element, which holds none of the text.
            continue
        for node in nodes:
            if node.tag not in ("html", "body"):  # Those are hidden only until a script has run.
                node.attrs["hidden"] = ""


def _hiding(sheet: str) -> list[str]:
    selectors, depth, prelude = [], 0, ""
    for text, brace in re.findall(r"([^{}]*+)([{}]|\Z)", _STYLE_NOISE.sub("", sheet)):
        if brace == "{":
            depth, prelude = depth + 1, text.rpartition(";")[2].strip()
        elif brace == "}":
            depth = max(depth - 1, 0)
            if not depth and _UNSEEN_STYLE.search(text):
                selectors.append(prelude)
    return selectors


def is_unseen(node: LexborNode) -> bool:
    attributes = node.attributes
    if node.tag in _UNSEEN_TAGS or _UNSEEN_STYLE.search(attributes.get("style") or ""):
        return True
    if node.tag == "a" and links_within_page(node):
        is_footnote_mark = node.parent is not None and node.parent.tag == "sup"
        first = node.first_child
        return is_footnote_mark or (first is not None and first.text_content in _PERMALINKS)
    if node.tag == "dialog":
        return "open" not in attributes
    return "hidden" in attributes and attributes["hidden"] != "until-found"


def links_within_page(node: LexborNode) -> bool:
    return (node.attributes.get("href") or "").startswith("#")


def is_menu(node: LexborNode) -> bool:
    return node.tag in _MENU_TAGS or node.attributes.get("role") in _MENU_ROLES


def is_named_as_menu(node: LexborNode) -> bool:
    """A weak sign: a restaurant's menu and a wrapper `with-nav` are named so too."""
    attributes = node.attributes
    return bool(_MENU_NAME.search(f"{attributes.get('id')} {attributes.get('class')}".lower()))
