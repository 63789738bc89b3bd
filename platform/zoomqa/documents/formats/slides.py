"""PowerPoint, through python-pptx: each slide's title, text, tables and notes."""

import logging
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.graphfrm import GraphicFrame
from pptx.shapes.group import GroupShape

from zoomqa.documents.document import Document
from zoomqa.documents.formats.office import checked_archive
from zoomqa.documents.formats.writer import Marks, Writer, superscript

logger = logging.getLogger(__name__)

_FURNITURE = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)


def read(data: bytes, name: str) -> Document:
    presentation, writer = pptx.Presentation(checked_archive(data, name)), Writer(name)
    for number, slide in enumerate(presentation.slides, start=1):
        if slide.element.get("show") in ("0", "false"):
            continue
        marks, title = [(0, f", slide {number}")], slide.shapes.title
        writer.outline.close(1)
        if title is not None and title.has_text_frame:
            writer.add("heading", _text_of(title.text_frame), marks)
        for shape in _in_reading_order(slide.shapes):
            is_furniture = shape.is_placeholder and shape.placeholder_format.type in _FURNITURE
            if shape != title and not is_furniture:
                _add_shape(writer, shape, marks)
            if isinstance(shape, GraphicFrame) and not shape.has_table:
                logger.warning("%s, slide %d: left out a chart or diagram", name, number)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            writer.add("paragraph", _text_of(notes), marks)
    return writer.document(title=presentation.core_properties.title)


def _in_reading_order(shapes: Any) -> Iterator[Any]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _in_reading_order(shape.shapes)
        else:
            yield shape


def _add_shape(writer: Writer, shape: Any, marks: Marks) -> None:
    if shape.has_text_frame:
        writer.outline.end_list()
        for paragraph in shape.text_frame.paragraphs:
            writer.add("item", _line_of(paragraph), marks, paragraph.level + 1)
    elif getattr(shape, "has_table", False):
        table, rows = shape.table, []
        for number, row in enumerate(table.rows):
            cells = [_text_of(cell.text_frame) for cell in row.cells]
            rows.append(writer.row(cells, marks, True if table.first_row and not number else None))
        writer.outline.table(rows)


def _text_of(frame: Any) -> str:
    return "\n".join(map(_line_of, frame.paragraphs)).strip()


def _line_of(paragraph: Any) -> str:
    pieces = []
    for run in paragraph._p.content_children:  # Unlike `runs`, these include breaks and fields.
        style = run.find("{*}rPr")
        style = {} if style is None else style.attrib
        if style.get("strike", "noStrike") == "noStrike":
            is_raised = int(style.get("baseline", "0").rstrip("%")) > 0
            pieces.append(superscript(run.text) if is_raised else run.text)
    return "".join(pieces).replace("\v", "\n").strip()
