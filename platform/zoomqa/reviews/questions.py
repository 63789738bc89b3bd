"""A review's questions, from a plain list or a table."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import NamedTuple

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import read_text
from zoomqa.core.tables import (
    CSV_SUFFIXES,
    SEPARATORS,
    Row,
    csv_rows,
    field_name,
    has_header,
    lenient_rows,
    read_csv,
    rows_under_header,
)
from zoomqa.data.exports import excel_sheets
from zoomqa.documents.formats import format_of
from zoomqa.documents.query import check_question
from zoomqa.reviews.grid import MAX_QUESTIONS

logger = logging.getLogger(__name__)

_HEADERS = ("question", "questions")
_MARKER = re.compile(
    r"\s*(?:[-*+–—](?: \[[ xX]\])?\s|[•◦▪·]"  # A bullet, or a box to tick.
    r"|\(?(?:Q ?)?\d{1,3}(?:\.\d{1,2})*(?:[.):](?!\d)|\t)|\(?[a-z]\)\s|[a-z]\.\s)\s*"
)
_HEADING = re.compile(r"#{1,6} ")
_WORD = re.compile(r"[^\W\d_]{2}")  # Which "7" and "Q7" lack.
_QUESTION_MARK = re.compile("[?？؟]")
_IN_QUOTES = re.compile(r'"[^"]*"')
_NO_SEPARATOR = "\0"  # No text that was decoded holds one.

Rows = Sequence[tuple[int, list[str]]]


class _Line(NamedTuple):
    number: int
    text: str


def read_questions(path: Path) -> list[str]:
    return checked(_questions_in(path), str(path))


def checked(given: Iterable[str], source: str) -> list[str]:
    questions = [" ".join(question.split()) for question in given]
    if not questions:
        raise ZoomQAError(f"{source}: holds no questions")
    if len(questions) > MAX_QUESTIONS:
        raise ZoomQAError(
            f"{source}: holds {len(questions):,} questions, over the limit of {MAX_QUESTIONS}"
        )
    for number, question in enumerate(questions, start=1):
        try:
            check_question(question)
        except ZoomQAError as error:
            raise ZoomQAError(f"{source}, question {number}: {error}") from error
    return questions


def _questions_in(path: Path) -> Iterable[str]:
    kind = format_of(path.name)
    if path.suffix.lower() in CSV_SUFFIXES:
        return _in_csv(path)
    if kind and kind.module == "sheets":
        return _in_workbook(path)
    if path.is_dir() or (path.suffix and not (kind and kind.is_text)):
        raise ZoomQAError(f"{path}: the questions are a .txt or .md list, a CSV file or a workbook")
    return _in_list([_Line(*each) for each in enumerate(read_text(path).split("\n"))], str(path))


def _in_csv(path: Path) -> Iterable[str]:
    text = read_text(path)
    if any(has_header(enumerate(lenient_rows(text, each)), [_HEADERS]) for each in SEPARATORS):
        return _under_header(read_csv(path, [_HEADERS]))
    rows = csv_rows(re.sub(r"\Asep=.\n", "", text), _separator(text), str(path))
    return _in_bare_table(list(enumerate(cells for _, cells in rows)), str(path))


def _separator(text: str) -> str:
    """One that most lines have, after their number or not as a sentence would have it."""
    lines = [line for line in _IN_QUOTES.sub('""', text).split("\n") if line.strip()]
    for separator in SEPARATORS:
        mark = re.escape(separator)
        between_cells = re.compile(rf"{mark}(?! |\d{{3}})|^Q?\d+{mark} ")
        if sum(bool(between_cells.search(line)) for line in lines) > len(lines) / 2:
            return separator
    return _NO_SEPARATOR


def _in_workbook(path: Path) -> Iterator[str]:
    """From the sheets that have the header; or else those with a question mark, or the first."""
    sheets = [(f"{path}, {title}", rows) for title, rows in excel_sheets(path) if rows]
    if headed := [(source, rows) for source, rows in sheets if has_header(rows, [_HEADERS])]:
        for source, rows in headed:
            yield from _under_header(rows_under_header(rows, [_HEADERS], source))
        return
    asking = [(source, rows) for source, rows in sheets if any(_asks(*row) for _, row in rows)]
    for source, rows in asking or sheets[:1]:
        yield from _in_bare_table(rows, source)


def _under_header(rows: Iterable[Row]) -> Iterator[str]:
    return (_unmarked(text) for row in rows if (text := row.optional(*_HEADERS)))


def _in_bare_table(rows: Rows, source: str) -> Iterable[str]:
    columns = list(zip_longest(*(cells for _, cells in rows), fillvalue=""))
    worded = [column for column in columns if any(map(_WORD.search, column))]
    found = [column for column in worded if _asks(*column)] or worded
    if len(found) > 1:
        raise ZoomQAError(f'{source}: put the questions in one column, under the header "Question"')
    cells = zip(rows, found[0], strict=True) if found else ()
    return _in_list([_Line(number, text.strip()) for (number, _), text in cells], source)


def _in_list(given: Sequence[_Line], source: str) -> list[str]:
    lines = [line for line in given if any(map(str.isalnum, line.text))]
    title = _title(lines)
    questions: list[str] = []
    indent = None  # That of the bullet or number on the line before.
    for line in lines:
        own_indent = len(line.text) - len(line.text.lstrip())
        if line in title or _HEADING.match(line.text):
            logger.warning('%s: took "%s" for a heading', source, line.text.strip())
            indent = None
        elif _MARKER.match(line.text):
            questions.append(_unmarked(line.text))
            indent = own_indent
        elif indent is not None and own_indent > indent:
            questions[-1] += line.text
        elif field_name(line.text.strip().rstrip(":")) not in _HEADERS:
            questions.append(line.text)
            indent = None
    return questions


def _title(lines: Sequence[_Line]) -> list[_Line]:
    """What stands apart, above the first question. "Governing law" may be a question too."""
    above = list(takewhile(lambda line: not (_asks(line.text) or _MARKER.match(line.text)), lines))
    if not 0 < len(above) < len(lines):
        return []
    first = lines[len(above)]
    is_alone = above[-1].number - above[0].number == len(above) - 1
    has_gap = is_alone and first.number > above[-1].number + 1
    return above if has_gap or _MARKER.match(first.text) else []


def _asks(*texts: str) -> bool:
    return any(map(_QUESTION_MARK.search, texts))


def _unmarked(text: str) -> str:
    return text[marker.end() :] if (marker := _MARKER.match(text)) else text
