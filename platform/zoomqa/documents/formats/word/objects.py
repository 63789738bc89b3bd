"""What a paragraph anchors: text boxes, charts, diagrams, pictures and other programs' objects."""

import re
from collections.abc import Iterator
from math import prod

from zoomqa.documents.formats.drawings.graphics import graphic_in
from zoomqa.documents.formats.flow.blocks import Embedded, Unread
from zoomqa.documents.formats.office.elements import Element, area_of_extent, is_on, tag_of
from zoomqa.documents.formats.office.package import Part
from zoomqa.documents.formats.word.markup import integer
from zoomqa.documents.formats.writer import LARGE_PICTURE, PICTURE

_LINE_HEIGHT = 180_000  # In English Metric Units.
_HIDDEN = re.compile(r"visibility\s*:\s*hidden")
_SIDE = re.compile(r"(?<![\w-])(?:width|height): ?(\d{1,6})[.\d]*pt")
_UNREAD = {"control": "an ActiveX control", "contentPart": "handwriting", "subDoc": "a subdocument"}


def contents(
    element: Element, part: Part, page: int
) -> Iterator[Element | str | Embedded | Unread]:
    """An element is a text box's content, and a string is WordArt."""
    if _is_hidden(element):
        return
    match tag_of(element):
        case "txbxContent":
            yield element
        case "textpath":
            yield element.get("string", "")
        case "chart" | "relIds" if graphic := graphic_in(element, part):
            yield Embedded(graphic.add, page)
        case "OLEObject" | "objectEmbed" | "objectLink":
            program = next((v for k, v in element.items() if k.lower().endswith("progid")), "")
            yield Unread(f"an embedded object ({program[:40] or 'of no named kind'})", page)
        case "pic" | "imagedata" if _area(element) >= LARGE_PICTURE:
            yield Unread(PICTURE, page)
        case "txBody":
            yield " ".join("".join(text.itertext()) for text in element.iterfind("{*}p"))
        case tag if tag in _UNREAD:
            yield Unread(_UNREAD[tag], page)
        case _:
            for inner in element:
                yield from contents(inner, part, page)


def height_in_lines(element: Element) -> float:
    """How far it moves what follows down the page. One that floats is taken not to."""
    if element.find("{*}anchor") is not None or "absolute" in "".join(element.xpath("*/@style")):
        return 0
    extent = element.find("{*}inline/{*}extent")
    return 1 if extent is None else integer(extent.get("cy"), 0) / _LINE_HEIGHT


def _area(picture: Element) -> float:
    """In square points."""
    if tag_of(picture) == "imagedata":  # In VML, which older files have.
        sides = _SIDE.findall(picture.getparent().get("style", ""))
        return prod(int(side) for side in sides[:2])
    size = picture.find("{*}spPr/{*}xfrm/{*}ext")
    return 0 if size is None else area_of_extent(size)


def _is_hidden(element: Element) -> bool:
    names = element.iterchildren("{*}docPr", "{*}cNvPr")
    return any(is_on(name.get("hidden")) for name in names) or bool(
        _HIDDEN.search(element.get("style", ""))
    )
