"""An index, whichever back end holds it."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path
from typing import Any, get_args

from zoomqa.causal.recogniser import Recogniser
from zoomqa.core.answer import Cause
from zoomqa.core.errors import UnknownDocumentError, ZoomQAError
from zoomqa.documents.document import Document
from zoomqa.documents.query import Query
from zoomqa.documents.reading.sources import Sources
from zoomqa.documents.scope import EVERYTHING, Places, Scope
from zoomqa.documents.splitting.passage import Passage
from zoomqa.index import legacy
from zoomqa.index.catalog import Catalog, Entry
from zoomqa.index.changes import Changes, IncompleteSyncError
from zoomqa.index.embedded import EmbeddedStore
from zoomqa.index.excerpts import WholeDocuments, as_document, excerpts
from zoomqa.index.extraction import Extractor, extract, extract_here
from zoomqa.index.ranking import CANDIDATES, named_first
from zoomqa.index.records import document_source, id_of
from zoomqa.index.restricted import RestrictedStore
from zoomqa.index.scoring import query_terms
from zoomqa.index.store import FORMAT_VERSION, Hit, Kind, Record, Search, Store
from zoomqa.index.update import Update
from zoomqa.settings import absolute_if_path
from zoomqa.text.expansion import expand
from zoomqa.text.words import term_cosine

_MOST_HITS = 10_000  # OpenSearch gives no more for one search.


class Index:
    """Passages and causal relations at `location`: a folder, or `http(s)://host:port/name`.

    The rest is for OpenSearch: `shards` takes effect when the index next changes, and `timeout`
    is the seconds to wait for each request.
    """

    def __init__(
        self, location: str | PathLike[str], *, shards: int | None = None, timeout: float = 30
    ) -> None:
        self.location = str(location)
        self._store = _open(self.location, shards, timeout)
        self._documents = WholeDocuments(self._store)
        self._readable = EVERYTHING

    def __reduce__(self) -> tuple[Any, ...]:
        # A worker has another working directory.
        return _reopened, (absolute_if_path(self.location), self._readable)

    def restricted_to(self, readable: Scope) -> "Index":
        """The same index for reading, as if it held nothing else."""
        if not readable:
            return self
        part = object.__new__(Index)  # It shares the connection, and the cache.
        part.location, part._readable = self.location, self._readable & readable
        part._store = RestrictedStore(self._store, readable)
        part._documents = self._documents.over(part._store)
        return part

    def check(self) -> None:
        """Raises ZoomQAError unless the index exists and can be read."""
        if self._store.version() is None:
            raise self._store.missing()

    def update(
        self,
        *documents: Document | str | PathLike[str],
        relations: Iterable[str | PathLike[str]] = (),
        recogniser: Recogniser | None = None,
        prune: bool = False,
        sync: bool = False,
        replace: bool = False,
        exclude: Sequence[str] = (),
        dry_run: bool = False,
        address: str | None = None,
    ) -> Changes:
        """Adds new documents and files of cause-effect pairs, and replaces changed ones.

        `prune` removes all others, and `sync` only those that have left the folders and files that
        are named, or that a pattern of `exclude` matches. A document may take the id of one that
        came from elsewhere only with `replace`. Until the change is whole, and after a `dry_run`,
        the index answers as it did before. A `sync` does all that it can before it raises a fault.
        """
        pair_files = list({Path(path).resolve(): Path(path) for path in relations}.values())
        if not documents and not pair_files:
            raise ZoomQAError("there is nothing to index; name documents or --relations")
        recogniser = recogniser or Recogniser.load()
        patterns = [exclude] if isinstance(exclude, str) else exclude
        sources = Sources(documents, patterns, goes_on=sync)
        with nullcontext() if dry_run else self._store.updating():
            old = Catalog(self._store)
            update = Update(
                old, sources, pair_files, recogniser, prune=prune, sync=sync, replace=replace
            )
            if dry_run:
                update.dry_run()
            else:
                self._apply(update, old, partial(extract, address=address))
        if sources.failures:
            raise IncompleteSyncError(sources.failures, update.changes)
        return update.changes

    def sync(self, sources: Sources, recogniser: Recogniser) -> Changes:
        """For a watcher, which chooses what is read, and must start no Ray."""
        with self._store.updating():
            old = Catalog(self._store)
            update = Update(old, sources, [], recogniser, sync=True)
            self._apply(update, old, extract_here)
        return update.changes

    def _apply(self, update: Update, old: Catalog, extractor: Extractor) -> None:
        with closing(update.records(extractor)) as new:
            first = list(islice(new, 1))
            if first or update.dropped() or self._store.version() != FORMAT_VERSION:
                self._write(chain(first, new), old, update.dropped)

    def remove(self, *names: str | PathLike[str], dry_run: bool = False) -> Changes:
        """Each name is an id, or a file or folder that documents came from. All go, or none."""
        self.check()
        with nullcontext() if dry_run else self._store.updating():
            old = Catalog(self._store)
            removed = old.named(names)
            changes = Changes(unchanged=self._store.count("source") - len(removed))
            if removed and not dry_run:
                self._write([], old, lambda: removed)
        changes.note_removal(removed)
        return changes

    def entries(self) -> list[Entry]:
        """Its documents, and then its files of pairs, each in the order of their ids."""
        self.check()
        return Catalog(self._store).entries()

    def listing(self, contains: str, offset: int, limit: int) -> dict[str, Any]:
        """Some `ids` of the documents whose id `contains` a text in any case, and their `total`."""
        documents = (entry.id for entry in self.entries() if entry.kind == "document")
        ids = [id_ for id_ in documents if contains.casefold() in id_.casefold()]
        return {"total": len(ids), "ids": ids[offset : offset + limit]}

    def holds(self, document_id: str) -> bool:
        self.check()
        return bool(Catalog(self._store).find(document_source(document_id)))

    def require(self, document_id: str) -> None:
        if not self.holds(document_id):
            raise _unknown(document_id)

    def text_of(self, document_id: str) -> list[Passage]:
        """What can be evidence in a document, in order. Its own file is not opened."""
        self.require(document_id)
        if passages := self._documents.read(document_id):
            return passages
        raise ZoomQAError(f"{document_id}: the document holds no words")

    def document(self, document_id: str) -> Document:
        """The same, in one piece, with blanks for the rest."""
        return as_document(self.text_of(document_id))

    def origin(self, document_id: str) -> str:
        """The real path of its file, or nothing if a program made it."""
        self.check()
        catalog, source = Catalog(self._store), document_source(document_id)
        if not catalog.find(source):
            raise _unknown(document_id)
        return catalog.origin(source)

    def digests(self, document_ids: Iterable[str]) -> list[str]:
        """Each changes whenever its document does. It is empty for one that the index lacks."""
        catalog = Catalog(self._store)
        return [catalog.digest(document_source(id_)) for id_ in document_ids]

    def _write(self, new: Iterable[Record], old: Catalog, dropped: Callable[[], set[str]]) -> None:
        if self._store.can_amend():
            self._store.amend(new, dropped)
        else:
            self._store.rebuild(chain(new, self._kept_records(old, dropped)))

    def _kept_records(self, old: Catalog, dropped: Callable[[], set[str]]) -> Iterator[Record]:
        gone = dropped()  # A generator runs this only once the new records have run out.
        records = chain.from_iterable(map(self._store.records, get_args(Kind)))
        kept = (record for record in records if record.source not in gone)
        yield from legacy.upgraded(kept, self._store.version(), old.origin)

    def causes(
        self,
        questions: Sequence[str],
        *,
        theta: float = 0,
        limit: int,
        within: Places = (),
        meta: Mapping[str, Any] | None = None,
    ) -> list[list[Cause]]:
        """For each question, the `limit` best relations by tf-idf, less those whose effect has a
        `term_cosine` with it of `theta` or below."""
        if not 0 <= theta < 1:
            raise ZoomQAError("theta is a cosine, so it must be at least 0 and below 1")
        scope = Scope.of(within, meta)
        queries = [Query(question, (), scope=scope) for question in questions]
        found = zip(questions, self.search("relation", queries, limit), strict=True)
        return [causes_of(above_theta(hits, question, theta)) for question, hits in found]

    def passages(
        self,
        questions: Sequence[str],
        *,
        limit: int,
        within: Places = (),
        meta: Mapping[str, Any] | None = None,
    ) -> list[list[Passage]]:
        """For each question, the best windows, with those that overlap joined into one."""
        scope = Scope.of(within, meta)
        queries = [Query(question, (), scope=scope) for question in questions]
        return self.find_passages(queries, limit, whole=False)

    def passages_with(self, phrases: Sequence[str], scope: Scope) -> list[Passage] | None:
        """Every passage that may hold one of them: those with its rarest term. None if too many."""
        searches = []
        for phrase in phrases:
            frequencies = self._store.frequencies(terms := query_terms(phrase), scope)
            rarest = min(terms, key=lambda term: frequencies.get(term, 0))
            if frequencies.get(rarest, 0) > _MOST_HITS:
                return None
            searches.append(Search([rarest], scope))
        found = self._store.search("passage", searches, _MOST_HITS)
        return excerpts([hit for hits in found for hit in hits])

    def count(self, scope: Scope = EVERYTHING) -> int:
        """Of its documents and files of pairs."""
        return self._store.count("source", scope)

    def relations(self) -> Iterator[tuple[str, str]]:
        """Every cause with its effect, in the same order on both back ends."""
        self.check()
        bodies = (json.loads(record.body) for record in self._store.records("relation"))
        return ((body["cause"], body["effect"]) for body in bodies)

    def find_passages(
        self, queries: Sequence[Query], limit: int, *, whole: bool
    ) -> list[list[Passage]]:
        """As `passages`. With `whole`, the likeliest documents are given whole."""
        results = self.search("passage", queries, max(limit, CANDIDATES))
        ranked = map(named_first, (query.question for query in queries), results)
        if whole:
            return [self._documents.passages(hits, limit) for hits in ranked]
        return [excerpts(hits[:limit]) for hits in ranked]

    def search(self, kind: Kind, queries: Sequence[Query], limit: int) -> list[list[Hit]]:
        searches = [self._search_for(kind, query) for query in queries]
        results = self._store.search(kind, searches, limit)
        # A misspelt filter would otherwise look like a question with no answer.
        for scope in {q.scope for q, hits in zip(queries, results, strict=True) if not hits}:
            if scope and not self._store.count("source", scope):
                raise ZoomQAError(f"the index holds no document {scope.description}")
        return results

    def _search_for(self, kind: Kind, query: Query) -> Search:
        """Relations are sought by the question's own words, with no synonyms."""
        terms = query_terms(query.question)
        if kind == "relation":
            return Search(terms, query.scope)
        variants = expand(query.question, terms, self._store.frequencies)
        return Search(list(variants), query.scope, variants=variants)


