"""Gives each passage its document's edition, and sets aside the versions that aren't meant."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from zoomqa.core.batches import grouped
from zoomqa.documents.editions.edition import Edition
from zoomqa.documents.editions.marks import terms_of
from zoomqa.documents.editions.reading import edition_of
from zoomqa.documents.query import Query
from zoomqa.documents.splitting.passage import Passage
from zoomqa.pipeline.versions.comparing import is_newer, version_groups
from zoomqa.pipeline.versions.cues import current, version_cues, wanted
from zoomqa.pipeline.versions.sections import with_sections_chosen


def by_document(passages: Iterable[Passage]) -> dict[str, list[Passage]]:
    return grouped(passages, lambda passage: passage.document_id)


def choose_among_named(query: Query) -> Query:
    documents = by_document(query.passages)
    return choose_versions(query, {id_: edition_of(own[0]) for id_, own in documents.items()})


def choose_versions(query: Query, editions: Mapping[str, Edition]) -> Query:
    """`editions` has one for each document of the query."""
    cues = version_cues(query.question, [passage.text for passage in query.passages])
    settled = dict(editions)
    for versions in version_groups(editions):
        kept = wanted(versions, cues)
        kept |= dict.fromkeys(_named_by(query.question, versions, kept), "")
        aside, now = tuple(id_ for id_ in versions if id_ not in kept), current(versions)
        for id_ in aside:
            del settled[id_]
        for id_, words in kept.items():
            edition = versions[id_]
            if edition.in_force and any(is_newer(versions[each], edition) for each in now):
                edition = replace(edition, status="superseded")
            settled[id_] = replace(edition, set_aside=aside, chosen_for=words if aside else "")
    documents = by_document(query.passages)
    for id_, edition in settled.items():
        settled[id_] = with_sections_chosen(edition, documents[id_], cues)
    passages = (p for p in query.passages if p.document_id in settled)
    return replace(
        query, passages=tuple(replace(p, edition=settled[p.document_id]) for p in passages)
    )


def is_set_aside(query: Query) -> Callable[[str, int | None], bool]:
    """A test of a place in a document."""
    editions = {passage.document_id: passage.edition for passage in query.passages}
    ids = {id_ for edition in editions.values() for id_ in edition.set_aside}
    return lambda id_, start: id_ in ids or (id_ in editions and editions[id_].skips(start))


def _named_by(question: str, versions: Mapping[str, Edition], kept: Iterable[str]) -> list[str]:
    """A question about Acme keeps Acme's document, even if it was taken for another's version."""
    unmet = terms_of(question).difference(*(versions[id_].words for id_ in kept))
    return [id_ for id_, edition in versions.items() if unmet & (edition.parties | edition.place)]
