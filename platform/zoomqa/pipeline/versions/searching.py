"""The editions of the documents that a search found, and the versions of them that it missed."""

import datetime
from dataclasses import replace
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from zoomqa.core.errors import UnknownDocumentError
from zoomqa.documents.editions.edition import Edition
from zoomqa.documents.editions.reading import edition_of
from zoomqa.documents.query import Query
from zoomqa.index.index import Index
from zoomqa.index.store import IndexChangedError
from zoomqa.pipeline.versions.choosing import by_document, choose_versions
from zoomqa.pipeline.versions.comparing import version_groups

_FOLLOWED = 3  # The best documents, whose other versions are sought.
_WINDOWS = 60
_MOST_OPENED = 12  # Of the documents that each such search brings.
_WHOLE_CHARACTERS = 300_000
_CACHED_DOCUMENTS = 2000


class _Opened(NamedTuple):
    edition: Edition
    characters: int


def choose_in_index(index: Index, query: Query, *, whole: bool) -> Query:
    """The new version may say it in other words, or old ones may have crowded it out."""
    try:
        return _choose_in_index(index, query, whole)
    except (UnknownDocumentError, IndexChangedError):  # An update came after the search.
        again = index.find_passages([query], _WINDOWS, whole=whole)[0]
        return _choose_in_index(index, replace(query, passages=tuple(again)), whole)


def _choose_in_index(index: Index, query: Query, whole: bool) -> Query:
    places = by_document(query.passages)
    found, opened = dict(places), _open(index, list(places))
    best = list(places)[:_FOLLOWED]
    marked = (opened[id_].edition for id_ in best if _may_have_versions(opened[id_].edition))
    for edition in {each.name: each for each in marked}.values():
        sought = replace(query, question=f"{edition.title} {query.question}")
        more = by_document(index.find_passages([sought], _WINDOWS, whole=False)[0])
        opened |= _open(index, [id_ for id_ in more if id_ not in opened][:_MOST_OPENED])
        found = more | found
    editions = {id_: each.edition for id_, each in opened.items()}
    for versions in version_groups(editions):
        if not versions.keys().isdisjoint(places):
            is_likely = whole and not versions.keys().isdisjoint(best)
            for id_ in versions:
                is_whole = is_likely and opened[id_].characters <= _WHOLE_CHARACTERS
                places[id_] = index.text_of(id_) if is_whole else found[id_]
    passages = tuple(passage for own in places.values() for passage in own)
    query = replace(query, passages=passages)
    return choose_versions(query, {id_: editions[id_] for id_ in places})


def _may_have_versions(edition: Edition) -> bool:
    is_dated = edition.when and (edition.is_effective or edition.kind == "standing")
    return bool(is_dated or edition.version or edition.status or edition.possible_status)


def _open(index: Index, ids: list[str]) -> dict[str, _Opened]:
    today, digests = datetime.date.today(), zip(ids, index.digests(ids), strict=True)
    return {id_: _read(index, id_, digest, today) for id_, digest in digests}


@cached(LRUCache(_CACHED_DOCUMENTS), key=lambda index, *rest: rest, lock=Lock())
def _read(index: Index, document_id: str, digest: str, today: datetime.date) -> _Opened:
    """An index gives a document only whole, so this is kept until it or the date changes."""
    passages = index.text_of(document_id)
    return _Opened(edition_of(passages[0]), sum(len(passage.text) for passage in passages))
