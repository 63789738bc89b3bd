"""Rows of CSV and JSON Lines files, which know where they came from."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, dropwhile, islice
from pathlib import Path
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import MAX_FILE_BYTES, read_text, replacing

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
CSV_SUFFIXES = (".csv", ".tsv")
SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 20
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
# Where Excel's separator is the semicolon, a cell also begins after one, and on each line.
BEFORE_A_FORMULA = re.compile(r'(?:^|(?<=;))(?="*[-+=@－＋＝＠\t\r])', re.MULTILINE)
_SIGNED_NUMBER = re.compile(r"[-+][0-9][0-9.,]*%?")


@dataclass(frozen=True)
class Row:
    place: str
    fields: Mapping[str, Any]
    has_cells: bool = False  # Then every value is text, even one that was a list.

    @classmethod
    def of(cls, place: str, fields: object) -> "Row":
        if not isinstance(fields, dict):
            raise ZoomQAError(f"{place}: expected a JSON object")
        return cls(place, {field_name(name): value for name, value in fields.items()})

    def error(self, cause: str) -> ZoomQAError:
        return ZoomQAError(f"{self.place}: {cause}")

    def optional(self, *names: str) -> str | None:
        """The first of these fields that isn't blank."""
        texts = (self.as_text(name, self.fields.get(name)) for name in names)
        return next((text for text in texts if text.strip()), None)

    def text(self, *names: str) -> str:
        if (text := self.optional(*names)) is None:
            raise self.error(f'"{names[0]}" is missing or blank')
        return text

    def children(self, name: str) -> list["Row"]:
        items = self.fields.get(name)
        if not isinstance(items, list):
            raise self.error(f'"{name}" must be a list')
        return [Row.of(f"{self.place}, {name}[{n}]", item) for n, item in enumerate(items)]

    def as_text(self, name: str, value: object) -> str:
        if isinstance(value, dict | list):
            raise self.error(f'"{name}" must be text')
        text = "" if value is None else str(value)
        try:
            text.encode()
        except UnicodeEncodeError as error:  # JSON can spell half a surrogate pair.
            raise self.error(f'"{name}" is not valid Unicode') from error
        return text


def read_table(path: Path, columns: Sequence[Sequence[str]]) -> Iterator[Row]:
    """Reads CSV or JSON Lines. Each of `columns` lists the accepted names of a needed column."""
    if path.suffix.lower() in CSV_SUFFIXES:
        return read_csv(path, columns)
    return read_json_lines(path)


def read_json_lines(path: Path) -> Iterator[Row]:
    return json_lines(read_text(path), str(path))


def write_json_lines(path: Path, rows: Iterable[Mapping[str, Any]]) -> None:
    """Only its owner can read it, as the rows may hold a document's text."""
    with replacing(path, private=True) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def csv_text(text: str) -> str:
    """Escaped, as a spreadsheet would run text that begins like a formula."""
    return text if _SIGNED_NUMBER.fullmatch(text) else BEFORE_A_FORMULA.sub("'", text)


def json_lines(text: str, source: str) -> Iterator[Row]:
    # Not splitlines(), which also cuts at U+2028 inside a string.
    for number, line in enumerate((line[0] for line in re.finditer("(?m)^.*", text)), start=1):
        if line.strip():
            place = f"{source}, line {number}"
            yield Row.of(place, parse_json(line, place))


def parse_json(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ZoomQAError(f"{place}: not valid JSON ({error})") from error


def read_csv(path: Path, columns: Sequence[Sequence[str]]) -> Iterator[Row]:
    text = read_text(path)
    separator = _separator(path, text, columns)
    rows = enumerate((cells for _, cells in csv_rows(text, separator, str(path))), start=1)
    return rows_under_header(rows, columns, str(path))


def rows_under_header(
    rows: Iterable[tuple[int, list[str]]], columns: Sequence[Sequence[str]], source: str
) -> Iterator[Row]:
    """`rows` have their numbers. The header is the first that names every needed column."""
    rows = iter(rows)
    found = _find_header(rows, columns)
    if found is None:
        needed = ", ".join(names[0] for names in columns)
        raise ZoomQAError(f"{source}: found no header row with the columns {needed}")
    number, header = found
    if repeated := [name for name, count in Counter(header).items() if name and count > 1]:
        raise ZoomQAError(f'{source}, row {number}: two columns named "{repeated[0]}"')
    for number, cells in rows:
        place = f"{source}, row {number}"
        if not "".join(cells).strip():
            continue
        if list(map(field_name, cells)) == header:  # Two exports, one after the other.
            continue
        if "".join(cells[len(header) :]).strip():
            raise ZoomQAError(
                f"{place}: {len(cells)} cells under {len(header)} columns; name every column, "
                "and put quotes round text that holds the separator"
            )
        yield Row(place, dict(zip(header, cells, strict=False)), has_cells=True)


def has_header(rows: Iterable[tuple[int, list[str]]], columns: Sequence[Sequence[str]]) -> bool:
    return _find_header(iter(rows), columns) is not None


def _find_header(
    rows: Iterator[tuple[int, list[str]]], columns: Sequence[Sequence[str]]
) -> tuple[int, list[str]] | None:
    for number, cells in islice(rows, _ROWS_ABOVE_HEADER):
        header = [field_name(cell) for cell in cells]
        if all(set(names) & set(header) for names in columns):
            return number, header
    return None


def _separator(path: Path, text: str, columns: Sequence[Sequence[str]]) -> str:
    """The one under which an early row names every needed column."""
    usual = "\t" if path.suffix.lower() == ".tsv" else ","
    ranked = []
    for separator in SEPARATORS:
        if found := _find_header(enumerate(lenient_rows(text, separator)), columns):
            # Under a header of one column, the likeliest is that of the file's own type.
            ranked.append((found[0], -len(found[1]), separator != usual, separator))
    return min(ranked)[-1] if ranked else usual


def lenient_rows(text: str, separator: str) -> Iterator[list[str]]:
    return _reader(io.StringIO(text), separator, strict=False)


def csv_rows(text: str, separator: str, source: str) -> Iterator[tuple[tuple[int, int], list[str]]]:
    """Each row's span in the text, and its cells."""
    lines = text.split("\n")
    starts = list(accumulate((len(line) + 1 for line in lines), initial=0))
    if separator == "\t" and _has_a_row_on_each_line(lines):
        for start, line in zip(starts, lines, strict=False):
            yield (start, start + len(line)), _tab_separated(line)
        return
    reader, first, number = _reader(io.StringIO(text), separator, strict=True), 0, 0
    try:
        for number, cells in enumerate(reader, start=1):  # noqa: B007 (the error needs it)
            yield (starts[first], starts[reader.line_num] - 1), cells
            first = reader.line_num
    except csv.Error as error:
        raise ZoomQAError(f"{source}, row {number + 1}: broken quotes ({error})") from error


def _has_a_row_on_each_line(lines: Sequence[str]) -> bool:
    """Most programs write TSV with no quoting, so that a quote in a cell is just a quote."""
    tabs = [line.count("\t") for line in lines if line.strip()]
    return len(set(dropwhile(lambda count: count == 0, tabs))) == 1


def _tab_separated(line: str) -> list[str]:
    return [
        cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell
        for cell in (each.lstrip(" ") for each in line.split("\t"))
    ]


def _reader(lines: Iterable[str], separator: str, *, strict: bool) -> Any:
    csv.field_size_limit(MAX_FILE_BYTES)  # A cell may hold a whole book.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def field_name(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())
