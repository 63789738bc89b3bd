"""Passages: a paragraph or a list, in pieces if it is long, or a table's row."""

from collections.abc import Iterable, Sequence

from zoomqa.documents.query import Query
from zoomqa.documents.showing.excerpts import goes_on, line_of
from zoomqa.documents.splitting.regions import Region

_PASSAGE_WORDS = 80
_BYTES_IN_WORD = 6.3  # Bytes follow a reader's tokens in any script, spaced or not.


def passage_around(regions: Sequence[Region], number: int) -> range:
    start = number
    while start and _belong_together(regions[start - 1], regions[start]):
        start -= 1
    end, size = start + 1, words_in(regions, [start])
    while end < len(regions) and _belong_together(regions[end - 1], regions[end]):
        own = words_in(regions, [end])
        if size + own > _PASSAGE_WORDS:
            if end > number:
                break
            start, size = end, 0
        end, size = end + 1, size + own
    return range(start, end)


def can_be_read_whole(query: Query) -> bool:
    return sum(len(passage.text) for passage in query.passages) <= _BYTES_IN_WORD * query.words


def words_in(regions: Sequence[Region], numbers: Iterable[int]) -> float:
    lines = (line_of(regions[number]) for number in numbers)
    return sum(len(line.encode(errors="replace")) for line in lines) / _BYTES_IN_WORD


def _belong_together(before: Region, region: Region) -> bool:
    one, other = before.block, region.block
    if (before.document_id, one.headings) != (region.document_id, other.headings) or other.cells:
        return False
    is_list = one.kind == other.kind == "item" and one.lead == other.lead
    return is_list or goes_on(before, region) or other.lead == before.plain
