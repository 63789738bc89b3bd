"""Page numbers, and running heads and feet, which would otherwise fall inside sentences."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from zoomqa.documents.formats.numerals import numeral
from zoomqa.documents.formats.pdf.lines import Line, Pages

_PAGE_NUMBER = re.compile(
    r"[-–—\[( ]*(?:(?:page|p\.|seite|página) ?)?(?:\d{1,4}|[ivx]{1,6})"
    r"(?: ?(?:/|of|von|de|sur) ?\d+)?[-–—\]) ]*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"\b\d{1,4}\b")
_EDGE_LINES = 3
_SLOT, _SCAN_SLOT = 4, 24  # Points. Sheets shift as they are fed.
_SET_OFF = 1.7  # Ems from the next line's baseline.
_TITLE_SIZE = 1.3  # Slides repeat their titles, which are larger than this.
_MAX_LABEL_CHARACTERS = 40
_ROMAN = {numeral(number, "i"): number for number in range(1, 40)}
# Alone, after "page", or set off by a bar.
_PRINTED = re.compile(
    r"(?:^[-–—\[( ]*|\b(?:page|p\.|seite|página) ?|[|•·] ?)(\d{1,4}|[ivx]{1,7})"
    r"(?: ?(?:/|of|von|de|sur) ?\d+)?(?:[-–—\]) ]*$| ?[|•·])",
    re.IGNORECASE,
)


def furniture_of(pages: Pages, body_size: float) -> set[Line]:
    slots: dict[tuple[int, int], list[Line]] = defaultdict(list)
    set_off: set[Line] = set()
    counts = Counter(text for lines in pages for text in {line.text for line in lines})
    for lines in pages:
        for side, line, is_set_off in _edge_lines(lines):
            is_everywhere = counts[line.text] > max(0.8 * len(pages), 3)
            is_title = line.main.size > _TITLE_SIZE * body_size and not is_everywhere
            if not (is_title or line.is_field or line.is_ruled):
                height = round(line.baseline / (_SCAN_SLOT if line.main.by_ocr else _SLOT))
                slots[side, height].append(line)
                if is_set_off:
                    set_off.add(line)
    furniture = {line for slot in slots.values() for line in _running(slot, set_off, len(pages))}
    return furniture | {line for line in set_off if _is_lone_page_number(line, pages)}


def without_furniture(pages: Pages, furniture: set[Line]) -> Pages:
    """A running head may be all that names the document or its date, so each is kept once."""
    seen: set[object] = set()
    for line in (line for lines in pages for line in lines if line in furniture):
        parts = [each.text for each in line.fragments if not _PAGE_NUMBER.fullmatch(each.text)]
        keys = [{text, *_in_step(text, line.page)} for text in parts]
        line.is_aside = any(seen.isdisjoint(each) for each in keys)
        seen.update(*keys)
    return [[line for line in lines if line.is_aside or line not in furniture] for lines in pages]


def _edge_lines(lines: list[Line]) -> Iterator[tuple[int, Line, bool]]:
    """The top and bottom few, and whether a gap parts each from the rest of the page."""
    upright = [line for line in lines if line.main.angle == lines[0].main.angle]
    upright.sort(key=lambda line: line.baseline)
    for side, inward in enumerate((upright, upright[::-1])):
        edge = inward[: _EDGE_LINES + 1]
        gaps = [_are_apart(outer, inner) for outer, inner in pairwise(edge)]
        depth = gaps.index(True) + 1 if any(gaps) else 0
        for number, line in enumerate(edge[: max(depth, 1)]):
            yield side, line, number < depth


def _are_apart(outer: Line, inner: Line) -> bool:
    # OCR reads a logo as very large letters.
    size = min(outer.main.size, inner.main.size) if outer.main.by_ocr else outer.main.size
    return abs(outer.baseline - inner.baseline) > _SET_OFF * size


def _running(slot: list[Line], set_off: set[Line], pages: int) -> list[Line]:
    """Of the lines at one height on their pages, those that repeat or count the pages."""
    keys = {line: _keys(line) for line in slot}
    counts = Counter(key for each in keys.values() for key in each)
    repeated = [line for line in slot if any(counts[key] > 1 for key in keys[line])]
    apart = [line for line in repeated if line in set_off]
    if len(apart) >= max(2, 0.6 * len(slot)) and len(slot) >= 0.3 * pages:
        # It is the place for them, so one that names a short chapter is one too.
        return [line for line in slot if line in set_off or line in repeated]
    if len(repeated) >= max(2, pages - 1):  # A table's header repeats too, but has cells.
        return [
            line for line in repeated if len(line.fragments) == 1 and not line.text.endswith(".")
        ]
    return []


def _keys(line: Line) -> set[object]:
    """Its text, and its text less a number that keeps step with the pages."""
    keys: set[object] = {line.text}
    if len(line.fragments) > 1:
        keys |= {each.text for each in line.fragments if len(each.text.split()) > 2}
    return keys.union(*(_in_step(each.text, line.page) for each in line.fragments))


def _in_step(text: str, page: int) -> Iterator[tuple[str, int]]:
    for number in _NUMBER.finditer(text):
        yield text[: number.start()] + text[number.end() :], int(number[0]) - page


def _is_lone_page_number(line: Line, pages: Pages) -> bool:
    """One that has no fellows, as on the first page of a chapter."""
    digits = _NUMBER.search(line.text)
    return bool(_PAGE_NUMBER.fullmatch(line.text)) and (not digits or int(digits[0]) <= len(pages))


def places_of(labels: Sequence[str], furniture: Iterable[Line]) -> list[str]:
    """Each page, with the number that it bears if that differs: its label, or its margin's."""
    printed, places = _printed_numbers(furniture), []
    for page, label in enumerate(labels, start=1):
        labelled = " ".join(label.split())[:_MAX_LABEL_CHARACTERS]
        names = (
            each for each in (labelled, printed.get(page)) if each and not _is_number_of(each, page)
        )
        name = next(names, None)
        places.append(f", page {page} (printed {name})" if name else f", page {page}")
    return places


def _is_number_of(label: str, page: int) -> bool:
    return re.fullmatch(rf"(?:page |slide )?0*{page}", label, re.IGNORECASE) is not None


def _printed_numbers(furniture: Iterable[Line]) -> dict[int, str]:
    """Those that keep step with a page nearby."""
    found = {}
    for line in furniture:
        for fragment in line.fragments:
            for number in _PRINTED.findall(fragment.text):
                value = int(number) if number.isdecimal() else _ROMAN.get(number.lower())
                if value:
                    found[line.page, value] = number
    return {
        page: number
        for (page, value), number in sorted(found.items())
        if any((page + step, value + step) in found for step in (-2, -1, 1, 2))
    }
