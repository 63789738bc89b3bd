"""What a reader is given, in answering, in rewards and in training alike."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from zoomqa.documents.splitting.regions import Region
from zoomqa.documents.splitting.tables import is_amount
from zoomqa.text.words import is_japanese

_ENDINGS = (".", "!", "?", ":", ";", ",", "。", "：")
_SECTION_NUMBER = re.compile(r"^(?:\(?\d{1,2}[.)]|\d{1,2}(?:\.\d{1,2})+\.?) +(?=\S)")
_BULLET = re.compile(r"^[-*+•‣▪・◦●○■\ue000-\uf8ff] ")
_REPLY = re.compile(r"(?:Yes|No)\b")
_NUMBER = re.compile(r"\d+")
_SHORT_WORDS = 8


def context_of(regions: Sequence[Region], question: str) -> str:
    return join_regions(context_parts(regions, question))


def context_parts(regions: Sequence[Region], question: str) -> list[str]:
    """One for each region, after its heading and its lead-in where those have not been said."""
    parts: list[str] = []
    section: tuple[str, tuple[str, ...]] | None = None
    said: set[str] = set()
    for region, following in zip_longest(regions, regions[1:]):
        block, words = region.block, []
        if (region.document_id, block.headings) != section:
            section, said = (region.document_id, block.headings), set()
            words.append(_ended(_heading(region), ":"))
        lead, text = _BULLET.sub("", block.lead), statement(region, question)
        if lead not in said:
            words.append(_ended(lead, ":"))
        if text not in said:
            words.append(_ended(text, _separator(region, following)))
        said |= {lead, text}
        parts.append(" ".join(filter(None, words)))
    return parts


def _heading(region: Region) -> str:
    """A reader is apt to answer an FAQ's question in place of the user's, so that is given only
    with a reply that means nothing without it."""
    if not region.block.headings:
        return ""
    heading = _SECTION_NUMBER.sub("", region.block.headings[-1])
    is_bare_reply = _REPLY.match(region.plain) or _is_short(region)
    return "" if heading.endswith("?") and not is_bare_reply else heading


def _separator(region: Region, following: Region | None) -> str:
    """Short items are joined by commas, or else a reader gives only the first."""
    block = region.block
    if block.kind == "paragraph":
        return ""
    goes_on = following and (following.block.kind, following.block.lead) == ("item", block.lead)
    return "," if block.kind == "item" and goes_on and _is_short(region) else "."


def _is_short(region: Region) -> bool:
    return len(region.plain.split()) <= _SHORT_WORDS


def statement(region: Region, question: str = "") -> str:
    """A row is put into sentences, as a reader can't tell a cell's column by its position."""
    block = region.block
    if not block.cells:
        return _BULLET.sub("", region.plain) if block.kind == "item" else region.plain
    if block.kind == "header":
        return ", ".join(block.cells)
    if not block.columns:
        label, *values = block.cells
        named = ", ".join(filter(None, values))
        return f"{_ended(label, ':')} {named}".strip() if named else label
    cells = list(zip_longest(block.columns, block.cells, fillvalue=""))
    title, label = cells.pop(_label_column(cells))
    filled = [(column, value) for column, value in cells if value]
    if not label and not any(column for column, _ in filled):
        return ": ".join(value for _, value in filled)
    if not filled:
        return f"{title}: {label}" if title else label
    if len(cells) == 1 and not _NUMBER.search(filled[0][0]):  # A term, with its meaning.
        return f"{title} {label} ({filled[0][0]}): {filled[0][1]}".strip()
    return " ".join(
        _ended(f"{' in '.join(filter(None, [label, column]))} is {value}", ".")
        for column, value in _in_periods_asked_about(filled, question)
    )


def _label_column(cells: list[tuple[str, str]]) -> int:
    """The first, unless it holds a number, such as an id, and a later one names the row."""
    title, first = cells[0]
    if len(cells) > 2 and title and is_amount(first):
        for number, (_, value) in enumerate(cells):
            if value[:1].isalpha() and len(value.split()) <= _SHORT_WORDS:
                return number
    return 0


def _in_periods_asked_about(cells: list[tuple[str, str]], question: str) -> list[tuple[str, str]]:
    """Asked about 2018, a reader often gives the figure for 2019 beside it, so that is left out."""
    numbers = [set(_NUMBER.findall(column)) for column, _ in cells]
    if not any(numbers):
        return cells
    asked = set(_NUMBER.findall(question)) - set.intersection(*filter(None, numbers))
    if not any(asked & each for each in numbers):
        return cells
    return [cell for cell, own in zip(cells, numbers, strict=True) if not own or asked & own]


def searchable(region: Region) -> str:
    """What a question is matched against: a region together with its heading and its lead-in."""
    block = region.block
    text = " ".join([*block.columns, *block.cells]) if block.cells else region.plain
    return " ".join([*block.headings[-1:], block.lead, text]).strip()


def join_regions(texts: Iterable[str]) -> str:
    """On one line, as hard wrapping means nothing to a reader."""
    context = " ".join(word for text in texts for word in text.split())
    return context.replace("。 ", "。") if is_japanese(context) else context


def _ended(text: str, mark: str) -> str:
    return text if not text or text.endswith(_ENDINGS) else text + mark
