"""A stretch of a document with its structure, for someone to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.documents.landmarks import Place
from zoomqa.documents.showing.shown import markup_within
from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.structure import Block

AROUND_CHARACTERS = 2000
MAX_AROUND_CHARACTERS = 100_000


@dataclass(frozen=True)
class Stretch:
    """From `start` to `end`, with about so many `characters` on each side."""

    start: int = 0
    end: int = 0
    characters: int = AROUND_CHARACTERS

    def __post_init__(self) -> None:
        if not 0 <= self.start <= self.end <= self.start + MAX_AROUND_CHARACTERS:
            raise ZoomQAError(f"end must be from start to {MAX_AROUND_CHARACTERS:,} after it")
        if not 0 <= self.characters <= MAX_AROUND_CHARACTERS:
            raise ZoomQAError(f"characters must be from 0 to {MAX_AROUND_CHARACTERS:,}")


def view_around(passages: Sequence[Passage], stretch: Stretch) -> dict[str, Any]:
    """`passages` are of one document, in order. Blocks are kept whole, unless they are long."""
    passage = next((each for each in passages if each.end > stretch.start), None)
    if passage is None:
        raise ZoomQAError(f"start is past the document's end, which is {passages[-1].end:,}")
    start = max(stretch.start, passage.start) - stretch.characters
    end = max(stretch.end, passage.start, stretch.start + 1) + stretch.characters
    structure = passage.structure or passage.found_structure()
    blocks = [
        _clipped(block, start - AROUND_CHARACTERS, end + AROUND_CHARACTERS)
        for block in structure.blocks
        if block.end > start and block.start < end
    ]
    start = max(min((block.start for block in blocks), default=start), passage.start)
    end = min(max((block.end for block in blocks), default=end), passage.end)
    text = passage.text_at(start, end)
    kept = replace(
        structure, blocks=tuple(blocks), markup=tuple(markup_within(structure.markup, start, end))
    )
    return {
        "document_id": passage.document_id,
        "start": start,
        "end": end,
        "more_before": any(block.start < start for block in structure.blocks),
        "more_after": any(block.end > end for block in structure.blocks) or passage != passages[-1],
        **view_of(replace(passage, start=start, text=text, structure=kept)),
    }


def view_of(passage: Passage) -> dict[str, Any]:
    structure = passage.structure or passage.found_structure()
    return {
        "text": passage.text,
        "blocks": [_described(block) for block in structure.blocks],
        "markup": [markup._asdict() for markup in structure.markup],
        "pages": [{"page": page, "start": start} for start, page in _pages(passage).items()],
    }


def _clipped(block: Block, start: int, end: int) -> Block:
    if start <= block.start and block.end <= end:
        return block
    return Block("paragraph", max(block.start, start), min(block.end, end), block.headings)


def _described(block: Block) -> dict[str, Any]:
    fields = {"kind": block.kind, "start": block.start, "end": block.end}
    return fields | {"headings": block.headings, "cells": block.cells, "columns": block.columns}


def _pages(passage: Passage) -> dict[int, int]:
    """By where each begins. The first may have begun before the passage."""
    return {max(at, passage.start): page for at, page in _turns(passage) if at < passage.end}


def _turns(passage: Passage) -> Iterator[tuple[int, int]]:
    current = None
    for offset, location in passage.landmarks:
        page = Place.of(location).page
        if page and page != current:
            yield offset, (current := page)
