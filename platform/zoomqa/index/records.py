"""From documents and files of pairs to the records of an index."""

from collections.abc import Iterator
from pathlib import Path

from zoomqa.causal.recogniser import Recogniser
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.tables import read_table
from zoomqa.documents.document import Document
from zoomqa.documents.passage import Passage
from zoomqa.index.scoring import index_terms
from zoomqa.index.store import Record

_WINDOW_SENTENCES = 5
_WINDOW_STEP = 3


def document_source(document_id: str) -> str:
    return f"document:{document_id}"


def document_records(document: Document, recogniser: Recogniser) -> list[Record]:
    source = document_source(document.id)
    sentences = Passage.whole(document).regions(chunk_words=0)
    terms = [index_terms(sentence.text) for sentence in sentences]
    records = []
    for first in range(0, max(len(sentences) - _WINDOW_SENTENCES + _WINDOW_STEP, 1), _WINDOW_STEP):
        if window := sentences[first : first + _WINDOW_SENTENCES]:
            body = {
                "document_id": document.id,
                "start": window[0].start,
                "text": document.text[window[0].start : window[-1].end],
                "landmarks": [sentence.landmarks[0] for sentence in window],
            }
            window_terms = (term for each in terms[first : first + len(window)] for term in each)
            records.append(Record.of("passage", source, window_terms, body))
    return records + relation_records(Passage.whole(document), sentences, recogniser)


def relation_records(
    passage: Passage, sentences: list[Passage], recogniser: Recogniser
) -> list[Record]:
    spans = [(s.start - passage.start, s.end - passage.start) for s in sentences]
    source = document_source(passage.document_id)
    relations = recogniser.find(passage.text, spans)
    return list(dict.fromkeys(_relation(source, r.cause, r.effect) for r in relations))


def pair_records(path: Path, source: str) -> Iterator[Record]:
    seen = set()
    for row in read_table(path, [["cause"], ["effect"]]):
        record = _relation(source, row.text("cause"), row.text("effect"))
        if record.key not in seen:
            seen.add(record.key)
            yield record
    if not seen:
        raise ZoomQAError(f"{path}: holds no cause-effect pairs")


def _relation(source: str, cause: str, effect: str) -> Record:
    body = {"cause": " ".join(cause.split()), "effect": " ".join(effect.split())}
    return Record.of("relation", source, index_terms(effect), body)
