"""The embedded index's tables.

Records are numbered as they come, and a term's postings are kept in a row for each range of
numbers. So a change rewrites few rows, all small, and needs little memory.

FTS5 and Tantivy take a term's weight from the whole index. Here it comes from the part that the
caller may read, and the scores have to equal OpenSearch's, so the postings are our own.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import groupby

import numpy as np

from zoomqa.core.batches import grouped
from zoomqa.documents.scope import Scope
from zoomqa.index import scoring
from zoomqa.index.store import FORMAT_VERSION, Kind, Record, Search

SCHEMA = f"""
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE records (
        number INTEGER PRIMARY KEY,
        kind TEXT, source TEXT, key INTEGER, terms TEXT, body TEXT, tags TEXT
    );
    CREATE INDEX records_by_source ON records (source);
    CREATE INDEX records_by_kind ON records (kind);
    CREATE TABLE postings (kind TEXT, term TEXT, range INTEGER, postings BLOB);
    CREATE UNIQUE INDEX postings_by_term ON postings (kind, term, range);
    CREATE TABLE totals (kind TEXT PRIMARY KEY, with_terms INTEGER);
    INSERT INTO totals VALUES ('passage', 0), ('relation', 0), ('source', 0);
"""
RANGE = 16_384
_TAG = " "  # Marks a tag among the terms, none of which holds a space.
_COLUMNS = "kind, source, key, terms, body, tags"

Numbered = tuple[int, Record]


class Tables:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._execute, self._execute_many = database.execute, database.executemany

    def last_number(self) -> int:
        return self._execute("SELECT coalesce(max(number), 0) FROM records").fetchone()[0]

    def add(self, records: Iterable[Record]) -> None:
        for range_, numbered in _ranges(enumerate(records, self.last_number() + 1)):
            rows = ((number, *record) for number, record in numbered)
            self._execute_many("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
            self._tally(numbered, +1)
            # Joining two blobs gives text, with the same bytes.
            self._execute_many(
                "INSERT INTO postings VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE "
                "SET postings = CAST(postings || excluded.postings AS BLOB)",
                ((kind, term, range_, p.tobytes()) for kind, term, p in _inverted(numbered)),
            )

    def numbers_of(self, sources: Iterable[str], up_to: int) -> list[int]:
        query = "SELECT number FROM records WHERE source = ? AND number <= ?"
        return sorted(n for source in sources for (n,) in self._execute(query, [source, up_to]))

    def remove(self, numbers: Iterable[int]) -> None:
        for range_, numbered in _ranges((number, self.record(number)) for number in numbers):
            is_gone = np.zeros(RANGE, bool)
            is_gone[[number % RANGE for number, _ in numbered]] = True
            for kind, term, _ in _inverted(numbered):
                row, where = [kind, term, range_], "WHERE kind = ? AND term = ? AND range = ?"
                (data,) = self._execute(f"SELECT postings FROM postings {where}", row).fetchone()
                postings = np.frombuffer(data, scoring.POSTING)
                if rest := postings[~is_gone[postings["number"] % RANGE]].tobytes():
                    self._execute(f"UPDATE postings SET postings = ? {where}", [rest, *row])
                else:
                    self._execute(f"DELETE FROM postings {where}", row)
            self._execute_many("DELETE FROM records WHERE number = ?", ([n] for n, _ in numbered))
            self._tally(numbered, -1)

    def record(self, number: int) -> Record:
        query = f"SELECT {_COLUMNS} FROM records WHERE number = ?"
        return Record(*self._execute(query, [number]).fetchone())

    def records(self, kind: Kind, scope: Scope) -> Iterator[Record]:
        if scope:
            within = np.sort(self._within(kind, scope), order="key")
            return map(self.record, within["number"].tolist())
        query = f"SELECT {_COLUMNS} FROM records WHERE kind = ? ORDER BY key"
        return (Record(*row) for row in self._execute(query, [kind]))

    def count(self, kind: Kind, scope: Scope) -> int:
        if scope:
            return len(self._within(kind, scope))
        return self._execute("SELECT count(*) FROM records WHERE kind = ?", [kind]).fetchone()[0]

    def search(self, kind: Kind, search: Search, limit: int) -> list[tuple[Record, float]]:
        """The best records, with their scores."""
        (total,) = self._execute("SELECT with_terms FROM totals WHERE kind = ?", [kind]).fetchone()
        readable = self._numbers(kind, search.readable)
        if readable is not None:
            total = len(readable)
        found = {term: self._postings_among(kind, term, readable) for term in search.all_terms}
        frequencies = {term: sum(map(len, own.values())) for term, own in found.items()}
        groups = scoring.weights(kind, search, frequencies, total)
        within = self._numbers(kind, search.scope)
        best = np.zeros(0, scoring.RANKED)
        for range_ in {range_ for own in found.values() for range_ in own}:
            present = (
                [(w, found[term][range_]) for term, w in group.items() if range_ in found[term]]
                for group in groups
            )
            weighted = [scoring.best_of(group) for group in present if group]
            scored = _among(scoring.scored(weighted), within, range_)
            best = scoring.best(np.concatenate([best, scoring.best(scored, limit)]), limit)
        return [(self.record(number), score) for number, score, _ in best.tolist()]

    def frequencies(self, terms: Sequence[str], scope: Scope) -> dict[str, int]:
        within = self._numbers("passage", scope)
        found = ((term, self._postings_among("passage", term, within)) for term in terms)
        return {term: sum(map(len, own.values())) for term, own in found}

    def _numbers(self, kind: Kind, scope: Scope) -> np.ndarray | None:
        """In order. None stands for all of them."""
        return np.sort(self._within(kind, scope)["number"]) if scope else None

    def _within(self, kind: Kind, scope: Scope) -> np.ndarray:
        def meeting(tags: Sequence[str]) -> np.ndarray:
            found = [p for tag in tags for p in self._postings(kind, _TAG + tag).values()]
            postings = np.concatenate([np.zeros(0, scoring.POSTING), *found])
            return postings[np.unique(postings["number"], return_index=True)[1]]

        conditions = map(meeting, scope.conditions)
        return reduce(lambda one, other: one[np.isin(one["number"], other["number"])], conditions)

    def _postings(self, kind: Kind, term: str) -> dict[int, np.ndarray]:
        query = "SELECT range, postings FROM postings WHERE kind = ? AND term = ?"
        rows = self._execute(query, [kind, term])
        return {range_: np.frombuffer(data, scoring.POSTING) for range_, data in rows}

    def _postings_among(
        self, kind: Kind, term: str, numbers: np.ndarray | None
    ) -> dict[int, np.ndarray]:
        found = ((r, _among(p, numbers, r)) for r, p in self._postings(kind, term).items())
        return {range_: postings for range_, postings in found if len(postings)}

    def _tally(self, numbered: Sequence[Numbered], sign: int) -> None:
        for kind, own in _by_kind(numbered).items():
            change = sign * sum(bool(record.terms) for _, record in own)
            query = "UPDATE totals SET with_terms = with_terms + ? WHERE kind = ?"
            self._execute(query, [change, kind])


def _among(rows: np.ndarray, numbers: np.ndarray | None, range_: int) -> np.ndarray:
    """Those of one range's rows that have one of the `numbers`."""
    if numbers is None:
        return rows
    own = numbers[slice(*numbers.searchsorted([range_ * RANGE, (range_ + 1) * RANGE]))]
    return rows[np.isin(rows["number"], own)]


def _ranges(numbered: Iterable[Numbered]) -> Iterator[tuple[int, list[Numbered]]]:
    return ((r, list(own)) for r, own in groupby(numbered, lambda each: each[0] // RANGE))


def _by_kind(numbered: Iterable[Numbered]) -> dict[Kind, list[Numbered]]:
    return grouped(numbered, lambda each: each[1].kind)


def _inverted(numbered: Iterable[Numbered]) -> Iterator[tuple[Kind, str, np.ndarray]]:
    for kind, own in _by_kind(numbered).items():
        for term, postings in scoring.invert(kind, own).items():
            yield kind, term, postings
        rows = defaultdict(list)
        for row, (_, record) in enumerate(own):
            for tag in record.tags.split():
                rows[tag].append(row)
        blank = scoring.blank_postings(own)
        for tag, tagged in rows.items():
            yield kind, _TAG + tag, blank[tagged]
