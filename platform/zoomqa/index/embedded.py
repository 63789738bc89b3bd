"""The embedded back end: one SQLite file, from which a search reads only its terms' postings."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path

import numpy as np

from zoomqa.core.errors import IndexUnavailableError
from zoomqa.core.files import exclusive, replacing
from zoomqa.core.versions import check_version
from zoomqa.index import scoring
from zoomqa.index.store import FORMAT_VERSION, Body, Hit, Kind, Record, Store

_FILE = "index.sqlite"
_SCHEMA = f"""
    PRAGMA journal_mode = OFF;  -- The file is put in place only once it is whole.
    PRAGMA synchronous = OFF;
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TEMP TABLE unsorted (kind TEXT, source TEXT, key INTEGER, terms TEXT, body TEXT);
    CREATE TABLE records (
        kind TEXT, number INTEGER, source TEXT, key INTEGER, terms TEXT, body TEXT,
        PRIMARY KEY (kind, number)
    );
    CREATE TABLE postings (
        kind TEXT, term TEXT, numbers BLOB, scores BLOB,
        PRIMARY KEY (kind, term)
    );
"""
_NUMBER_BY_KEY = """
    INSERT INTO records
    SELECT kind, row_number() OVER (PARTITION BY kind ORDER BY key) - 1, source, key, terms, body
    FROM unsorted
"""


class EmbeddedStore(Store):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = folder.resolve() / _FILE

    def check(self) -> None:
        with self._reading():
            pass

    def search(
        self, kind: Kind, queries: Sequence[Sequence[str]], limit: int, theta: float
    ) -> list[list[Hit]]:
        with self._reading() as database:
            rankings = (
                scoring.best(_postings(database, kind, terms), limit, theta) for terms in queries
            )
            return [
                [Hit(_body(database, kind, n), score) for n, score in best] for best in rankings
            ]

    def bodies(self, kind: Kind) -> Iterator[Body]:
        records = self._old_records(f"WHERE kind = '{kind}' ORDER BY number")
        return (json.loads(record.body) for record in records)

    def sources(self) -> dict[str, Body]:
        return {r.source: json.loads(r.body) for r in self._old_records("WHERE kind = 'source'")}

    @contextmanager
    def updating(self) -> Iterator[None]:
        with exclusive(self._folder):
            for leftover in self._folder.glob(f".*.{_FILE}"):  # From a build that was killed.
                leftover.unlink()
            yield

    def rebuild(self, new: Iterable[Record], keep: Callable[[str], bool]) -> None:
        with (
            self._errors(),
            replacing(self._file) as scratch,
            closing(sqlite3.connect(scratch)) as database,
        ):
            database.executescript(_SCHEMA)
            kept = (record for record in self._old_records() if keep(record.source))
            database.executemany("INSERT INTO unsorted VALUES (?, ?, ?, ?, ?)", chain(new, kept))
            database.execute(_NUMBER_BY_KEY)
            for kind in ("passage", "relation"):
                rows = database.execute(
                    "SELECT terms FROM records WHERE kind = ? ORDER BY number", [kind]
                )
                postings = scoring.invert(terms.split() for (terms,) in rows)
                database.executemany(
                    "INSERT INTO postings VALUES (?, ?, ?, ?)",
                    (
                        (
                            kind,
                            term,
                            numbers.astype("<i4").tobytes(),
                            scores.astype("<f4").tobytes(),
                        )
                        for term, (numbers, scores) in postings.items()
                    ),
                )
            database.commit()

    def _old_records(self, condition: str = "") -> Iterator[Record]:
        if self._file.exists():
            with self._reading() as database:
                rows = database.execute(
                    f"SELECT kind, source, key, terms, body FROM records {condition}"
                )
                yield from map(Record._make, rows)

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        """Opens the file anew each time, so that a long-lived process sees each rebuild."""
        if not self._file.exists():
            raise IndexUnavailableError(
                f"{self._folder}: there is no index here; make one with zoomqa index"
            )
        uri = f"{self._file.as_uri()}?immutable=1"
        with self._errors(), closing(sqlite3.connect(uri, uri=True)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            check_version(version or None, FORMAT_VERSION, self._folder)
            yield database

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise IndexUnavailableError(f"{self._folder}: can't use the index ({error})") from error


def _postings(
    database: sqlite3.Connection, kind: Kind, terms: Iterable[str]
) -> list[scoring.Postings]:
    query = "SELECT numbers, scores FROM postings WHERE kind = ? AND term = ?"
    rows = (row for term in terms for row in database.execute(query, [kind, term]))
    return [
        (np.frombuffer(numbers, "<i4"), np.frombuffer(scores, "<f4")) for numbers, scores in rows
    ]


def _body(database: sqlite3.Connection, kind: Kind, number: int) -> Body:
    query = "SELECT body FROM records WHERE kind = ? AND number = ?"
    return json.loads(database.execute(query, [kind, number]).fetchone()[0])
