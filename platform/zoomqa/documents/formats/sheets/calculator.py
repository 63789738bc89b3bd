"""A program that calculates formulas with IronCalc, and prints the values that can be trusted."""

import json
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import ironcalc

from zoomqa.core.limits import end_with_parent

_STACK_BYTES = 128 << 20  # It follows a chain of references by recursion.
_TEXT = re.compile(r'"[^"]*"')
_SHEET = re.compile(r"'((?:[^']|'')+)'!|(?<![\w.#])([\w.]+)!")
_RANGE = re.compile(r"(?<![\w.])\$?[A-Z]{1,3}(?:\$?\d+|:\$?[A-Z]{1,3})(?![\w.(])", re.I)
_WORD = re.compile(r"(?<![\w.#/])[^\W\d][\w.]*\(?")
# Other workbooks, intersections, spills and spans of sheets, which it would misread; what changes
# at every opening; and TEXT, which it rounds otherwise than Excel.
_UNSUPPORTED = re.compile(
    r"\[|[\w)] +[\w$(]|\d#|:[\w.]+!|\b(?:RAND\w*|NOW|TODAY|CELL|INFO|TEXT)\(", re.I
)
_OF_DATES = re.compile(r"\b\w*(?:DATE|DAY|WEEK|MONTH|YEAR|COUP|YIELD|PRICE)[\w.]*\(", re.I)
# These give a figure even where what they look at is unknown.
_HIDES_ERRORS = re.compile(
    r"\b(?:IF(?:ERROR|NA)|IS\w+|D?COUNT\w*|\w+IFS?|SUBTOTAL|AGGREGATE|\w*(?:LOOKUP|MATCH|TYPE))\(",
    re.I,
)
_ORDINARY_ERRORS = ("#DIV/0!", "#N/A")  # Any other may be the library's own.


class _Formula(NamedTuple):
    sheet: int
    row: int
    column: int
    text: str
    size: list[int] | None  # An array's height and width.
    saved: Any

    @property
    def places(self) -> list[tuple[int, int, int]]:
        height, width = self.size or (1, 1)
        return [
            (self.sheet, self.row + down, self.column + across)
            for down in range(height)
            for across in range(width)
        ]


class _Calculation:
    def __init__(self, job: dict[str, Any]) -> None:
        self._is_1904 = job["is_1904"]
        self._titles = {sheet["title"].lower() for sheet in job["sheets"]}
        self._model = model = ironcalc.create("book")
        self._formulas: list[_Formula] = []
        self._filled: set[tuple[int, int, int]] = set()
        self._names: set[str] = set()
        model.rename_sheet(0, job["sheets"][0]["title"])
        for sheet in job["sheets"][1:]:
            model.add_sheet(sheet["title"])
        for name, scope, formula in job["names"]:
            with suppress(ironcalc.WorkbookError):  # It knows only the names of ranges.
                model.new_defined_name(name, scope and int(scope), formula)
                self._names.add(name.lower())
        for number, sheet in enumerate(job["sheets"]):
            for row in sheet["hidden"]:
                model.set_row_hidden(number, row, True)
            for row, column, value in sheet["cells"]:
                self._put((number, row, column), value)
            self._formulas += [_Formula(number, *each) for each in sheet["formulas"]]

    def values(self) -> Iterator[tuple[int, int, int, Any]]:
        trusted = [formula for formula in self._formulas if self._is_supported(formula.text)]
        self._evaluate(trusted)
        unspilt = [formula for formula in trusted if not self._spills(formula)]
        values = (self._value(place) for formula in self._formulas for place in formula.places)
        if len(unspilt) < len(trusted) or None in values:
            trusted = [each for each in unspilt if not _HIDES_ERRORS.search(each.text)]
            self._evaluate(trusted)
        for place in (place for formula in trusted for place in formula.places):
            if (value := self._value(place)) is not None:
                yield *place, value

    def _evaluate(self, trusted: list[_Formula]) -> None:
        """Each of the others keeps its saved value, or else spoils all that depend on it."""
        chosen = {formula[:3] for formula in trusted}
        for formula in self._formulas:
            self._filled.update(formula.places)
            place, text = formula.places[0], f"={formula.text}"
            if place in chosen and formula.size:
                height, width = formula.size
                self._model.set_user_array_formula(*place, width, height, text)
            elif place in chosen:
                self._model.update_cell_with_formula(*place, text)
            else:
                for each in formula.places:
                    self._put(each, None if formula.size else formula.saved)
        self._model.evaluate()

    def _put(self, place: tuple[int, int, int], value: Any) -> None:
        self._filled.add(place)
        if value is None:
            self._model.update_cell_with_formula(*place, "=#NAME?")
        elif isinstance(value, bool):
            self._model.update_cell_with_bool(*place, value)
        elif isinstance(value, str):
            self._model.update_cell_with_text(*place, value)
        else:
            self._model.update_cell_with_number(*place, value)

    def _value(self, place: tuple[int, int, int]) -> Any:
        value = self._model.get_cell_value(*place)
        is_error = self._model.get_cell_type(*place) == ironcalc.CellType.ErrorValue
        return None if is_error and value not in _ORDINARY_ERRORS else value

    def _spills(self, formula: _Formula) -> bool:
        """Where Excel takes one cell of a range, as in `=Price*2`, it would fill in all of them."""
        sheet, row, column = formula[:3]
        beside = {(sheet, row + 1, column), (sheet, row, column + 1)} - self._filled
        return not all(self._model.is_empty_cell(*place) for place in beside)

    def _is_supported(self, text: str) -> bool:
        text = _TEXT.sub('""', text)
        sheets = {
            (quoted.replace("''", "'") or bare).lower() for quoted, bare in _SHEET.findall(text)
        }
        if not text or not sheets <= self._titles or (self._is_1904 and _OF_DATES.search(text)):
            return False
        if _UNSUPPORTED.search(_SHEET.sub("S!", text)):
            return False
        return all(map(self._is_known, _WORD.findall(_RANGE.sub("1", _SHEET.sub("", text)))))

    def _is_known(self, word: str) -> bool:
        word = word.lower()
        is_name = word in self._names or word in ("true", "false") or word.startswith("_xlpm.")
        return _is_function(word) if word.endswith("(") else is_name


@cache
def _is_function(opening: str) -> bool:
    model = ironcalc.create("trial")
    model.update_cell_with_formula(0, 1, 1, f"={opening})")
    model.evaluate()
    return model.get_cell_value(0, 1, 1) != "#NAME?"


def _print_values() -> None:
    for cell in _Calculation(json.load(sys.stdin.buffer)).values():
        print(json.dumps(cell))


if __name__ == "__main__":
    end_with_parent()
    threading.stack_size(_STACK_BYTES)
    threading.Thread(target=_print_values).start()
