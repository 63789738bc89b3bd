"""Reading the tables of versions 1 and 2, whose postings hold finished tf-idf scores."""

import sqlite3
from collections.abc import Iterator, Sequence

import numpy as np

from zoomqa.documents.scope import Scope
from zoomqa.index import scoring
from zoomqa.index.store import Kind, Record, Search

_COLUMNS = "kind, source, key, terms, body"


class LegacyTables:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute = database.execute

    def records(self, kind: Kind, scope: Scope) -> Iterator[Record]:
        query = f"SELECT {_COLUMNS} FROM records WHERE kind = ? ORDER BY number"
        return (Record(*row) for row in self._execute(query, [kind]))

    def count(self, kind: Kind, scope: Scope) -> int:
        return self._execute("SELECT count(*) FROM records WHERE kind = ?", [kind]).fetchone()[0]

    def frequencies(self, terms: Sequence[str], scope: Scope) -> dict[str, int]:
        query = "SELECT sum(length(numbers)) / 4 FROM postings WHERE kind = 'passage' AND term = ?"
        return {term: self._execute(query, [term]).fetchone()[0] or 0 for term in terms}

    def search(self, kind: Kind, search: Search, limit: int) -> list[tuple[Record, float]]:
        weighted = []
        for term in search.terms:
            query = "SELECT numbers, scores FROM postings WHERE kind = ? AND term = ?"
            for numbers, scores in self._execute(query, [kind, term]):
                postings = np.zeros(len(numbers) // 4, scoring.POSTING)
                # They were numbered in the order of their keys.
                postings["number"] = postings["key"] = np.frombuffer(numbers, "<i4")
                postings["impact"] = np.frombuffer(scores, "<f4")
                weighted.append((np.float32(1), postings))
        best = scoring.best(scoring.scored(weighted), limit).tolist()
        query = f"SELECT {_COLUMNS} FROM records WHERE kind = ? AND number = ?"
        return [(Record(*self._execute(query, [kind, n]).fetchone()), s) for n, s, _ in best]
