"""A number's style as one of Excel's formats, for files that hold only bare values."""

import re

from zoomqa.documents.formats.office.elements import Element, attributes_of, tag_of
from zoomqa.documents.formats.opendocument.styles import Settings, Styles

_LETTERS = {"year": "yy", "month": "m", "day": "d", "hours": "h", "minutes": "m", "seconds": "s"}


def code_of(settings: Settings, styles: Styles) -> str:
    """Of a cell or an axis with these settings; or nothing."""
    style = styles.element("data-style", settings.get("data-style-name", ""))
    if style is None:
        return ""
    choices = style.iterfind("{*}map")  # For positive numbers, and then for negative ones.
    names = (attributes_of(choice).get("apply-style-name", "") for choice in choices)
    others = (styles.element("data-style", name) for name in names)
    return ";".join(_section(style if each is None else each) for each in [*others, style])


def _section(style: Element) -> str:
    code = "".join(_piece(element, tag_of(style) == "percentage-style") for element in style)
    is_duration = attributes_of(style).get("truncate-on-overflow") == "false"
    return re.sub("^(h+|m+|s+)", r"[\1]", code) if is_duration else code


def _piece(element: Element, is_percentage: bool) -> str:
    tag, settings = tag_of(element), attributes_of(element)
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
