"""Widens a selector's picks to whole passages, for a reader that can take in more."""

from collections.abc import Sequence

import numpy as np

from zoomqa.documents.showing.excerpts import line_of
from zoomqa.selectors.base import Ranking
from zoomqa.selectors.passages import passage_around, words_in
from zoomqa.text.literals import CODE

_CANDIDATES = 40  # The best regions, whose passages are tried.
_SEARCHED = 2000  # The best regions, in which a code is looked for.
_MOST_EXACT = 3


def widened(ranking: Ranking, picks: Sequence[int], words: int) -> list[int]:
    """The picks, and the best passages that fit beside them in so many `words`."""
    regions, chosen = ranking.regions, set(picks)
    room = words - words_in(regions, picks)
    passages: list[range] = []
    for number in ranking.best(_CANDIDATES):
        if not any(number in passage for passage in passages):
            passages.append(passage_around(regions, number))
    passages.sort(key=lambda passage: -ranking.scores[passage].sum())
    for passage in passages:
        new = [number for number in passage if number not in chosen]
        if (cost := words_in(regions, new)) <= room:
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
