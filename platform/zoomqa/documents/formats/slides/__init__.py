"""PowerPoint: each slide that is shown, with its boxes in reading order, and its notes."""

import re
from collections.abc import Iterator
from functools import cache, partial

from zoomqa.documents.document import Document
from zoomqa.documents.formats.drawings.graphics import graphic_in
from zoomqa.documents.formats.drawings.text import Paragraph, paragraphs_of, styled_paragraphs
from zoomqa.documents.formats.flow.blocks import BULLET, Block, Table
from zoomqa.documents.formats.flow.paragraphs import paragraphs
from zoomqa.documents.formats.flow.tables import SpanningCell, table_of
from zoomqa.documents.formats.office.elements import Element, is_on, length_of, tag_of
from zoomqa.documents.formats.office.package import Package, Part, paths_of
from zoomqa.documents.formats.slides.boxes import NO_BOUNDS, Area, Box
from zoomqa.documents.formats.slides.shapes import (
    FURNITURE,
    TITLES,
    Masters,
    Shape,
    role_of,
    shown_shapes,
)
from zoomqa.documents.formats.slides.writing import Slide, add_table, slides_document
from zoomqa.documents.formats.writer import WriteStep

_OFF = ("0", "false")
_PAGE_NUMBER = re.compile(r"\W*(?:(?:slide|page)\W*)?(?:\d+|‹#›)(?:\W+(?:of )?\d+)?\W*", re.I)


def read(data: bytes, name: str) -> Document:
    presentation = _Presentation(Package(data, name))
    return slides_document(name, presentation.slides(), presentation.title())


class _Presentation:
    def __init__(self, package: Package) -> None:
        self._package = package
        main = package.main("ppt/presentation.xml")
        if tag_of(main.root) != "presentation":
            raise ValueError("it holds no presentation")
        self._main, size = main, main.root.find("{*}sldSz")
        self._area = NO_BOUNDS
        if size is not None:
            self._area = Area(0, 0, length_of(size.get("cx")), length_of(size.get("cy")))
        self._shared_part, self._design = cache(package.part), cache(self._read_design)

    def title(self) -> str:
        roots = map(self._package.root, paths_of(self._package.links(""), "core-properties"))
        return next((root.findtext("{*}title", "") for root in roots if root is not None), "")

    def slides(self) -> Iterator[Slide]:
        for number, entry in enumerate(self._main.root.iterfind("{*}sldIdLst/{*}sldId"), start=1):
            part = self._package.part(self._main.path_of(entry))
            if part is None:
                yield Slide(number, self._area, unread=["the slide, which the file lacks"])
            elif part.root.get("show") not in _OFF:
                yield self._slide(number, part)

    def _slide(self, number: int, part: Part) -> Slide:
        slide = Slide(number, self._area)
        masters, background = self._design(part.path_to("slideLayout"))
        for shape in self._shapes(part, masters):
            self._add_shape(slide, shape, part)
        if part.root.get("showMasterSp") not in _OFF:
            slide.running += background
        if notes := part.related("notesSlide"):
            plain = Masters(None, None, self._main.root)
            shapes = [shape.element for shape in self._shapes(notes, plain, NO_BOUNDS)]
            slide.notes = [
                text for s in shapes if role_of(s) not in FURNITURE for text in _texts(s)
            ]
        return slide

    def _add_shape(self, slide: Slide, shape: Shape, part: Part) -> None:
        element, role = shape.element, role_of(shape.element)
        if tag_of(element) == "graphicFrame":
            content = _frame_content(element, part)
            if not isinstance(content, str):
                slide.boxes.append(Box(shape.area, add=content))
            elif content:
                slide.unread.append(content)
        elif tag_of(element) == "contentPart":
            slide.unread.append("handwriting")
        elif element.find("{*}nvPicPr/{*}nvPr/{*}videoFile") is not None:
            slide.unread.append("a video")
        elif tag_of(element) == "pic":
            slide.pictures.append(shape.area)
        elif role in FURNITURE or _is_slide_number(element):
            slide.running += _texts(element)
        elif not (own := _paragraphs(shape)):
            slide.frames += [shape.area] if tag_of(element) != "cxnSp" else []
        elif role in TITLES and not slide.title:
            slide.title = "\n".join(paragraph.text for paragraph in own)
        else:
            slide.boxes.append(Box(shape.area, own))

    def _read_design(self, path: str) -> tuple[Masters, list[str]]:
        """What a layout gives its slides: its placeholders, and the text that they all show."""
        layout = self._shared_part(path)
        master = self._shared_part(layout.path_to("slideMaster")) if layout else None
        masters = Masters(layout and layout.root, master and master.root, self._main.root)
        shows_master = layout and layout.root.get("showMasterSp") not in _OFF
        parts = filter(None, [layout, master if shows_master else None])
        shapes = [shape.element for part in parts for shape in self._shapes(part, masters)]
        return masters, [text for shape in shapes if not role_of(shape) for text in _texts(shape)]

    def _shapes(self, part: Part, masters: Masters, area: Area | None = None) -> Iterator[Shape]:
        for tree in part.root.iterfind("{*}cSld/{*}spTree"):
            yield from shown_shapes(tree, masters, area or self._area)


def _paragraphs(shape: Shape) -> list[Paragraph]:
    bodies = shape.element.iterfind("{*}txBody")
    return [each for body in bodies for each in styled_paragraphs(body, shape.list_styles)]


def _texts(shape: Element) -> list[str]:
    """Of a note or a footer."""
    if tag_of(shape) == "grpSp" or _is_slide_number(shape):
        return []
    return paragraphs_of(shape)


def _is_slide_number(shape: Element) -> bool:
    if shape.find("{*}txBody/{*}p/{*}fld[@type='slidenum']") is None and role_of(shape) != "sldNum":
        return False
    return _PAGE_NUMBER.fullmatch(" ".join(paragraphs_of(shape))[:100]) is not None


def _frame_content(frame: Element, part: Part) -> WriteStep | str:
    """What writes its table, chart or SmartArt; or else what to call it in a warning."""
    content = frame.find("{*}graphic/{*}graphicData/*")
    kind = "" if content is None else tag_of(content)
    if kind == "tbl":
        return partial(add_table, _table(content))
    if graphic := graphic_in(frame, part):
        return graphic.add
    if (embedded := frame.find(".//{*}oleObj")) is not None:
        return f"an embedded object ({embedded.get('progId') or embedded.get('name', 'unnamed')})"
    # A zoom is a small picture of another slide.
    return "" if kind.endswith("Zm") else "an object of an unknown kind"


def _table(table: Element) -> Table:
    has_header = any(is_on(own.get("firstRow")) for own in table.iterfind("{*}tblPr"))
    rows = [
        [
            SpanningCell(
                _cell_blocks(cell), int(cell.get("gridSpan", 1)), int(cell.get("rowSpan", 1))
            )
            for cell in row.iterfind("{*}tc")
            # One that is covered may keep text, which isn't shown.
            if not (is_on(cell.get("hMerge")) or is_on(cell.get("vMerge")))
        ]
        for row in table.iterfind("{*}tr")
    ]
    return table_of(rows, header_rows=int(has_header))


def _cell_blocks(cell: Element) -> list[Block]:
    return [
        block
        for own in styled_paragraphs(cell)
        for block in paragraphs(
            own.text, label=BULLET if own.is_listed else None, is_bold=own.is_bold
        )
    ]
