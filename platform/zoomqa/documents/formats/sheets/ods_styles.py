"""How an .ods file says that its cells, its runs of text and its sheets look."""

import re
from collections.abc import Iterable
from functools import cache

from zoomqa.documents.formats.drawings.parts import Element, tag_of
from zoomqa.documents.formats.sheets.grid import Font

_MAX_PARENTS = 20
_LETTERS = {"year": "yy", "month": "m", "day": "d", "hours": "h", "minutes": "m", "seconds": "s"}


def settings_of(element: Element) -> dict[str, str]:
    """Its attributes, without their namespaces."""
    return {str(key).rpartition("}")[2]: str(value) for key, value in element.attrib.items()}


class Styles:
    def __init__(self, roots: Iterable[Element]) -> None:
        sections = (
            s for root in roots for s in root.iterchildren("{*}styles", "{*}automatic-styles")
        )
        self._styles = {settings_of(style).get("name"): style for s in sections for style in s}
        self.settings, self.code = cache(self._settings), cache(self._code)

    def _settings(self, name: str | None) -> dict[str, str]:
        """With those that it inherits."""
        settings: dict[str, str] = {}
        for _ in range(_MAX_PARENTS):
            if not name or (style := self._styles.get(name)) is None:
                break
            for element in (style, *style):
                settings = settings_of(element) | settings
            name = settings_of(style).get("parent-style-name")
        return settings

    def font(self, name: str | None, outer: Font) -> Font:
        settings = self.settings(name)
        weight, position = settings.get("font-weight"), settings.get("text-position")
        lines = {settings.get(f"text-line-through-{each}") for each in ("style", "type")} - {None}
        return Font(
            settings.get("font-name", outer.name),
            weight in ("bold", "600", "700", "800", "900") if weight else outer.is_bold,
            "none" not in lines if lines else outer.is_struck,
            bool(re.match("super|[1-9]", position)) if position else outer.is_raised,
        )

    def _code(self, name: str | None) -> str | None:
        """A cell style's number format in Excel's terms, for files that hold only bare values."""
        style = self._styles.get(self.settings(name).get("data-style-name", ""))
        if style is None:
            return None
        codes = [_code_of(style)]
        for choice in reversed(style.findall("{*}map")):  # For positive numbers, then negative.
            other = self._styles.get(settings_of(choice).get("apply-style-name"))
            codes.insert(0, _code_of(style if other is None else other))
        return ";".join(codes)


def _code_of(style: Element) -> str:
    code = "".join(_piece(element, tag_of(style) == "percentage-style") for element in style)
    is_duration = settings_of(style).get("truncate-on-overflow") == "false"
    return re.sub("^(h+|m+|s+)", r"[\1]", code) if is_duration else code


def _piece(element: Element, is_percentage: bool) -> str:
    tag, settings = tag_of(element), settings_of(element)
    is_long = settings.get("style") == "long"
    if tag in ("text", "currency-symbol"):
        return "".join(c if c == "%" and is_percentage else f"\\{c}" for c in element.text or "")
    if tag == "day-of-week" or (tag == "month" and settings.get("textual") == "true"):
        return tag[0] * (4 if is_long else 3)
    if tag in _LETTERS:
        return _LETTERS[tag] * (2 if is_long else 1)
    if tag == "number" and "decimal-places" not in settings:
        return "General"
    if tag in ("number", "scientific-number"):
        whole, decimals = (
            "0" * min(int(settings.get(name, 0)), 30)
            for name in ("min-integer-digits", "decimal-places")
        )
        whole = f"#,##{whole}" if settings.get("grouping") == "true" else whole or "#"
        return f"{whole}.{decimals}".rstrip(".") + ("" if tag == "number" else "E+00")
    return {"am-pm": "AM/PM", "fraction": "# ??/??", "text-content": "@"}.get(tag, "")
