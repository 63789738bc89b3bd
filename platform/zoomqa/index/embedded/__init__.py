"""The embedded back end: one SQLite file, from which a search reads only its terms' postings."""

import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path, PurePath

from zoomqa.core.errors import IndexUnavailableError
from zoomqa.core.files import exclusive, replacing
from zoomqa.core.versions import check_version
from zoomqa.documents.scope import EVERYTHING, Scope
from zoomqa.index.embedded.legacy import LegacyTables
from zoomqa.index.embedded.tables import SCHEMA, Tables
from zoomqa.index.legacy import check_filtering
from zoomqa.index.store import FORMAT_VERSION, Hit, Kind, Record, Search, Store

_FILE = "index.sqlite"
_MOST_IN_PLACE = 30_000  # Records. A larger change is made in a copy, so that no search waits.
_WAIT_SECONDS = 60  # For a commit, or by a commit for searches.


class EmbeddedStore(Store):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = folder.resolve() / _FILE

    def version(self) -> int | None:
        if not self._file.exists():
            return None
        with self._connected() as database:
            return self._version(database)

    def missing(self) -> IndexUnavailableError:
        return IndexUnavailableError(
            f"{self._folder}: there is no index here; make one with zoomqa index"
        )

    def search(self, kind: Kind, searches: Sequence[Search], limit: int) -> list[list[Hit]]:
        with self._reading([search.within for search in searches]) as tables:
            results = [tables.search(kind, search, limit) for search in searches]
        return [[record.hit(score) for record, score in best] for best in results]

    def frequencies(self, terms: Sequence[str], scope: Scope = EVERYTHING) -> dict[str, int]:
        with self._reading([scope]) as tables:
            return tables.frequencies(terms, scope)

    def records(self, kind: Kind, scope: Scope = EVERYTHING) -> Iterator[Record]:
        if self._file.exists():
            with self._reading([scope]) as tables:
                yield from tables.records(kind, scope)

    def count(self, kind: Kind, scope: Scope = EVERYTHING) -> int:
        with self._reading([scope]) as tables:
            return tables.count(kind, scope)

    @contextmanager
    def updating(self) -> Iterator[None]:
        with exclusive(self._folder):
            for leftover in self._folder.glob(f".*.{_FILE}"):  # From a build that was killed.
                leftover.unlink()
            yield

    def amend(self, new: Iterable[Record], dropped: Callable[[], set[str]]) -> None:
        new = iter(new)
        first = list(islice(new, _MOST_IN_PLACE))
        with self._connected() as database:
            tables = Tables(database)
            last = tables.last_number()
            if len(first) < _MOST_IN_PLACE:
                gone = tables.numbers_of(dropped(), last)
                if len(first) + len(gone) < _MOST_IN_PLACE:
                    database.execute("PRAGMA cache_spill = OFF")  # Or it would lock searches out.
                    tables.remove(gone)
                    tables.add(first)
                    database.commit()
                    return
        with self._writing_aside(as_copy=True) as tables:
            tables.add(chain(first, new))
            tables.remove(tables.numbers_of(dropped(), last))

    def rebuild(self, records: Iterable[Record]) -> None:
        with self._writing_aside(as_copy=False) as tables:
            tables.add(records)

    @contextmanager
    def _writing_aside(self, *, as_copy: bool) -> Iterator[Tables]:
        with self._errors(), replacing(self._file, private=True) as scratch:
            if as_copy:
                shutil.copyfile(self._file, scratch)
            elif not self._file.exists():  # SQLite would take it for the new file's journal.
                self._file.with_name(f"{_FILE}-journal").unlink(missing_ok=True)
            with closing(sqlite3.connect(scratch)) as database:
                # The file is put in place only once it is whole.
                database.executescript(
                    "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; "
                    f"PRAGMA secure_delete = ON; {'' if as_copy else SCHEMA}"
                )
                yield Tables(database)
                database.commit()

    @contextmanager
    def _reading(self, scopes: Sequence[Scope]) -> Iterator[Tables | LegacyTables]:
        if not self._file.exists():
            raise self.missing()
        with self._connected() as database:
            database.execute("BEGIN")  # All of it sees one state of the index.
            version = self._version(database)
            check_filtering(version, scopes, self._folder)
            yield Tables(database) if version == FORMAT_VERSION else LegacyTables(database)

    @contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        """Anew each time, so that a long-lived process sees a file that was put in place.

        Even a search opens it for writing where it may, to undo a commit that was killed.
        """
        uri = f"{sqlite_uri(self._file)}?mode=rw"
        with self._errors(), closing(sqlite3.connect(uri, _WAIT_SECONDS, uri=True)) as database:
            database.execute("PRAGMA secure_delete = ON")
            yield database

    def _version(self, database: sqlite3.Connection) -> int:
        (version,) = database.execute("PRAGMA user_version").fetchone()
        check_version(version or None, FORMAT_VERSION, self._folder)
        return version

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise IndexUnavailableError(f"{self._folder}: can't use the index ({error})") from error


def sqlite_uri(path: PurePath) -> str:
    """SQLite refuses a host's name, so that of a Windows share goes at the start of the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)
