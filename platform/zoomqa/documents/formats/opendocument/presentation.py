"""The slides of an .odp file."""

import cmath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial

from zoomqa.documents.formats.drawings.text import Paragraph
from zoomqa.documents.formats.flow import blocks
from zoomqa.documents.formats.flow.tables import one_line
from zoomqa.documents.formats.flow.writing import remove_page_numbers
from zoomqa.documents.formats.office.elements import (
    POINT,
    Element,
    attributes_of,
    length_of,
    tag_of,
)
from zoomqa.documents.formats.opendocument.file import File, is_drawn
from zoomqa.documents.formats.opendocument.numbering import Numbering
from zoomqa.documents.formats.opendocument.story import Story
from zoomqa.documents.formats.opendocument.styles import Settings
from zoomqa.documents.formats.slides.boxes import NO_BOUNDS, Area, Box
from zoomqa.documents.formats.slides.writing import Slide, add_table

_FURNITURE = ("header", "footer", "date-time")
_UNSHOWN = ("none", "printer")
_STEP = re.compile(r"(rotate|translate)\s*\(([^()]*)\)")


class Presentation:
    def __init__(self, file: File) -> None:
        self._file = file
        self._story = Story(file, file.styles, Numbering(file.styles), is_running=True)
        self._masters = {attributes_of(master).get("name"): master for master in file.masters}
        layers = [attributes_of(each) for m in file.masters for each in m.iterfind("{*}layer")]
        self._hidden_layers = {own.get("name") for own in layers if own.get("display") in _UNSHOWN}
        self._declared = {attributes_of(each).get("name"): each.text or "" for each in file.body}
        self._design = cache(self._read_design)

    def slides(self) -> Iterator[Slide]:
        for number, page in enumerate(self._file.body.iterfind("{*}page"), start=1):
            settings = self._file.styles.of(page, "drawing-page")
            if settings.get("visibility") != "hidden":
                yield self._slide(number, page, settings)

    def _slide(self, number: int, page: Element, settings: Settings) -> Slide:
        own = attributes_of(page)
        area, background = self._design(own.get("master-page-name"))
        slide = Slide(number, area)
        for shape in self._shapes(page):
            self._add_shape(slide, shape)
        for kind in _FURNITURE:
            if settings.get(f"display-{kind}") != "false" and f"use-{kind}-name" in own:
                slide.running.append(self._declared.get(own[f"use-{kind}-name"], ""))
        if settings.get("background-objects-visible") != "false":
            slide.running += background
        for notes in page.iterfind("{*}notes"):
            slide.notes += _texts(self._story, self._shapes(notes))
        return slide

    def _add_shape(self, slide: Slide, shape: Element) -> None:
        area, role = _area(shape), attributes_of(shape).get("class")
        if area.is_outside(slide.area) or role == "page-number":
            return
        styles = self._file.styles
        inherited = styles.of(shape, "graphic") | styles.of(shape, "presentation")
        own = _blocks(replace(self._story, inherited=inherited), shape)
        size, paragraphs = self._size(shape, inherited), []
        for block in own:
            if isinstance(block, blocks.Paragraph):
                text, level = _text(block), block.label.level + 1 if block.label else 1
                paragraphs += [Paragraph(text, level, size, block.is_bold, bool(block.label))]
            elif isinstance(block, blocks.Table):
                slide.boxes.append(Box(area, add=partial(add_table, block)))
            elif isinstance(block, blocks.Embedded):
                slide.boxes.append(Box(area, add=block.add))
            else:
                slide.unread.append(block.what)
        if paragraphs := [paragraph for paragraph in paragraphs if paragraph.text]:
            if role in _FURNITURE:
                slide.running.append(one_line(own))
            elif role == "title" and not slide.title:
                slide.title = one_line(own)
            else:
                slide.boxes.append(Box(area, paragraphs))
        elif not own:
            slide.frames.append(area)

    def _size(self, shape: Element, settings: Settings) -> float:
        """Of the type that it begins in."""
        for tag, family in (("p", "paragraph"), ("span", "text")):
            if (first := shape.find(f".//{{*}}{tag}")) is not None:
                settings = settings | self._file.styles.of(first, family)
        size = settings.get("font-size", "")
        return length_of(size) / POINT if size.endswith("pt") else Paragraph("").size

    def _read_design(self, name: str | None) -> tuple[Area, list[str]]:
        """The size of a master's slides, and the text that they all show."""
        master, styles = self._masters.get(name), self._file.master_styles
        if master is None:
            return NO_BOUNDS, []
        layout = styles.settings("page-layout", attributes_of(master).get("page-layout-name", ""))
        width, height = (length_of(layout.get(f"page-{side}")) for side in ("width", "height"))
        area = Area(0, 0, width, height) if width and height else NO_BOUNDS
        shapes = (s for s in self._shapes(master) if "class" not in attributes_of(s))
        shown = (shape for shape in shapes if not _area(shape).is_outside(area))
        return area, _texts(replace(self._story, styles=styles), shown)

    def _shapes(self, parent: Element) -> Iterator[Element]:
        for shape in filter(is_drawn, parent):
            own = attributes_of(shape)
            is_hidden = (
                own.get("display") in _UNSHOWN or own.get("layer", "") in self._hidden_layers
            )
            if is_hidden or own.get("placeholder") == "true":  # An empty one shows only a prompt.
                continue
            yield from self._shapes(shape) if tag_of(shape) in ("g", "a") else [shape]


def _blocks(story: Story, shape: Element) -> list[blocks.Block]:
    own = list(story.blocks_of(shape))
    remove_page_numbers(own)
    return own


def _texts(story: Story, shapes: Iterator[Element]) -> list[str]:
    own = (s for s in shapes if attributes_of(s).get("class") not in (*_FURNITURE, "page-number"))
    return [_text(block) for shape in own for block in _blocks(story, shape)]


def _text(block: blocks.Block) -> str:
    if not isinstance(block, blocks.Paragraph):
        return one_line([block])
    return f"{block.label.shown if block.label else ''} {block.text.strip()}".strip()


def _area(shape: Element) -> Area:
    own = attributes_of(shape)

    def point(across: str, down: str) -> complex:
        return complex(length_of(own.get(across)), length_of(own.get(down)))

    if "x1" in own:
        return Area.around([point("x1", "y1"), point("x2", "y2")])
    origin, size = point("x", "y"), point("width", "height")
    corners = [origin + each for each in (0, size.real, size.imag * 1j, size)]
    for step, arguments in _STEP.findall(own.get("transform", "")):
        first, second, *_ = *map(length_of, arguments.replace(",", " ").split()), 0, 0
        if step == "rotate":
            corners = [corner * cmath.rect(1, -first) for corner in corners]
        else:
            corners = [corner + complex(first, second) for corner in corners]
    return Area.around(corners)
