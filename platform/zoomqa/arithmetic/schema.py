"""What a reader is shown of a table: its columns, and a few of each one's values."""

import re
import unicodedata
from collections import Counter
from functools import cache, cached_property
from itertools import groupby
from statistics import median

from zoomqa.arithmetic.table import Column, Table
from zoomqa.arithmetic.totals import summary_of
from zoomqa.arithmetic.unpivoting import unpivoted
from zoomqa.documents.showing.excerpts import title_of
from zoomqa.text.signs import content_terms, spelt_out, stems
from zoomqa.text.words import FUNCTION_WORDS, stem, words

_MOST_COLUMNS = 24
_FEW_VALUES = 8
_VALUE_CHARACTERS = 60
_NAME_WORDS = 6
_MOST_NAMED = 4
_LONGEST_NAMED = 80


class Schema:
    """A table, as it bears on a question."""

    def __init__(self, table: Table, question: str) -> None:
        self.table, self.question = table, question
        self._asked = set(content_terms(question))
        self.totals, self.charges, self.has_doubtful_totals = summary_of(table)
        self.rows = sorted({*range(len(table.rows))}.difference(self.totals))

    @cached_property
    def title(self) -> str:
        return " > ".join(filter(None, [title_of(self.table.passage.document_id), *self._above]))

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By their names in SQL. Of very many, those that the question names, and the first."""
        filled = [c for c in self.table.columns if any(c.cells[row] for row in self.rows)]
        kept = sorted(filled, key=lambda column: -len(self._shared(column)))[:_MOST_COLUMNS]
        names: dict[str, Column] = {}
        for column in (each for each in filled if each in kept):
            name = identifier(column.name)
            names[f"{name}_{len(names) + 1}" if name in names else name] = column
        return names

    @cached_property
    def across(self) -> "Schema | None":
        """That of its cells, if the question may go across its columns."""
        cells = unpivoted(self.table, self.rows, self.question)
        return Schema(cells, self.question) if cells and not self.has_doubtful_totals else None

    def named(self, column: Column) -> list[str]:
        """Its values that stand, word for word, in the question."""
        return self._named[self.table.columns.index(column)]

    def has_categories(self, column: Column) -> bool:
        """Whether it has so few values that all are shown."""
        is_few = len(self._values(column)) <= _FEW_VALUES
        return is_few and column.kind == "text" and not is_prose(column)

    def shared_terms(self) -> set[str]:
        """Those of the question that the table has in its title, its header or its values."""
        own = (term for column in self.table.columns for term in self._shared(column))
        return {*own, *self._asked.intersection(content_terms(self.title))}

    @cached_property
    def singled_out(self) -> dict[int, set[str]]:
        """The one row that has all the question's words that tell rows apart, with those words."""
        labels = [c for c in self.table.columns if c.kind != "number" and not is_prose(c)]
        asked = self._asked.difference(*(stems(column.name) for column in self.table.columns))
        asked.update(*(stems(value) for column in labels for value in self.named(column)))
        terms = cache(lambda cell: asked.intersection(stems(cell)))
        cells = zip(*(column.cells for column in labels or self.table.columns[:1]), strict=True)
        rows = [set().union(*map(terms, row)) for row in cells]
        telling = set().union(*rows)
        fitting = {row: own for row, own in enumerate(rows) if own == telling}
        if len(fitting) > 1 and telling:  # "Total assets", and not "Total current assets".
            first = self.table.columns[0].cells
            fitting = {r: own for r, own in fitting.items() if {*content_terms(first[r])} == own}
        return fitting if len(fitting) == 1 else {}

    def states(self, operation: set[str]) -> bool:
        """Whether that row has the result already, as "Total assets" or a column of totals has."""
        names = {term for column in self.table.columns for term in stems(column.name)}
        return any(
            operation & (own | names) and own - operation for own in self.singled_out.values()
        )

    def __str__(self) -> str:
        lines = [f"{name}: {self._sample(column)}" for name, column in self.columns.items()]
        return "\n".join([f"Table t: {self.title}", *lines])

    @property
    def _above(self) -> list[str]:
        return [heading[:_VALUE_CHARACTERS] for heading in self.table.headings[-2:]]

    @cached_property
    def _named(self) -> list[list[str]]:
        asked, spelt = f" {' '.join(stems(self.question))} ", re.findall(r"\w+", self.question)

        def is_named(cell: str) -> bool:
            if cell.lower() in FUNCTION_WORDS:  # "IT" is, and "it" is not.
                return cell.isupper() and len(cell) > 1 and cell in spelt
            return len(cell) <= _LONGEST_NAMED and f" {' '.join(stems(cell))} " in asked

        return [
            [*filter(is_named, self._values(column))] if column.kind == "text" else []
            for column in self.table.columns
        ]

    def _shared(self, column: Column) -> set[str]:
        named = {term for cell in self.named(column) for term in stems(cell)}
        return named | self._asked.intersection(content_terms(column.name))

    def _values(self, column: Column) -> list[str]:
        """The commonest first."""
        counts = Counter(column.cells[row] for row in self.rows)
        return [cell for cell, _ in counts.most_common() if cell]

    def _sample(self, column: Column) -> str:
        if column.kind == "date":
            dates = sorted(when.day_first for when in column.dates if when)
            return f"date, '{dates[0]}' to '{dates[-1]}'"
        if column.kind == "number":
            cells = (cell for cell, read in zip(column.cells, column.figures, strict=True) if read)
            return f"number, such as {next(cells)}"
        values = self._values(column)
        if self.has_categories(column):
            return ", ".join(map(_quoted, values))
        if named := self.named(column):
            return ", ".join([*map(_quoted, named[:_MOST_NAMED]), "..."])
        if is_prose(column):
            return "long text"
        held = ", ".join(map(_quoted, self.held(column)[:_MOST_NAMED]))
        return f"text, some with {held}" if held else f"text, such as {_quoted(values[0])}"

    def held(self, column: Column) -> list[str]:
        """Phrases of the question that its cells have, and that nothing else accounts for."""
        names = (name for each in self.table.columns for name in (each.name, *self.named(each)))
        wanted = self._asked.difference(*map(stems, (self.title, *names)))
        own = wanted.intersection(term for value in self._values(column) for term in stems(value))
        runs = groupby(words(self.question), lambda word: stem(word) in own)
        return [" ".join(run) for is_held, run in runs if is_held]


def is_prose(column: Column) -> bool:
    return median([len(cell) for cell in column.cells if cell] or [0]) > _LONGEST_NAMED


def identifier(name: str) -> str:
    name = spelt_out(unicodedata.normalize("NFKC", name))
    parts = words(name.replace("#", " no ").replace("%", " percent ")) or ["column"]
    text = "_".join(parts if len(parts) <= _NAME_WORDS else [*parts[:3], *parts[-3:]])
    if text[0].isdigit():
        return f"c_{text}"
    return f"{text}_" if text.upper() in _reserved_words() else text


def _quoted(value: str) -> str:
    text = value if len(value) <= _VALUE_CHARACTERS else value[:_VALUE_CHARACTERS].rsplit(" ", 1)[0]
    return "'" + text.replace("'", "''") + "'"


@cache
def _reserved_words() -> set[str]:
    from sqlglot.dialects.sqlite import SQLite  # A plain question needn't wait for it.

    keywords, names = SQLite.Tokenizer.KEYWORDS, SQLite.Parser.ID_VAR_TOKENS
    return {phrase.split()[0] for phrase, token in keywords.items() if token not in names}
