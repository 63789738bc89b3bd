"""The format of a paragraph or a run, once its styles and their ancestors have had their say."""

import re
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from zoomqa.documents.formats.flow.blocks import BODY_TEXT, ParagraphFormat
from zoomqa.documents.formats.office.elements import OFF, Element
from zoomqa.documents.formats.word.markup import VAL, W, child, integer, value
from zoomqa.documents.structure import Kind

Properties = Mapping[str, str]

_TOGGLES = ("b", "vanish", "strike")  # Set by both a paragraph's and a run's style, they cancel.
_KEPT = (*_TOGGLES, "dstrike", "vertAlign", "rStyle", "pStyle", "outlineLvl", "pageBreakBefore")
_NAMES = {W + name: name for name in (*_KEPT, "numId", "ilvl")}
_MAX_ANCESTORS = 50

_HEADING = re.compile(r"heading ?([1-9])")
_LIST = re.compile(r"list ?(?:bullet|number) ?([1-9]?)")
_MATTER = re.compile(r"(?:toc|index) ?\d|(?:toc|index) ?heading|table ?of ?(?:figures|authorities)")
_CODE = ("html preformatted", "source code")


class RunFormat(NamedTuple):
    is_seen: bool  # Neither hidden nor struck out.
    is_hidden: bool
    is_bold: bool
    is_raised: bool
    ascii_font: str
    other_font: str


class _Style(NamedTuple):
    name: str
    paragraph: Properties
    run: Properties


class Styles:
    def __init__(self, root: Element) -> None:
        styles = root.findall(f"{W}style")
        self._elements = {style.get(f"{W}styleId", ""): style for style in styles}
        self._default = next((key for key, s in self._elements.items() if _is_default(s)), "")
        self._base = _properties(child(root, "docDefaults", "rPrDefault", "rPr"))
        self._style = cache(self._inherited)
        self._paragraph, self._run = cache(self._paragraph_format), cache(self._run_format)

    def of_paragraph(self, properties: Element | None) -> ParagraphFormat:
        return self._paragraph(*_properties(properties).items())

    def of_run(self, properties: Element | None, paragraph: ParagraphFormat) -> RunFormat:
        return self._run(paragraph.style, *_properties(properties).items())

    def list_id(self, style: str) -> str:
        return self._style(style).paragraph.get("numId", "")

    def _paragraph_format(self, *direct: tuple[str, str]) -> ParagraphFormat:
        key = dict(direct).get("pStyle", self._default)
        style = self._style(key)
        properties = {**style.paragraph, **dict(direct)}
        kind, level = _kind_named(style.name)
        outline = integer(properties.get("outlineLvl"), BODY_TEXT)
        is_outlined = kind in ("paragraph", "item") and outline < BODY_TEXT
        return ParagraphFormat(
            style=key,
            kind=kind,
            level=outline + 1 if is_outlined else level,
            is_outlined=is_outlined,
            is_caption=style.name == "caption",
            starts_page=_is_on(properties, "pageBreakBefore"),
            list_id=properties.get("numId", ""),
            list_level=integer(properties["ilvl"], 0) if "ilvl" in properties else None,
        )

    def _run_format(self, paragraph_style: str, *own: tuple[str, str]) -> RunFormat:
        direct = dict(own)
        outer, inner = self._style(paragraph_style).run, self._style(direct.get("rStyle", "")).run
        cancelled = {name: "0" for name in _TOGGLES if _is_on(outer, name) and _is_on(inner, name)}
        properties = {**self._base, **outer, **inner, **cancelled, **direct}
        return RunFormat(
            is_seen=not any(_is_on(properties, name) for name in ("vanish", "strike", "dstrike")),
            is_hidden=_is_on(properties, "vanish"),
            is_bold=_is_on(properties, "b"),
            is_raised=properties.get("vertAlign") == "superscript",
            ascii_font=properties.get("ascii", ""),
            other_font=properties.get("hAnsi", properties.get("ascii", "")),
        )

    def _inherited(self, key: str) -> _Style:
        name = value(self._elements.get(key), "name") or key
        paragraph: Properties = {}
        run: Properties = {}
        for _ in range(_MAX_ANCESTORS):  # They may go round in a circle.
            if not key or (style := self._elements.get(key)) is None:
                break
            paragraph = {**_properties(child(style, "pPr")), **paragraph}
            run = {**_properties(child(style, "rPr")), **run}
            key = value(style, "basedOn")
        return _Style(name.lower(), paragraph, run)


def _properties(parent: Element | None) -> Properties:
    found: dict[str, str] = {}
    for element in () if parent is None else parent:
        tag = element.tag
        if tag in _NAMES:
            found[_NAMES[tag]] = element.get(VAL, "1")
        elif tag == f"{W}numPr":
            found |= _properties(element)
        elif tag == f"{W}rFonts":
            for letters in ("ascii", "hAnsi"):
                if font := element.get(f"{W}{letters}Theme") or element.get(W + letters):
                    found[letters] = font
    return found


def _is_on(properties: Properties, name: str) -> bool:
    return properties.get(name, "0") not in OFF


def _is_default(style: Element) -> bool:
    return style.get(f"{W}type") == "paragraph" and style.get(f"{W}default", "0") not in OFF


def _kind_named(name: str) -> tuple[Kind, int]:
    """Word saves its own styles' names in English, whatever language it shows them in."""
    if heading := _HEADING.fullmatch(name):
        return "heading", int(heading[1])
    if name == "title":
        return "heading", 1
    if item := _LIST.match(name):
        return "item", int(item[1] or 1)
    if _MATTER.match(name):
        return "matter", 1
    return ("code" if name in _CODE else "paragraph"), 1
