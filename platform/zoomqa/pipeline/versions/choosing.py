"""Gives each passage its document's edition, and sets aside the versions that aren't meant."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from zoomqa.documents.editions.edition import Edition
from zoomqa.documents.editions.marks import terms_of
from zoomqa.documents.editions.reading import edition_of
from zoomqa.documents.query import Query
from zoomqa.documents.splitting.passage import Passage
from zoomqa.pipeline.versions.kinship import families, is_newer
from zoomqa.pipeline.versions.sections import with_sections_chosen
from zoomqa.pipeline.versions.wishes import current, wanted, wishes_of


def by_document(passages: Iterable[Passage]) -> dict[str, list[Passage]]:
    documents: dict[str, list[Passage]] = {}
    for passage in passages:
        documents.setdefault(passage.document_id, []).append(passage)
    return documents


def chosen_among_named(query: Query) -> Query:
    documents = by_document(query.passages)
    return chosen(query, {id_: edition_of(own[0]) for id_, own in documents.items()})


def chosen(query: Query, editions: Mapping[str, Edition]) -> Query:
    """`editions` has one for each document of the query."""
    wishes = wishes_of(query.question, [passage.text for passage in query.passages])
    settled = dict(editions)
    for family in families(editions):
        kept = wanted(family, wishes)
        kept |= dict.fromkeys(_named_by(query.question, family, kept), "")
        aside, now = tuple(id_ for id_ in family if id_ not in kept), current(family)
        for id_ in aside:
            del settled[id_]
        for id_, words in kept.items():
            edition = family[id_]
            if edition.in_force and any(is_newer(family[each], edition) for each in now):
                edition = replace(edition, status="superseded")
            settled[id_] = replace(edition, set_aside=aside, chosen_for=words if aside else "")
    documents = by_document(query.passages)
    for id_, edition in settled.items():
        settled[id_] = with_sections_chosen(edition, documents[id_], wishes)
    passages = (p for p in query.passages if p.document_id in settled)
    return replace(
        query, passages=tuple(replace(p, edition=settled[p.document_id]) for p in passages)
    )


def is_set_aside(query: Query) -> Callable[[str, int | None], bool]:
    """A test of a place in a document."""
    editions = {passage.document_id: passage.edition for passage in query.passages}
    ids = {id_ for edition in editions.values() for id_ in edition.set_aside}
    return lambda id_, start: id_ in ids or (id_ in editions and editions[id_].skips(start))


def _named_by(question: str, family: Mapping[str, Edition], kept: Iterable[str]) -> list[str]:
    """A question about Acme keeps Acme's document, even if it was taken for another's version."""
    unmet = terms_of(question).difference(*(family[id_].words for id_ in kept))
    return [id_ for id_, edition in family.items() if unmet & (edition.parties | edition.place)]
