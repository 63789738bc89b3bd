"""Rows of CSV and JSON Lines files, which know where they came from."""

import csv
import io
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import MAX_FILE_BYTES, read_text

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
CSV_SUFFIXES = (".csv", ".tsv")
_SEPARATORS = ",;\t|"
_ROWS_ABOVE_HEADER = 20


@dataclass(frozen=True)
class Row:
    place: str
    fields: Mapping[str, Any]

    @classmethod
    def of(cls, place: str, fields: object) -> "Row":
        if not isinstance(fields, dict):
            raise ZoomQAError(f"{place}: expected a JSON object")
        return cls(place, {_field_name(name): value for name, value in fields.items()})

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
    # Not splitlines(), which also cuts at U+2028 inside a string.
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if line.strip():
            place = f"{path}, line {number}"
            yield Row.of(place, parse_json(line, place))


def parse_json(text: str, place: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ZoomQAError(f"{place}: not valid JSON ({error})") from error


def read_csv(path: Path, columns: Sequence[Sequence[str]]) -> Iterator[Row]:
    csv.field_size_limit(MAX_FILE_BYTES)  # A cell may hold a whole book.
    text = read_text(path)
    separator, header_row, header = _find_header(path, text, columns)
    number = 0
    try:
        for number, cells in enumerate(_csv_rows(text, separator, strict=True), start=1):
            place = f"{path}, row {number}"
            if number <= header_row or not "".join(cells).strip():
                continue
            if list(map(_field_name, cells)) == header:  # Two exports, one after the other.
                continue
            if "".join(cells[len(header) :]).strip():
                raise ZoomQAError(
                    f"{place}: {len(cells)} cells under {len(header)} columns; "
                    f"put quotes round text that holds {separator!r}"
                )
            yield Row(place, dict(zip(header, cells, strict=False)))
    except csv.Error as error:
        raise ZoomQAError(f"{path}, row {number + 1}: broken quotes ({error})") from error


def _find_header(
    path: Path, text: str, columns: Sequence[Sequence[str]]
) -> tuple[str, int, list[str]]:
    """The separator is the one under which an early row names every needed column."""
    found = []
    for separator in _SEPARATORS:
        early_rows = islice(_csv_rows(text, separator, strict=False), _ROWS_ABOVE_HEADER)
        for number, cells in enumerate(early_rows, start=1):
            header = [_field_name(cell) for cell in cells]
            if all(set(names) & set(header) for names in columns):
                found.append((separator, number, header))
    if found:
        # Under a header of one column, the likeliest separator is that of the file's own type.
        usual = "\t" if path.suffix.lower() == ".tsv" else ","
        separator, number, header = min(found, key=lambda f: (f[1], -len(f[2]), f[0] != usual))
        if repeated := [name for name in header if name and header.count(name) > 1]:
            raise ZoomQAError(f'{path}, row {number}: two columns named "{repeated[0]}"')
        return separator, number, header
    needed = ", ".join(names[0] for names in columns)
    raise ZoomQAError(f"{path}: found no header row with the columns {needed}")


def _csv_rows(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _field_name(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())
