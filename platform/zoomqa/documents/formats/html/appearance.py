"""How an element's styles show its text, or hide it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from selectolax.lexbor import LexborNode

_ZERO = re.compile(r"[+-]?(?:0+\.?0*|\.0+)(?:[a-z]+|%)?")
_RELATIVE_SIZE = re.compile(r"[\d.]+(?:em|ex|ch|%)|inherit|unset|larger|smaller")
_FAR_OFF = re.compile(r"-(?:(?:999|[1-9]\d{3,})px|[1-9]\d{2,}r?em)")
_APART = re.compile(r"block|flex|grid|flow-root|list-item|table")
_ARRANGING = re.compile(r"flex|grid")
# These have a size of their own unless they are told otherwise, as a table has in older pages.
_SIZED_TAGS = ("table", "font", "button", "input", "select", "textarea")


class Appearance(NamedTuple):
    removed: bool = False  # It takes no room, and nor does anything in it.
    erased: bool = False  # Struck out or transparent, with all that is in it.
    invisible: bool = False  # An element inside may undo this, or the next.
    sizeless: bool = False
    raised: bool = False
    apart: bool = False  # It is laid out as a box, so its words don't run into its neighbours'.
    arranges: bool = False  # Its children are.

    @property
    def is_seen(self) -> bool:
        return not (self.removed or self.erased or self.invisible or self.sizeless)

    def of_child(self, tag: str, style: Mapping[str, str], may_fade_in: bool) -> "Appearance":
        if not style and tag != "sup" and self == _PLAIN:
            return self
        display, size = style.get("display", ""), style.get("font-size", "")
        is_faded = _ZERO.fullmatch(style.get("opacity", "1")) and not may_fade_in
        is_animated = style.get("animation-name", "none") != "none"
        is_off_page = style.get("position") in ("absolute", "fixed", "relative") and any(
            _FAR_OFF.fullmatch(style.get(side, "")) for side in ("left", "top")
        )
        is_drop_cap = style.get("float") == "left" and size
        visibility = style.get("visibility", "inherit")
        keeps_size = bool(_RELATIVE_SIZE.fullmatch(size)) if size else tag not in _SIZED_TAGS
        return Appearance(
            removed=self.removed or display == "none" or is_off_page,
            erased=self.erased
            or bool(is_faded and not is_animated)
            or "line-through" in style.get("text-decoration-line", ""),
            invisible=self.invisible
            if visibility in ("inherit", "unset", "revert")
            else visibility in ("hidden", "collapse"),
            sizeless=bool(_ZERO.fullmatch(size)) or (self.sizeless and keeps_size),
            raised=self.raised or tag == "sup" or style.get("vertical-align") == "super",
            apart=self.arranges or bool(_APART.match(display) and not is_drop_cap),
            arranges=bool(_ARRANGING.search(display)),
        )


_PLAIN = Appearance()


def with_defaults(node: LexborNode, style: Mapping[str, str]) -> Mapping[str, str]:
    """A browser's own style sheet, which the page's overrules."""
    tag, attributes, defaults = node.tag, node.attributes, {}
    if tag == "body":  # It is hidden only until a script has run.
        return {}
    is_hidden = "hidden" in attributes and attributes["hidden"] != "until-found"
    if is_hidden or (tag == "dialog" and "open" not in attributes):
        defaults["display"] = "none"
    if tag in ("s", "strike"):
        defaults["text-decoration-line"] = "line-through"
    return defaults | {name: value for name, value in style.items() if value != "revert"}
