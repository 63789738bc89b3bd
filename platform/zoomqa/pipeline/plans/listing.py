"""Which documents mention something. Every one is searched for the words, and no reader is used."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from zoomqa.core.answer import Answer
from zoomqa.documents.query import Query
from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.splitting.regions import Region
from zoomqa.pipeline.plans.base import Plan, declined, looked_up
from zoomqa.pipeline.read import Answerer
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.pipeline.select import Candidate, Selection
from zoomqa.pipeline.support import evidence_of
from zoomqa.pipeline.versions.choosing import by_document
from zoomqa.selectors.base import Selector
from zoomqa.text.signs import spelt_out
from zoomqa.text.words import content_terms, is_negated, stem, words

MOST_LISTED = 200

_TOO_COMMON = "Those words are too common to list every document. Ask for rarer ones."
_ONLY_MENTIONS = "Documents can't be left out of a list. Ask which ones do mention something."


class Listing(Plan):
    def retrieve(self, retriever: Retriever, queries: Sequence[Query]) -> list[Query]:
        return [_retrieve(retriever, query) for query in queries]

    def select(self, selector: Selector, queries: Sequence[Query]) -> list[Selection]:
        return list(map(_select, queries))

    def read(self, answerer: Answerer, selections: Sequence[Selection]) -> list[Answer]:
        return [answerer.weighed(_answer(selection)) for selection in selections]


def _retrieve(retriever: Retriever, query: Query) -> Query:
    phrases = query.intent.marked(query.question)
    if not (phrases and all(map(content_terms, phrases))) or retriever.count_documents(query) < 2:
        return looked_up(retriever, query)
    if query.passages or not retriever.index:
        return query
    found = retriever.index.passages_with(phrases, query.scope)
    if found is None:
        return replace(query, intent=query.intent._replace(spans=()))
    return replace(query, passages=tuple(found))


def _select(query: Query) -> Selection:
    phrases, regions = query.intent.marked(query.question), list[Region]()
    for _, passages in sorted(by_document(query.passages).items()):
        places = [next(_mentions(passages, phrase), None) for phrase in phrases]
        if all(places) or _wants_any(query):
            own = {region.start: region for region in places if region}
            regions += [own[start] for start in sorted(own)]
    candidates = [Candidate(regions, evidence_of(regions))] if regions else []
    return Selection(query.question, candidates, [], intent=query.intent)


def _answer(selection: Selection) -> Answer:
    if not (phrases := selection.intent.marked(selection.question)):
        return declined(selection, _TOO_COMMON)
    if _leaves_out(selection.question, phrases):
        return declined(selection, _ONLY_MENTIONS)
    sought = (" or " if _wants_any(selection) else " and ").join(f'"{p}"' for p in phrases)
    if not selection.candidates:
        return declined(selection, f"No document has {sought}, though one may use other words.")
    (candidate,) = selection.candidates
    ids = list(dict.fromkeys(region.document_id for region in candidate.regions))
    listed, explanation = ids[:MOST_LISTED], f"the documents that have {sought}"
    if len(ids) > MOST_LISTED:
        explanation += f"; the first {MOST_LISTED} are listed"
    evidence = [each for each in candidate.evidence if each.document_id in listed]
    text = f"{len(ids):,} document{'s' * (len(ids) > 1)}: {'; '.join(listed)}"
    confidence = selection.intent.probability
    return Answer(selection.question, text, confidence, evidence, explanation=explanation)


def _leaves_out(question: str, phrases: Sequence[str]) -> bool:
    """A "not" may be part of what is sought, as in "not for resale"."""
    for phrase in phrases:
        question = question.replace(phrase, " ")
    return is_negated(question)


def _wants_any(asked: Query | Selection) -> bool:
    spans = asked.intent.spans
    return bool(spans) and "or" in words(asked.question[spans[0][1] : spans[-1][0]])


def _mentions(passages: Sequence[Passage], phrase: str) -> Iterator[Region]:
    """A name has no other endings, so "Stripe" is not "striped". Words and acronyms have."""
    form = stem if phrase.islower() or phrase.removesuffix("s").isupper() else str

    def spaced(text: str) -> str:
        return f" {' '.join(map(form, words(spelt_out(text))))} "

    wanted = spaced(phrase)
    for passage in passages:
        for region in passage.regions():
            if any(wanted in spaced(text) for text in (region.plain, *region.block.headings[-1:])):
                yield region
