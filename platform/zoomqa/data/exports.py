"""Tables of questions as Hugging Face's datasets, pandas and Excel export them."""

import ast
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.files import read_bytes, read_text
from zoomqa.core.tables import Row, has_header, json_lines, parse_json, rows_under_header

EXCEL_SUFFIXES = (".xlsx", ".xlsm")

_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_STRINGS = rf"[\[(](?:\s*+(?:{_STRING})\s*+,?)*+\s*+[\])]"  # NumPy leaves out the commas.
_LIST = re.compile(rf"(?:array\()?({_STRINGS})(?:,\s*dtype=[^()]*+\)|\))?", re.DOTALL)
_TEXT_FIELD = re.compile(rf"""['"]text['"]:\s*(?:array\()?({_STRINGS}|{_STRING})""", re.DOTALL)
_NUMBERS = re.compile(r"\[[\d.,\s-]++\]")
_LOOKS_LIKE_LIST = re.compile(r"""\[\s*['"]|\[?\{\s*['"](?:text|answer_start)['"]""")


def read_json(path: Path) -> Any:
    """One value; or a list of them, as Hugging Face calls its JSON Lines files .json."""
    text = read_text(path)
    first, _, rest = text.strip().partition("\n")
    if first.startswith("{") and first.rstrip().endswith("}") and rest.lstrip().startswith("{"):
        return [row.fields for row in json_lines(text, str(path))]
    return parse_json(text, str(path))


def json_rows(content: Any, source: str) -> Iterator[Row]:
    """From a list of rows, bare or under "data"; from columns; or from a single row."""
    if isinstance(content, dict):
        fields = Row.of(source, content).fields
        if isinstance(fields.get("data"), list):
            content = fields["data"]
        elif isinstance(fields.get("question"), list | dict):
            content = _transposed(fields, source)
        else:
            content = [content]
    if not isinstance(content, list):
        raise ZoomQAError(f"{source}: expected SQuAD JSON, or a list of questions")
    return (Row.of(f"{source}, row {n}", row) for n, row in enumerate(content, start=1))


def _transposed(columns: Any, source: str) -> list[dict[str, Any]]:
    values = [list(each.values()) if isinstance(each, dict) else each for each in columns.values()]
    try:
        return [dict(zip(columns, row, strict=True)) for row in zip(*values, strict=True)]
    except (TypeError, ValueError) as error:
        raise ZoomQAError(f"{source}: its columns are not lists of one length") from error


def excel_sheets(path: Path) -> list[tuple[str, list[tuple[int, list[str]]]]]:
    """Each one's title, and its rows with their numbers."""
    from zoomqa.documents.formats.sheets import read_sheets

    data = read_bytes(path)
    try:
        return [(title, list(sheet)) for title, sheet in read_sheets(data, str(path))]
    except ZoomQAError:
        raise
    except Exception as error:  # A damaged file raises almost anything inside openpyxl.
        raise ZoomQAError(f"{path}: not a readable .xlsx file ({first_line(error)})") from error


def excel_rows(path: Path, columns: Sequence[Sequence[str]]) -> Iterator[Row]:
    """Of every sheet that has the columns."""
    sheets, rows = excel_sheets(path), list[Row]()
    with_questions = [(title, sheet) for title, sheet in sheets if has_header(sheet, columns)]
    for title, sheet in with_questions or sheets[:1]:
        rows += rows_under_header(sheet, columns, f"{path}, {title}")
    return iter(rows)


def listed_in(row: Row, column: str) -> object:
    """A cell's value, with a list or SQuAD's dictionary that was printed into it read back."""
    value = row.fields.get(column)
    if not row.has_cells or not isinstance(value, str):
        return value
    cell = value.strip()
    if _NUMBERS.fullmatch(cell) and column != "answer":
        return cell[1:-1].replace(",", " ").split()
    if (found := _LIST.fullmatch(cell)) and cell != "()":
        lists = [found[1]]
    elif _LOOKS_LIKE_LIST.match(cell) and cell.endswith(("]", "}")):
        lists = _TEXT_FIELD.findall(cell)
        if not lists:
            raise row.error(f'"{column}" is a list, but not of texts; give each answer a column')
    else:
        return value
    return [_unquoted(row, text) for each in lists for text in re.findall(_STRING, each, re.DOTALL)]


def _unquoted(row: Row, literal: str) -> str:
    try:
        if literal.startswith('"') and "\\x" not in literal:
            return json.loads(literal, strict=False)
        with warnings.catch_warnings(action="ignore"):  # Of an escape that Python doesn't know.
            return ast.literal_eval(literal)
    except (ValueError, SyntaxError) as error:
        raise row.error(f"{literal[:60]} is not a quoted text") from error
