"""Plain text, with the headings, lists, tables and code that people type into it."""

import re
from collections.abc import Iterator

from zoomqa.documents.reading.outline import MINOR_LEVEL, Outline
from zoomqa.documents.splitting.tables import TableRow, tidy
from zoomqa.documents.structure import Structure
from zoomqa.text.regions import Span, split_paragraphs
from zoomqa.text.words import FUNCTION_WORDS

_LAID_OUT = re.compile(
    r"^```.*\n(?P<code>(?:(?!```).*\n)++)```.*"
    r"|(?P<table>(?:^ *\|.*\|[ \r]*(?:\n|\Z)){2,})"
    r"|^(?P<hashes>#{1,6}) +(?P<hashed>\S.*)"
    r"|(?:\A|(?<=\n\n)|(?<=[=-]\n))(?P<underlined> *\w.*)\n *(?P<rule>={3,}|-{3,})[ \r]*$",
    re.MULTILINE,
)
_RULE_ROW = re.compile(r"[\s|:]*+-[\s|:-]*+")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
BULLET = re.compile(r"(?:[-*+•‣▪・◦]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})[.)])\s")
_SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2}){0,5}(?=\.? )")
_BLANK_LINE_AFTER = re.compile(r"[^\S\n]*\n[^\S\n]*\n")
_MAX_TITLE_WORDS = 10


def parse(text: str, name: str = "") -> Structure:
    outline, position = Outline(), 0
    for found in _LAID_OUT.finditer(text):
        _add_prose(outline, text, position, found.start())
        position = found.end()
        if found["code"]:
            outline.add("code", _trimmed(text, *found.span("code")), found["code"])
        elif found["table"]:
            outline.table(list(_rows(text, *found.span())))
        elif found["hashed"]:
            span = _trimmed(text, *found.span("hashed"))
            outline.add("heading", span, found["hashed"], len(found["hashes"]))
        else:
            span, level = _trimmed(text, *found.span("underlined")), 1 + (found["rule"][0] == "-")
            outline.add("heading", span, found["underlined"], level)
    _add_prose(outline, text, position, len(text))
    return outline.finish(text)


def _add_prose(outline: Outline, text: str, start: int, end: int) -> None:
    margin = None  # Of the list that is open.
    for first, last in split_paragraphs(text[start:end]):
        span = _trimmed(text, start + first, start + last)
        shown, indent = text[slice(*span)], span[0] - start - first
        if not shown:
            continue
        if level := _title_level(text, span):
            outline.add("heading", span, shown, level)
        elif BULLET.match(shown):
            margin = indent if margin is None else min(margin, indent)
            outline.add("item", span, shown, 1 + (indent - margin >= 2))
        else:
            margin = None
            outline.add("paragraph", span, shown)


def _title_level(text: str, span: Span) -> int | None:
    """A short line between blank ones, with no full stop, that is numbered or in title case."""
    start, end = span
    title = text[start:end]
    stands_alone = _BLANK_LINE_AFTER.match(text, end) and (
        start == 0 or text[max(start - 40, 0) : start].rstrip(" ").endswith("\n\n")
    )
    words = title.split()
    if not stands_alone or "\n" in title or len(words) > _MAX_TITLE_WORDS or ": " in title:
        return None
    if not title[-1].isalnum() or not any(len(word) > 2 and word.isalpha() for word in words):
        return None
    number = _SECTION_NUMBER.match(title)
    if number and "." in number[0] and words[1][0].isupper():
        return 2 + number[0].count(".")
    if all(word in FUNCTION_WORDS or not word[0].islower() for word in words):
        if number:
            return 2
        return None if BULLET.match(title) else MINOR_LEVEL
    return None


def _rows(text: str, start: int, end: int) -> Iterator[TableRow]:
    lines = list(re.compile(r"\|.*\|").finditer(text, start, end))
    has_header = _RULE_ROW.fullmatch(lines[1][0]) is not None
    for line in lines:
        if not _RULE_ROW.fullmatch(line[0]):
            cells = tidy([cell.replace("\\|", "|") for cell in _CELL_EDGE.split(line[0][1:-1])])
            yield TableRow(line.span(), cells, True if has_header and line is lines[0] else None)


def _trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return start, start + len(piece.strip())
