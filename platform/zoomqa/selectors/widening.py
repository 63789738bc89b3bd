"""Widens a selector's picks to whole passages, for a reader that can take in more."""

from collections.abc import Iterator, Sequence

import numpy as np

from zoomqa.documents.excerpts import goes_on, line_of
from zoomqa.documents.regions import Region
from zoomqa.selectors.base import Ranking
from zoomqa.text.literals import CODE

_PASSAGE_WORDS = 80
_CANDIDATES = 40  # The best regions, whose passages are tried.
_SEARCHED = 2000  # The best regions, in which a code is looked for.
_MOST_EXACT = 3
_BYTES_IN_WORD = 6.3  # Bytes follow a reader's tokens in any script, spaced or not.


def widened(ranking: Ranking, picks: Sequence[int], words: int) -> list[int]:
    """The picks, and the best passages that fit beside them in so many `words`."""
    regions, chosen = ranking.regions, set(picks)
    room = words - _words(regions, picks)
    passages: list[range] = []
    for number in ranking.best(_CANDIDATES):
        if not any(number in passage for passage in passages):
            passages.append(next(p for p in _passages_around(regions, number) if number in p))
    passages.sort(key=lambda passage: -ranking.scores[passage].sum())
    for passage in passages:
        new = [number for number in passage if number not in chosen]
        if (cost := _words(regions, new)) <= room:
            chosen.update(new)
            room -= cost
    return sorted(chosen)


def without_lookalikes(ranking: Ranking, picks: Sequence[int], question: str) -> list[int]:
    """Asked about `HE-7315`, a reader takes the row of `HF-7315` if it is there.

    So where the documents have the code that is asked about, it stands in for those of its shape.
    """
    asked = {code for code in CODE.findall(question.upper()) if _is_identifier(code)}
    if not asked:
        return list(picks)

    def codes(number: int) -> set[str]:
        return set(CODE.findall(line_of(ranking.regions[number]).upper()))

    order = np.argsort(-ranking.scores, kind="stable")[:_SEARCHED].tolist()
    exact = [number for number in order if codes(number) & asked][:_MOST_EXACT]
    shapes = {_shape(code) for number in exact for code in codes(number) & asked}
    kept = (n for n in picks if codes(n) & asked or shapes.isdisjoint(map(_shape, codes(n))))
    return sorted({*exact, *kept})


def _is_identifier(code: str) -> bool:
    """Not a bare number, such as a year, whose neighbours may be what is asked for."""
    return not code.isdigit() and any(map(str.isdigit, code))


def _shape(code: str) -> str:
    return "".join("9" if c.isdigit() else "A" if c.isalpha() else c for c in code)


def _passages_around(regions: Sequence[Region], number: int) -> Iterator[range]:
    """Its paragraph or list, in pieces if that is long."""
    start = end = number
    while start and _belong_together(regions[start - 1], regions[start]):
        start -= 1
    while end + 1 < len(regions) and _belong_together(regions[end], regions[end + 1]):
        end += 1
    size = 0.0
    for at in range(start, end + 1):
        own = _words(regions, [at])
        if size and size + own > _PASSAGE_WORDS:
            yield range(start, at)
            start, size = at, 0
        size += own
    yield range(start, end + 1)


def _belong_together(before: Region, region: Region) -> bool:
    """A table's rows stand alone."""
    one, other = before.block, region.block
    if (before.document_id, one.headings) != (region.document_id, other.headings) or other.cells:
        return False
    is_list = one.kind == other.kind == "item" and one.lead == other.lead
    return is_list or goes_on(before, region) or other.lead == before.plain


def _words(regions: Sequence[Region], numbers: Sequence[int]) -> float:
    return (
        sum(len(line_of(regions[number]).encode(errors="replace")) for number in numbers)
        / _BYTES_IN_WORD
    )
