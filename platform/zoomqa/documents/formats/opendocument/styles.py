"""What an element's style says, once its ancestors have had their say."""

import re
from collections.abc import Sequence
from functools import cache

from zoomqa.documents.formats.office.elements import Element, attributes_of, tag_of
from zoomqa.documents.formats.symbols import in_unicode
from zoomqa.documents.formats.writer import superscript
from zoomqa.documents.structure import Kind

_MAX_ANCESTORS = 20
_DATA_STYLE = re.compile(r"(?:number|currency|percentage|date|time|boolean|text)-style")
_KINDS: dict[str, Kind] = {"Title": "heading", "Preformatted_20_Text": "code"}
_HEADING = re.compile(r"Heading(?:_20_| )?(\d{1,2})")
_RAISED = re.compile(r"super|[1-9]")

Settings = dict[str, str]  # By the attributes' local names.
_LETTERS = {"year": "yy", "month": "m", "day": "d", "hours": "h", "minutes": "m", "seconds": "s"}


class Styles:
    def __init__(self, roots: Sequence[Element]) -> None:
        """A later root's styles take the place of an earlier one's with the same names."""
        sections = ("{*}styles", "{*}automatic-styles", "{*}font-face-decls")
        self._elements: dict[tuple[str, str], Element] = {}
        for element in (e for root in roots for part in root.iterchildren(*sections) for e in part):
            own, tag = attributes_of(element), tag_of(element)
            name = "" if tag == "outline-style" else own.get("name", "")
            family = "data-style" if _DATA_STYLE.fullmatch(tag) else own.get("family", tag)
            self._elements[family, name] = element
        self.settings = cache(self._settings)

    def element(self, family: str, name: str) -> Element | None:
        """One that has no family, such as a "list-style", goes by its tag."""
        return self._elements.get((family, name))

    def of(self, element: Element, family: str) -> Settings:
        own = attributes_of(element)
        settings: Settings = {}
        for name in [*own.get("class-names", "").split(), own.get("style-name", "")]:
            settings = settings | self.settings(family, name) if name else settings
        return settings

    def _settings(self, family: str, name: str) -> Settings:
        """Beside its properties, "kind" has the first name among its ancestors that says one."""
        settings: Settings = {}
        for _ in range(_MAX_ANCESTORS):
            if name in _KINDS or _HEADING.fullmatch(name):
                settings.setdefault("kind", name)
            if not name or (style := self.element(family, name)) is None:
                break
            for element in (style, *style):
                own = attributes_of(element)
                if (face := self.element("font-face", own.get("font-name", ""))) is not None:
                    own["font-family"] = attributes_of(face).get("font-family", own["font-name"])
                elif "font-name" in own:
                    own["font-family"] = own["font-name"]
                settings = own | settings
            name = attributes_of(style).get("parent-style-name", "")
        return settings


def kind_of(settings: Settings) -> tuple[Kind, int]:
    """Of a paragraph, with its level."""
    name = settings.get("kind", "")
    heading = _HEADING.fullmatch(name)
    return ("heading", int(heading[1])) if heading else (_KINDS.get(name, "paragraph"), 1)


def is_hidden(settings: Settings) -> bool:
    """A condition's outcome is saved with it, as the program last worked it out."""
    is_plainly_true = settings.get("condition", "").rpartition(":")[2].lower() in ("1", "true")
    if settings.get("display") == "none" or settings.get("is-hidden") == "true":
        return True
    return is_plainly_true and "is-hidden" not in settings and settings.get("display") != "true"


def is_bold(settings: Settings) -> bool:
    return settings.get("font-weight") in ("bold", "600", "700", "800", "900")


def is_seen(settings: Settings) -> bool:
    lines = [settings.get(f"text-line-through-{each}") for each in ("style", "type")]
    return not is_hidden(settings) and (not any(lines) or "none" in lines)


def shown(text: str, settings: Settings) -> str:
    text = in_unicode(text, settings.get("font-family", "").strip("'\""))
    return superscript(text) if _RAISED.match(settings.get("text-position", "")) else text


def code_of(settings: Settings, styles: Styles) -> str:
    """A cell's or an axis's number style as one of Excel's formats; or nothing."""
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