def open_index(index: Index | str | PathLike[str] | None) -> Index | None:
    """An index that is known to answer, so that a wrong location fails before any slow work."""
    if index is None:
        return None
    opened = index if isinstance(index, Index) else Index(index)
    opened.check()
    return opened


def _unknown(document_id: str) -> UnknownDocumentError:
    return UnknownDocumentError(f'the index holds no document "{document_id[:200]}"')


def _reopened(location: str, readable: Scope) -> Index:
    return Index(location).restricted_to(readable)


def above_theta(relations: Iterable[Hit], question: str, theta: float) -> list[Hit]:
    return [hit for hit in relations if term_cosine(question, hit.body["effect"]) > theta]


def causes_of(hits: Iterable[Hit]) -> list[Cause]:
    """Two documents may state the same relation. It is given once."""
    return list(dict.fromkeys(map(cause_of, hits)))


def cause_of(hit: Hit) -> Cause:
    id_ = id_of(hit.source)
    return Cause(**{"location": id_, **hit.body}, score=round(hit.score, 6), document_id=id_)


def _open(location: str, shards: int | None, timeout: float) -> Store:
    if "://" in location:
        from zoomqa.index.opensearch import OpenSearchStore

        return OpenSearchStore(location, shards, timeout)
    if shards:
        raise ZoomQAError("only an OpenSearch index has shards")
    return EmbeddedStore(Path(location))
