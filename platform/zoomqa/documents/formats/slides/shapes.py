"""The shapes that a slide shows, each with where it is and what it inherits."""

import cmath
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from zoomqa.documents.formats.office.elements import Element, is_on, length_of, tag_of
from zoomqa.documents.formats.slides.boxes import Area

_SHAPES = ("sp", "cxnSp", "pic", "graphicFrame", "grpSp", "contentPart")
_ANGLE_UNITS = 60_000  # To a degree.
_CORNERS = (0, 1, 1j, 1 + 1j)

Transform = Callable[[complex], complex]  # A point is x + yj.
TITLES = ("title", "ctrTitle")
FURNITURE = ("ftr", "hdr", "dt", "sldNum")


class Shape(NamedTuple):
    element: Element
    area: Area
    list_styles: list[Element]


def role_of(shape: Element) -> str:
    """Nothing, unless it is a placeholder."""
    placeholder = _placeholder(shape)
    return "" if placeholder is None else placeholder.get("type", "obj")


class Masters:
    """What a placeholder takes from its slide's layout and master."""

    def __init__(self, layout: Element | None, master: Element | None, defaults: Element) -> None:
        self._master, self._defaults = master, defaults.findall("{*}defaultTextStyle")
        on_layout = _placeholders(layout)[::-1]
        self._by_index = {_index(shape): shape for shape in on_layout}
        self._by_role = {_family(shape): shape for shape in on_layout}
        self._on_master = {_family(shape): shape for shape in _placeholders(master)[::-1]}

    def lineage(self, shape: Element) -> list[Element]:
        """The shape, and then those that it inherits from."""
        if not role_of(shape):
            return [shape]
        parent = self._by_index.get(_index(shape))
        if parent is None or _family(parent) != _family(shape):
            parent = self._by_role.get(_family(shape))
        return [
            each
            for each in (shape, parent, self._on_master.get(_family(shape)))
            if each is not None
        ]

    def list_styles(self, lineage: Sequence[Element]) -> list[Element]:
        styles = [style for shape in lineage for style in shape.iterfind("{*}txBody/{*}lstStyle")]
        if role_of(lineage[0]) and self._master is not None:
            styles += self._master.iterfind(f"{{*}}txStyles/{{*}}{_family(lineage[0])}Style")
        return [*styles, *self._defaults]


def _family(shape: Element) -> str:
    """A master has one placeholder for every kind of title, and one for every kind of content."""
    role = role_of(shape)
    return "title" if role in TITLES else role if role in FURNITURE else "body"


def _placeholders(part: Element | None) -> list[Element]:
    shapes = [] if part is None else part.iterfind("{*}cSld/{*}spTree//{*}sp")
    return [shape for shape in shapes if role_of(shape)]


def _index(shape: Element) -> str:
    placeholder = _placeholder(shape)
    return "0" if placeholder is None else placeholder.get("idx", "0")


def _placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def shown_shapes(
    parent: Element, masters: Masters, slide: Area, outer: Transform = complex
) -> Iterator[Shape]:
    """A group comes before its members. `outer` leads from its coordinates to the slide's."""
    for element in parent:
        if tag_of(element) == "AlternateContent" and len(element):
            # The fallback is a picture of the first choice, for older programs.
            yield from shown_shapes(element[0], masters, slide, outer)
        if tag_of(element) not in _SHAPES or _is_hidden(element):
            continue
        lineage = masters.lineage(element)
        placing = _placing(lineage)
        area = _area(placing, outer)
        if not area.is_outside(slide):
            yield Shape(element, area, masters.list_styles(lineage))
        if tag_of(element) == "grpSp":
            yield from shown_shapes(element, masters, slide, _inner(placing, outer))


def _is_hidden(shape: Element) -> bool:
    return any(
        is_on(own.get("hidden")) for first in shape[:1] for own in first.iterfind("{*}cNvPr")
    )


def _placing(lineage: Sequence[Element]) -> Element | None:
    paths = ("{*}spPr/{*}xfrm", "{*}grpSpPr/{*}xfrm", "{*}xfrm")
    found = (each for shape in lineage for path in paths for each in shape.iterfind(path))
    return next(filter(len, found), None)


def _area(placing: Element | None, outer: Transform) -> Area:
    if placing is None:
        return Area(0, 0, 0, 0)
    return Area.around([outer(_placed(corner, placing)) for corner in _CORNERS])


def _inner(placing: Element | None, outer: Transform) -> Transform:
    """A group's members have coordinates of their own, which are stretched to fill it."""
    if placing is None or not (size := _pair(placing, "chExt", "cx", "cy")):
        return outer
    origin = _pair(placing, "chOff", "x", "y")

    def transform(point: complex) -> complex:
        point -= origin
        share = complex(point.real / (size.real or 1), point.imag / (size.imag or 1))
        return outer(_placed(share, placing))

    return transform


def _placed(share: complex, placing: Element) -> complex:
    """Where a point is, given how far across and down the shape it lies, from 0 to 1."""
    size = _pair(placing, "ext", "cx", "cy")
    across, down = (-1 if is_on(placing.get(flip)) else 1 for flip in ("flipH", "flipV"))
    offset = complex((share.real - 0.5) * size.real * across, (share.imag - 0.5) * size.imag * down)
    turn = cmath.rect(1, math.radians(float(placing.get("rot", 0)) / _ANGLE_UNITS))
    return _pair(placing, "off", "x", "y") + size / 2 + offset * turn


def _pair(placing: Element, tag: str, across: str, down: str) -> complex:
    pair = placing.find(f"{{*}}{tag}")
    return 0 if pair is None else complex(length_of(pair.get(across)), length_of(pair.get(down)))
