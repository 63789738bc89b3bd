"""An extracted document's structure and pages, which a client hands back with its text."""

from itertools import pairwise

from pydantic import BaseModel, ValidationError

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.document import Document
from zoomqa.documents.landmarks import Landmarks
from zoomqa.documents.structure import Structure, checksum

_MAX_LABEL_CHARACTERS = 5000
_MAX_AROUND = 10


class _Layout(BaseModel):
    structure: Structure
    places: Landmarks  # Without the document's name.


def layout_of(document: Document) -> str:
    """Opaque to clients, so that what is in it can change."""
    assert document.structure
    layout = _Layout(structure=document.structure, places=document.landmarks)
    return layout.model_dump_json(exclude_defaults=True)


def document_with(name: str, text: str, layout: str | None) -> Document:
    if layout is None:
        return Document(name, text)
    refusal = ZoomQAError(f"{name}: its layout is not the one that /v1/extract gave for this text")
    try:
        parsed = _Layout.model_validate_json(layout)
    except ValidationError as error:
        raise refusal from error
    if parsed.structure.checksum != checksum(text) or not _is_sound(parsed.structure, len(text)):
        raise refusal
    landmarks = tuple((offset, name + place) for offset, place in parsed.places)
    return Document(name, text, structure=parsed.structure, landmarks=landmarks)


def _is_sound(structure: Structure, length: int) -> bool:
    for spans in (structure.blocks, structure.markup):
        edges = [0, *(edge for span in spans for edge in (span.start, span.end)), length]
        if any(earlier > later for earlier, later in pairwise(edges)):
            return False
    return all(
        len(block.around) <= _MAX_AROUND
        and len(block.lead) + sum(map(len, block.headings)) <= _MAX_LABEL_CHARACTERS
        for block in structure.blocks
    )
