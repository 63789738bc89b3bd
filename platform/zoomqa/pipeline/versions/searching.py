"""The editions of the documents that a search found, and the versions of them that it missed."""

from dataclasses import replace

from zoomqa.core.errors import IndexUnavailableError, ZoomQAError
from zoomqa.documents.editions.edition import Edition
from zoomqa.documents.editions.reading import edition_of
from zoomqa.documents.passage import Passage
from zoomqa.documents.query import Query
from zoomqa.index.index import Index
from zoomqa.pipeline.versions.choosing import by_document, chosen
from zoomqa.pipeline.versions.kinship import families

_FOLLOWED = 2  # The best documents, whose other versions are sought.
_MOST_OPENED = 12  # Of the documents that each such search brings.
_WINDOWS = 60
_WHOLE_CHARACTERS = 300_000


def chosen_in(index: Index, query: Query, *, whole: bool) -> Query:
    """The new version may say it in other words, or old ones may have crowded it out."""
    found = by_document(query.passages)
    texts = {id_: _text_of(index, id_, passages) for id_, passages in found.items()}
    editions = {id_: edition_of(text[0]) for id_, text in texts.items()}
    best = list(editions.values())[:_FOLLOWED]
    for edition in {each.name: each for each in best if _may_have_versions(each)}.values():
        sought = replace(query, question=f"{edition.title} {query.question}")
        more = by_document(index._places_to_look([sought], _WINDOWS, whole=False)[0])
        for id_ in [id_ for id_ in more if id_ not in texts][:_MOST_OPENED]:
            found[id_], texts[id_] = more[id_], _text_of(index, id_, more[id_])
            editions[id_] = edition_of(texts[id_][0])
    places = {passage.document_id: found[passage.document_id] for passage in query.passages}
    for family in families(editions):
        if first := [id_ for id_ in family if id_ in places]:
            is_whole = whole and any(found[id_] == texts[id_] for id_ in first)
            for id_ in family:
                fits = sum(len(passage.text) for passage in texts[id_]) <= _WHOLE_CHARACTERS
                places[id_] = texts[id_] if is_whole and fits else found[id_]
    passages = tuple(passage for own in places.values() for passage in own)
    return chosen(replace(query, passages=passages), {id_: editions[id_] for id_ in places})


def _may_have_versions(edition: Edition) -> bool:
    is_dated = edition.when and (edition.is_effective or edition.kind == "standing")
    return bool(is_dated or edition.version or edition.status or edition.possible_status)


def _text_of(index: Index, document_id: str, found: list[Passage]) -> list[Passage]:
    try:
        return index.text_of(document_id)
    except IndexUnavailableError:
        raise
    except ZoomQAError:  # It has been changed or removed since the search.
        return found
