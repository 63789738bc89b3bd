"""Pinning a passage, and finding it again in a document that may have been edited."""

import hashlib
import json
import re
from collections.abc import Sequence

from zoomqa.core.errors import ZoomQAError
from zoomqa.data.feedback.records import Source
from zoomqa.documents.splitting.regions import Region

MAX_REGIONS = 20

_SECTION_NUMBER = re.compile(r"^(?:\d{1,2}(?:\.\d{1,2})+\.?|\d{1,2}[.)]) ")


def regions_at(regions: Sequence[Region], start: int, end: int) -> list[Region]:
    """The whole sentences, items and rows that a selection touches."""
    touched = [region for region in regions if region.start < end and start < region.end]
    if not touched:
        raise ZoomQAError(
            "the evidence must be some of the document's text, and not only a heading"
        )
    if len(touched) > MAX_REGIONS:
        raise ZoomQAError(f"the evidence is over the limit of {MAX_REGIONS} sentences or rows")
    return touched


def source_of(regions: Sequence[Region], origin: str, rows: str = "") -> Source:
    first, digests = regions[0], tuple(map(_digest, regions))
    return Source(
        document_id=first.document_id, origin=origin, start=first.start, digests=digests, rows=rows
    )


def rows_digest(regions: Sequence[Region]) -> str:
    rows = sorted(_digest(region) for region in regions if region.block.kind == "row")
    return hashlib.sha256("".join(rows).encode()).hexdigest()[:32]


def found_again(source: Source, regions: Sequence[Region]) -> list[Region]:
    """Among all of its document's regions. Nothing if the passage has changed."""
    digests, size = tuple(map(_digest, regions)), len(source.digests)
    firsts = [at for at in range(len(regions)) if digests[at : at + size] == source.digests]
    if not firsts or (source.rows and source.rows != rows_digest(regions)):
        return []
    first = min(firsts, key=lambda at: abs(regions[at].start - source.start))
    return list(regions[first : first + size])


def _digest(region: Region) -> str:
    """Of all that gives it its meaning, but not of numbers that an insertion above would shift."""
    block = region.block
    headings = [_SECTION_NUMBER.sub("", heading) for heading in block.headings]
    text = [*block.columns, *block.cells] if block.cells else _SECTION_NUMBER.sub("", region.plain)
    return hashlib.sha256(json.dumps([headings, block.lead, text]).encode()).hexdigest()[:32]
