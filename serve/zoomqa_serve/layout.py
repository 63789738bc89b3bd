"""An extracted document's structure and pages, which a client hands back with its text."""

from itertools import pairwise
from threading import Lock
from typing import NamedTuple

from cachetools import cached
from pydantic import BaseModel, ValidationError

from zoomqa.core.caches import ENTRY_CHARACTERS, bounded_cache
from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.document import Document
from zoomqa.documents.landmarks import Landmarks
from zoomqa.documents.structure import Structure, checksum

_MAX_LABEL_CHARACTERS = 5000
_MAX_AROUND = 10
_CACHED_CHARACTERS = 4_000_000
_LAYOUT_TO_TEXT = 4  # Characters of a layout that cost about as much as one of text.


class SentDocument(NamedTuple):
    """A document as a client gave it. Only a stage takes the time to unpack it."""

    id: str
    text: str
    layout: str | None

    @property
    def size(self) -> int:
        return len(self.text) + len(self.layout or "") // _LAYOUT_TO_TEXT


class _Layout(BaseModel):
    structure: Structure
    places: Landmarks  # Without the document's name.


def layout_of(document: Document) -> str:
    """Opaque to clients, so that what is in it can change."""
    assert document.structure
    layout = _Layout(structure=document.structure, places=document.landmarks)
    return layout.model_dump_json(exclude_defaults=True)


def document_of(sent: SentDocument) -> Document:
    return _unpacked(sent)[0]


@cached(bounded_cache(_CACHED_CHARACTERS, lambda entry: entry[1]), lock=Lock())
def _unpacked(sent: SentDocument) -> tuple[Document, int]:
    return _document(*sent), sent.size + ENTRY_CHARACTERS


def _document(name: str, text: str, layout: str | None) -> Document:
    if layout is None:
        return Document(name, text)
    refusal = ZoomQAError(f"{name}: its layout is not the one that /v1/extract gave for this text")
    try:
        parsed = _Layout.model_validate_json(layout)
    except ValidationError as error:
        raise refusal from error
    if parsed.structure.checksum != checksum(text) or not _is_valid(parsed.structure, len(text)):
        raise refusal
    landmarks = tuple((offset, name + place) for offset, place in parsed.places)
    return Document(name, text, structure=parsed.structure, landmarks=landmarks)


def _is_valid(structure: Structure, length: int) -> bool:
    for spans in (structure.blocks, structure.markup):
        edges = [0, *(edge for span in spans for edge in (span.start, span.end)), length]
        if any(earlier > later for earlier, later in pairwise(edges)):
            return False
    return all(
        len(block.around) <= _MAX_AROUND
        and len(block.lead) + sum(map(len, block.headings)) <= _MAX_LABEL_CHARACTERS
        for block in structure.blocks
    )
