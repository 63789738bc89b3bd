"""Tables whose rows are parted only by space or shading, and whose cells have several lines.

A file of real text gives such a table cell by cell. In a scan, only the gaps show the cells.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from statistics import median

from zoomqa.documents.formats.pdf.lines import MARKER
from zoomqa.documents.formats.pdf.order import Column, columns_in, is_prose, merged, rows_of
from zoomqa.documents.formats.pdf.worker.cells import Fragment, runs_of

Band = list[Fragment]  # Lines with no more than the usual space between them.

_BAND_GAP, _TABLE_GAP = 1.7, 5  # Ems from one baseline to the next.
_WRAPPED_WORDS = 3


def in_unruled_cells(fragments: Sequence[Fragment]) -> list[Fragment]:
    """They must all be at one angle."""
    placed = [each for each in fragments if each.cell]
    for bands in _aligned(_bands(each for each in fragments if not each.cell)):
        columns = columns_in(chain(*bands))
        is_table = _is_table(bands, columns)
        for band in bands:
            for column in columns:
                cell = (*column, band[0].baseline) if is_table else None
                placed += [replace(each, cell=cell) for each in _within(band, column)]
    return placed


def _bands(fragments: Iterable[Fragment]) -> list[Band]:
    bands = runs_of(rows_of(fragments), lambda rows, row: _drop(rows[-1], row) <= _BAND_GAP)
    return [list(chain(*rows)) for rows in bands]


def _drop(above: Band, below: Band) -> float:
    return (above[-1].baseline - below[0].baseline) / median(each.size for each in below)


def _aligned(bands: Sequence[Band]) -> Iterator[list[Band]]:
    """Runs that keep to the same columns. A band that leaves the first one empty is no new row."""
    run: list[Band] = []
    columns: list[Column] = []
    for band in bands:
        own = columns_in(band)
        both = merged([*columns, *own])
        fits = len(columns) > 1 and len(both) >= max(len(columns), len(own))
        goes_on = fits and _drop(run[-1], band) < _TABLE_GAP
        if goes_on and own[0][0] > both[0][1]:
            run[-1], columns = run[-1] + band, both
        elif goes_on and len(own) > 1:
            run, columns = [*run, band], both
        else:
            yield run
            run, columns = [band], own
    yield run


def _within(fragments: Iterable[Fragment], column: Column) -> list[Fragment]:
    return [each for each in fragments if column[0] <= each.left <= column[1]]


def _is_table(bands: Sequence[Band], columns: Sequence[Column]) -> bool:
    if len(bands) < 2:
        return False
    first = _within(chain(*bands), columns[0])
    is_list = all(MARKER.fullmatch(each.text) for each in first)
    return not (is_list or is_prose(first)) and all(_is_one_row(each, columns) for each in bands)


def _is_one_row(band: Band, columns: Sequence[Column]) -> bool:
    """And not several that are set close: beside its first cell, the others' lines wrap."""
    first = _within(band, columns[0])
    if any(_drop([above], [below]) > _BAND_GAP for above, below in pairwise(first)):
        return False
    wraps = [
        _wraps(above, below, column)
        for column in columns[1:]
        for above, below in pairwise(_within(band, column))
        if first[1:] and below.baseline > first[-1].baseline - below.size / 2
    ]
    # Rows that are set close end together, while a wrapped cell seldom ends with its neighbour.
    bottom = min((each.baseline for each in band if each.left > columns[0][1]), default=0)
    is_ragged = len(first) < 3 or abs(bottom - first[-1].baseline) > first[-1].size / 2
    return is_ragged and 2 * sum(wraps) >= len(wraps)


def _wraps(above: Fragment, below: Fragment, column: Column) -> bool:
    word = (below.right - below.left) * (len(below.text.split()[0]) + 1) / len(below.text)
    is_full = above.right + word > column[1] and len(above.text.split()) >= _WRAPPED_WORDS
    return is_full and (
        below.text[0].islower() or above.text[-1].islower() or above.text[-1] == ","
    )
