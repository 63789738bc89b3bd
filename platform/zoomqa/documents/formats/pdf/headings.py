"""Which lines are headings, and of what level: from the file's outline, or else from the fonts."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from zoomqa.documents.formats.pdf.lines import Line, Pages
from zoomqa.documents.reading.outline import MINOR_LEVEL

_LARGER = 1.12
_MAX_LINES = 4
_NUMBERING = re.compile(r"^(?:(?:chapter|appendix) \w+\b)?[\W\d]*", re.IGNORECASE)
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_LEADER = re.compile(r"(?:\. ?){4}")


def mark_headings(pages: Pages, outline: Sequence[tuple[int, str, int]], body_size: float) -> None:
    titles: dict[int, dict[str, int]] = defaultdict(dict)
    for page, title, level in outline:
        titles[page + 1][_key(title)] = min(level, MINOR_LEVEL - 1)
    for lines in pages:
        if lines:
            _mark_titles(
                [line for line in lines if not line.is_aside], titles[lines[0].page], body_size
            )
    levels = _levels_of_sizes(pages, body_size)
    for lines in pages:
        for number, line in enumerate(lines):
            if line.level or not _could_be_heading(line):
                continue
            if line.main.size in levels:
                line.level = levels[line.main.size]
            elif _is_bold_title(lines, number, body_size):
                depth = _SECTION_NUMBER.match(line.text)
                line.level = MINOR_LEVEL + (depth[0].count(".") if depth else MINOR_LEVEL)


def _key(title: str) -> str:
    return "".join(filter(str.isalnum, _NUMBERING.sub("", title).lower()))


def _mark_titles(lines: list[Line], titles: dict[str, int], body_size: float) -> None:
    for first, line in enumerate(lines if titles else []):
        if not (line.main.bold or line.main.size != body_size or _SECTION_NUMBER.match(line.text)):
            continue
        for last in range(first + 1, min(first + _MAX_LINES, len(lines)) + 1):
            key = _key(" ".join(each.text for each in lines[first:last]))
            if key and key in titles:
                for each in lines[first:last]:
                    each.level = titles[key]
                del titles[key]
                break


def _levels_of_sizes(pages: Pages, body_size: float) -> dict[float, int]:
    """A size has the level that the outline gives it, or else the next below the larger sizes."""
    seen: dict[float, Counter[int]] = defaultdict(Counter)
    characters = Counter[float]()
    for line in (line for lines in pages for line in lines):
        characters[line.main.size] += len(line.text)
        if line.main.size >= _LARGER * body_size and (line.level or _could_be_heading(line)):
            seen[line.main.size][line.level] += 1
    has_outline = any(level for counts in seen.values() for level in counts)
    levels, level = {}, 0
    for size in sorted(seen, reverse=True):
        del seen[size][0]
        if seen[size]:
            level = seen[size].most_common(1)[0][0]
        elif characters[size] > max(characters[body_size] / 2, 300):  # It is text in its own right.
            continue
        elif not has_outline or level:
            level = min(level + 1, MINOR_LEVEL - 1)
        levels[size] = max(level, 1)
    return levels


def _could_be_heading(line: Line) -> bool:
    is_plain = not (line.is_aside or line.is_field or _LEADER.search(line.text))
    is_numbered = len(line.fragments) == 2 and _SECTION_NUMBER.fullmatch(line.fragments[0].text)
    return (
        is_plain
        and (len(line.fragments) == 1 or bool(is_numbered))
        and any(map(str.isalpha, line.text))
    )


def _is_bold_title(lines: list[Line], number: int, body_size: float) -> bool:
    """A bold line that begins its paragraph, and is no sentence."""
    line = lines[number]
    if (
        not line.main.bold
        or line.main.size < 0.9 * body_size
        or line.text.endswith((".", "!", ","))
    ):
        return False
    if number == 0:
        return not line.text[0].islower()
    above = lines[number - 1]
    drop = above.baseline - line.baseline
    following = lines[number + 1] if number + 1 < len(lines) else None
    goes_on = following is not None and following.text[0].islower()
    return not goes_on and (not 0 < drop < 1.4 * line.main.size or above.text.endswith("."))
