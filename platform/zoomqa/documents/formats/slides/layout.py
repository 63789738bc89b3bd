"""The order in which a slide's boxes are read: it is cut along its gaps, again and again."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

from zoomqa.documents.formats.slides.boxes import Area, Box

_MAX_BOXES = 150  # More make a map or a diagram, which has no columns, and would be slow to cut.
_OVERLAP = 0.15  # Of a box at each edge, which its neighbours may cover.
_WIDER, _LONGER, _FARTHER = 1.5, 3, 1.5
_DIGIT = re.compile(r"\d")

Band = list[Box]  # Boxes that stand side by side.


class Lane(NamedTuple):
    """A column or a row, among others like it. Its first box may be its heading."""

    parts: list["Piece"]
    has_heading: bool  # The layout says so, whatever the type is like.


class Grid(NamedTuple):
    """Boxes that are laid out as a table, with its header."""

    rows: list[list[str]]


Piece = Box | Lane | Grid


def in_reading_order(boxes: Sequence[Box], frames: Sequence[Area] = ()) -> list[Piece]:
    """`frames` are the groups and the empty shapes, which may be the cards that boxes are on."""
    if len(boxes) > _MAX_BOXES:
        return [*sorted(boxes, key=_corner)]
    cards: dict[Box, Area] = {}
    for frame in sorted(frames, key=lambda area: -area.width * area.height):
        held = [box for box in boxes if frame.holds(box.area)]
        cards |= dict.fromkeys(held if len(held) > 1 else [], frame)
    return list(_parts(list(boxes), cards))


def _parts(boxes: list[Box], cards: dict[Box, Area]) -> Iterator[Piece]:
    waiting = _sections(_bands(boxes), cards)[::-1]
    while waiting:
        section = waiting.pop()
        columns = _columns(list(chain(*section)))
        if len(columns) == 1:  # The first may be the shape that the rest are on.
            first, *rest = sorted(columns[0], key=_corner)
            yield first
            waiting += _sections(_bands(rest), cards)[::-1]
        elif grid := _grid(section, columns):
            yield grid
        elif _are_labelled(section):
            for band in section:
                label, *rest = chain(*_columns(band))
                yield Lane([label, *_parts(rest, cards)], has_heading=True)
        else:
            heads = [min(column, key=_corner) for column in columns]
            abreast = [box for box in heads if box in section[0]]
            are_labels = len(abreast) > 1 and all(box.opens_with_label for box in abreast)
            for head, column in zip(heads, columns, strict=True):
                yield Lane(list(_parts(column, cards)), has_heading=are_labels and head in abreast)


def _sections(bands: list[Band], cards: dict[Box, Area]) -> list[list[Band]]:
    """Runs of bands that have the same columns."""
    runs: list[list[Band]] = []
    count = 0
    for band in bands:
        joined = len(_columns([*chain(*runs[-1]), *band])) if count > 1 else 0
        if joined >= count > 1 and (band is bands[-1] or not _has_new_headings(band, runs[-1])):
            runs[-1].append(band)
            count = joined
        else:
            runs.append([band])
            count = len(_columns(band))
    return [section for run in runs for section in _rows_of_cards(run, cards)]


def _has_new_headings(band: Band, above: list[Band]) -> bool:
    if len({box.text for box in band}) == 1:  # One alone, or such as "Price" inside every card.
        return False
    first, last = above[0][0], above[-1][0]
    return all(b.is_label and b.is_set_like(first) and b.stands_out_from(last) for b in band)


def _rows_of_cards(bands: list[Band], cards: dict[Box, Area]) -> Iterator[list[Band]]:
    """A grid of cards is read across, and each card downwards."""
    start = 0
    for number, band in enumerate(bands):
        above = bands[start:number]
        if len(above) > 1 and _starts_anew(band, above, len(bands) - number, cards):
            yield above
            start = number
    yield bands[start:]


def _starts_anew(band: Band, above: list[Band], left: int, cards: dict[Box, Area]) -> bool:
    if all(box in cards for box in band) and left > 1:
        earlier = {cards.get(box) for box in chain(*above)}
        if None not in earlier and earlier.isdisjoint(cards[box] for box in band):
            return True
    *before, gap = (_gap(*pair) for pair in pairwise([*above, band]))
    is_apart = gap > _FARTHER * max(*before, min(box.area.height for box in band) / 4)
    return is_apart and (left % len(above) == 0 or left == len(band) == 1)


def _are_labelled(bands: Sequence[Band]) -> bool:
    """Whether each is a row with a label at its left, as in an agenda. In columns, it is the boxes
    side by side that are alike."""
    rows = [[column[0] for column in _columns(band)] for band in bands]
    if any(len(row) < 2 for row in rows):
        return False
    if any(len(_columns(band)[0]) > 1 for band in bands) or not all(r[0].is_label for r in rows):
        return False
    if len(rows) == 1:
        return all(map(rows[0][0].stands_out_from, rows[0][1:]))
    if rows[0][0].stands_out_from(rows[1][0]):
        return False
    return any(all(differs(row[0], row[1]) for row in rows) for differs in _DIFFERENCES)


_DIFFERENCES: tuple[Callable[[Box, Box], bool], ...] = (
    lambda label, value: not label.is_set_like(value),
    lambda label, value: value.area.width > _WIDER * label.area.width,
    lambda label, value: label.text.endswith(":") and not value.text.endswith(":"),
    lambda label, value: bool(_DIGIT.search(label.text)) and not _DIGIT.search(value.text),
    lambda label, value: bool(_DIGIT.search(value.text)) and not _DIGIT.search(label.text),
    lambda label, value: len(value.text.split()) >= _LONGER * len(label.text.split()),
)


def _grid(bands: list[Band], columns: list[list[Box]]) -> Grid | None:
    """Rows with labels, under a row of other labels that may leave the corner empty."""
    header, *body = bands
    if len(body) < 2 or not all(box.is_label for box in header):
        return None
    if any(len(band) != len(columns) or len(_columns(band)) != len(columns) for band in body):
        return None
    if any(box.add for box in chain(*body)) or len(_columns(header)) != len(header):
        return None
    has_corner = any(box in header for box in columns[0])
    if len(header) != len(columns) - (not has_corner):
        return None
    if (has_corner or len(header) < 2) and (_are_labelled(bands) or not _are_labelled(body)):
        return None
    rows = [[box.text for box in chain(*_columns(band))] for band in bands]
    return Grid([rows[0] if has_corner else ["", *rows[0]], *rows[1:]])


def _bands(boxes: list[Box]) -> list[Band]:
    return _split(boxes, lambda area: (area.top, area.bottom))


def _columns(boxes: list[Box]) -> list[list[Box]]:
    return _split(boxes, lambda area: (area.left, area.right))


def _split(boxes: list[Box], edges: Callable[[Area], tuple[float, float]]) -> list[list[Box]]:
    def core(box: Box) -> tuple[float, float]:
        start, end = edges(box.area)
        return start + _OVERLAP * (end - start), end - _OVERLAP * (end - start)

    groups: list[list[Box]] = []
    reach = float("-inf")
    for box in sorted(boxes, key=core):
        start, end = core(box)
        if start > reach:
            groups.append([])
        groups[-1].append(box)
        reach = max(reach, end)
    return groups


def _gap(upper: Band, lower: Band) -> float:
    return min(box.area.top for box in lower) - max(box.area.bottom for box in upper)


def _corner(box: Box) -> tuple[float, float]:
    return box.area.top, box.area.left
