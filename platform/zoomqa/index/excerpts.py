"""From the windows that a search found to the passages that a selector looks through."""

import json
import math
from collections.abc import Iterable, Sequence
from copy import copy
from threading import Lock

from cachetools import cachedmethod

from zoomqa.core.batches import grouped
from zoomqa.core.caches import CACHED_CHARACTERS, ENTRY_CHARACTERS, bounded_cache
from zoomqa.core.cancellation import until_cancelled
from zoomqa.documents.document import Document
from zoomqa.documents.scope import EVERYTHING, Scope
from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.structure import Structure, checksum
from zoomqa.index.ranking import likeliest_documents
from zoomqa.index.records import document_source, passage_of, source_tag
from zoomqa.index.store import FORMAT_VERSION, Body, Hit, IndexChangedError, Store

_MOST_WINDOWS = 1000  # About 50,000 words.


def excerpts(hits: Sequence[Hit]) -> list[Passage]:
    """Documents in the order of their best hit, and each one's excerpts in its own order."""
    return [p for own in _by_document(hits).values() for p in _joined(hit.body for hit in own)]


def as_document(passages: Sequence[Passage]) -> Document:
    """From its excerpts, in order. Each keeps its offsets."""
    text = ""
    for passage in passages:
        text = text.ljust(passage.start, "\n") + passage.text
    structures = [passage.structure or passage.found_structure() for passage in passages]
    blocks = tuple(block for each in structures for block in each.blocks)
    markup = tuple(markup for each in structures for markup in each.markup)
    return Document(
        passages[0].document_id,
        text,
        structure=Structure(blocks, markup, checksum(text)),
        landmarks=tuple(mark for passage in passages for mark in passage.landmarks),
    )


class WholeDocuments:
    """Takes the likeliest documents whole, as the answer may be in other words than were sought."""

    def __init__(self, store: Store) -> None:
        self._store, self._lock = store, Lock()
        self._cache = bounded_cache(
            CACHED_CHARACTERS, lambda whole: ENTRY_CHARACTERS + sum(len(p.text) for p in whole)
        )

    def over(self, store: Store) -> "WholeDocuments":
        """For a part of the same index. It shares the cache, whose keys only a store can give."""
        other = copy(self)
        other._store = store
        return other

    def passages(self, hits: Sequence[Hit], limit: int) -> list[Passage]:
        """All the hits choose the documents. Of the others, only the best `limit` are kept."""
        if not hits or self._store.version() != FORMAT_VERSION:
            return excerpts(hits[:limit])
        passages, rest = [], _by_document(hits[:limit])
        for document_id in likeliest_documents(hits)[:limit]:
            own = rest.pop(document_id, [])
            passages += self._whole(document_id) or excerpts(own)
        return passages + [passage for own in rest.values() for passage in excerpts(own)]

    def _whole(self, document_id: str) -> list[Passage]:
        """Nothing if it is too long, or has just been changed."""
        try:
            return self.read(document_id, _MOST_WINDOWS)
        except IndexChangedError:
            return []

    def read(self, document_id: str, most_windows: float = math.inf) -> list[Passage]:
        """All that the index has of a document, or nothing if that is too much."""
        source = document_source(document_id)
        has_tags = self._store.version() == FORMAT_VERSION
        scope = Scope(((source_tag(source),),)) if has_tags else EVERYTHING
        version = [r.key for r in self._store.records("source", scope) if r.source == source]
        return self._read(source, scope, most_windows, *version) if version else []

    @cachedmethod(lambda self: self._cache, lock=lambda self: self._lock)
    def _read(self, source: str, scope: Scope, most_windows: float, *version: int) -> list[Passage]:
        if self._store.count("passage", scope) > most_windows:
            return []
        records = until_cancelled(self._store.records("passage", scope))
        return _joined(json.loads(record.body) for record in records if record.source == source)


def _by_document(hits: Iterable[Hit]) -> dict[str, list[Hit]]:
    return grouped(hits, lambda hit: hit.body["document_id"])


def _joined(windows: Iterable[Body]) -> list[Passage]:
    """Of one document. Those that overlap become one."""
    runs: list[list[Body]] = []
    end = -1
    for window in sorted(windows, key=lambda body: body["start"]):
        if window["start"] > end:
            runs.append([])
        runs[-1].append(window)
        end = max(end, window["start"] + len(window["text"]))
    return [passage_of(run) for run in runs]
