"""A stretch of a document, and its regions."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from zoomqa.core.cancellation import until_cancelled
from zoomqa.documents.document import Document
from zoomqa.documents.editions.edition import UNKNOWN, Edition
from zoomqa.documents.formats import structure_of_text
from zoomqa.documents.landmarks import Landmarks, Locator
from zoomqa.documents.showing.shown import Shown, markup_within
from zoomqa.documents.splitting.regions import Region, cut, evidence_blocks, joined
from zoomqa.documents.structure import Block, Markup, Structure, checksum
from zoomqa.text.regions import Span, split_regions

_MAX_AROUND_CHARACTERS = 2000


@dataclass(frozen=True)
class Passage:
    """All of a document, or an excerpt from character `start`. Offsets are the document's."""

    document_id: str
    start: int
    text: str
    # All are compared, as caches are keyed by passage.
    landmarks: Landmarks = field(default=(), hash=False)
    structure: Structure | None = field(default=None, hash=False, repr=False)
    edition: Edition = field(default=UNKNOWN, hash=False, repr=False)  # Retrieval gives it.

    @classmethod
    def whole(cls, document: Document) -> "Passage":
        structure = document.structure
        if structure and structure.checksum != checksum(document.text):
            structure = None
        return cls(document.id, 0, document.text, document.landmarks, structure)

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def regions(self, chunk_words: int = 0) -> list[Region]:
        """Sentences, items, rows and code; or else chunks of `chunk_words` words."""
        structure = self.structure or self.found_structure()
        regions = self._regions(structure, chunk_words)
        # A text that is nothing but matter or markup is still the user's text.
        whole = Structure((Block("paragraph", self.start, self.end),))
        regions = regions or self._regions(whole, chunk_words)
        return [region for region in regions if not self.edition.skips(region.start)]

    def _regions(self, structure: Structure, chunk_words: int) -> list[Region]:
        blocks, markup = list(evidence_blocks(structure.blocks)), structure.markup
        if chunk_words:
            pieces = self._chunks(blocks, markup, chunk_words)
        else:
            pieces = (p for block in blocks for p in cut(block, self._shown(block, markup)))
        return list(self._located(joined(pieces), markup))

    def found_structure(self) -> Structure:
        if not self.start:
            return structure_of_text(self.text, self.document_id)
        found = structure_of_text(self.text)  # An excerpt from an index of version 1.
        shift = self.start
        return Structure(
            tuple(
                replace(b, start=b.start + shift, end=b.end + shift, around=())
                for b in found.blocks
            )
        )

    def _chunks(
        self, blocks: Sequence[Block], markup: Sequence[Markup], words: int
    ) -> Iterator[Block]:
        """They run across blocks, and each has the headings of the block that it begins in."""
        if not blocks:
            return
        starts = [block.start for block in blocks]
        shown = self._shown(Block("paragraph", starts[0], blocks[-1].end), markup)
        for span in split_regions(shown.text, words):
            start, end = shown.source_span(*span)
            yield Block("paragraph", start, end, blocks[bisect_right(starts, start) - 1].headings)

    def _located(self, pieces: Iterator[Block], markup: Sequence[Markup]) -> Iterator[Region]:
        locator = Locator(self.document_id, self.text, self.landmarks)

        @cache
        def excerpt(span: Span) -> tuple[int, str]:
            start = max(span[0], span[1] - _MAX_AROUND_CHARACTERS)
            return start, self.text_at(start, span[1]) if start >= self.start else ""

        for piece in until_cancelled(pieces):
            text = self.text_at(piece.start, piece.end)
            own = markup_within(markup, piece.start, piece.end)
            plain = " ".join(Shown(text, piece.start, own).text.split())
            if any(map(str.isalnum, plain)) or (piece.cells and plain):
                around = tuple(map(excerpt, piece.around))
                location = locator.locate(piece.start)
                yield Region(
                    self.document_id, piece, text, plain, location, own, around, self.edition
                )

    def _shown(self, block: Block, markup: Sequence[Markup]) -> Shown:
        own = markup_within(markup, block.start, block.end)
        return Shown(self.text_at(block.start, block.end), block.start, own)

    def text_at(self, start: int, end: int) -> str:
        """By the document's offsets."""
        return self.text[start - self.start : end - self.start]
