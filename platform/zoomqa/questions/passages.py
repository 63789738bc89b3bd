"""Which passages questions are written about."""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zoomqa.documents.document import Document
from zoomqa.documents.showing.excerpts import goes_on
from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.splitting.regions import Region
from zoomqa.selectors.passages import words_in

_FEWEST_WORDS = 12  # Less holds nothing to ask about.
_ENOUGH_WORDS = 50  # From here, a passage ends with its section.
_USUAL_WORDS = 90  # From here, with its paragraph, item or row.
_MOST_WORDS = 140


class Chosen(NamedTuple):
    document: Document
    regions: list[Region]


def spread_passages(documents: Sequence[Document]) -> list[Chosen]:
    """All of them, in an order whose every beginning is spread over the documents.

    Each document has a turn before any has two. After that, one that is four times as long has
    twice the turns, so that a long manual doesn't crowd out the rest.
    """
    generator, turns = random.Random(0), []
    for document in documents:
        passages = list(_passages(Passage.whole(document).regions()))
        generator.shuffle(passages)
        for turn, regions in enumerate(passages):
            place = (turn / math.sqrt(len(passages)), generator.random())
            turns.append((place, Chosen(document, regions)))
    first_copies: dict[tuple[str, ...], Chosen] = {}  # Many documents may have the same clause.
    for _, chosen in sorted(turns, key=lambda each: each[0]):
        first_copies.setdefault(tuple(region.plain for region in chosen.regions), chosen)
    return list(first_copies.values())


def _passages(regions: list[Region]) -> Iterator[list[Region]]:
    start, words = 0, 0.0
    for end in range(1, len(regions) + 1):
        words += words_in(regions, [end - 1])
        if end == len(regions) or words >= _ending_size(regions[end - 1], regions[end]):
            if words >= _FEWEST_WORDS:
                yield regions[start:end]
            start, words = end, 0


def _ending_size(last: Region, following: Region) -> int:
    if last.block.headings != following.block.headings:
        return _ENOUGH_WORDS
    return _MOST_WORDS if goes_on(last, following) else _USUAL_WORDS
