"""What a paragraph anchors: text boxes, charts, diagrams, pictures and other programs' objects."""

import re
from collections.abc import Iterator
from math import prod

from zoomqa.documents.formats.drawings.parts import is_on, tag_of
from zoomqa.documents.formats.word.blocks import Embedded, Unread
from zoomqa.documents.formats.word.markup import Element, integer
from zoomqa.documents.formats.word.package import Part

_LINE_HEIGHT = 180_000  # In EMU, of which there are 914,400 to the inch.
_LEAST_PICTURE_AREA = 6 * 914_400**2  # Smaller ones are mostly logos and icons.
_HIDDEN = re.compile(r"visibility\s*:\s*hidden")
_POINT = 12_700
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
        case "chart":
            yield Embedded("chart", part.path_of(element), page)
        case "relIds":
            yield Embedded("diagram", part.path_of(element, "dm"), page)
        case "OLEObject" | "objectEmbed" | "objectLink":
            program = next((v for k, v in element.items() if k.lower().endswith("progid")), "")
            yield Unread(f"an embedded object ({program[:40] or 'of no named kind'})", page)
        case "pic" | "imagedata" if _area(element) >= _LEAST_PICTURE_AREA:
            yield Unread("a picture, and any text in it", page)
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


def _area(picture: Element) -> int:
    if tag_of(picture) == "imagedata":  # In VML, which older files have.
        sides = _SIDE.findall(picture.getparent().get("style", ""))
        return prod(int(side) * _POINT for side in sides[:2])
    size = picture.find("{*}spPr/{*}xfrm/{*}ext")
    return 0 if size is None else integer(size.get("cx"), 0) * integer(size.get("cy"), 0)


def _is_hidden(element: Element) -> bool:
    names = element.iterchildren("{*}docPr", "{*}cNvPr")
    return any(is_on(name.get("hidden")) for name in names) or bool(
        _HIDDEN.search(element.get("style", ""))
    )
