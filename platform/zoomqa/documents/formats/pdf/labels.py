"""The number that a page bears, where that is not its number in the file."""

import re
from collections.abc import Iterable, Sequence

from zoomqa.documents.formats.pdf.lines import Line

_MAX_CHARACTERS = 40
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (number // 10) + _UNITS[number % 10]: number for number in range(1, 40)}
# Alone, after "page", or set off by a bar.
_PRINTED = re.compile(
    r"(?:^[-–—\[( ]*|\b(?:page|p\.|seite|página) ?|[|•·] ?)(\d{1,4}|[ivx]{1,7})"
    r"(?: ?(?:/|of|von|de|sur) ?\d+)?(?:[-–—\]) ]*$| ?[|•·])",
    re.IGNORECASE,
)


def places_of(labels: Sequence[str], furniture: Iterable[Line]) -> list[str]:
    """By the labels that the file gives its pages, or else by the numbers in their margins."""
    printed, places = _printed_numbers(furniture), []
    for page, label in enumerate(labels, start=1):
        labelled = " ".join(label.split())[:_MAX_CHARACTERS]
        names = (each for each in (labelled, printed.get(page)) if each and not _is(each, page))
        name = next(names, None)
        places.append(f", page {page} (printed {name})" if name else f", page {page}")
    return places


def _is(label: str, page: int) -> bool:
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
