"""BM25 for passages and Lucene's classic tf-idf for relations, rounded as OpenSearch rounds them.

A record's score is the sum, over the question's terms, of a term's weight times its impact in that
record. An impact depends on its record alone, so adding a document changes no other's postings.
"""

import logging
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from zoomqa.index.store import Kind, Record, Search
from zoomqa.text.words import content_terms

logger = logging.getLogger(__name__)

_K1, _B = 1.2, 0.75
_USUAL_TERMS = 70  # A passage's length, in place of the collection's mean.
SCRIPTS = {
    "passage": f"return query.boost * (float) (doc.freq * ({_K1} + 1)"
    f" / (doc.freq + {_K1} * (1 - {_B} + {_B} * doc.length / {_USUAL_TERMS})));",
    "relation": "return query.boost * (float) (Math.sqrt(doc.freq) / Math.sqrt(doc.length));",
}
MAX_QUERY_TERMS = 1000  # OpenSearch refuses a query of over 1,024.
_MAX_TERM_CHARACTERS = 100  # Its whitespace analyzer would split a much longer one.

# One for each record that holds a term.
POSTING = np.dtype([("number", "<u4"), ("impact", "<f4"), ("key", "<i8")])
RANKED = np.dtype([("number", "<i8"), ("score", "<f4"), ("key", "<i8")])

Weighted = tuple[np.float32, np.ndarray]  # A term's weight and its postings.


def index_terms(text: str) -> list[str]:
    return [term[:_MAX_TERM_CHARACTERS] for term in content_terms(text)]


def query_terms(question: str) -> list[str]:
    terms = list(dict.fromkeys(index_terms(question)))
    if len(terms) <= MAX_QUERY_TERMS:
        return terms
    half = MAX_QUERY_TERMS // 2
    logger.warning(
        "searching with the first and last %d of the question's %d terms", half, len(terms)
    )
    return terms[:half] + terms[-half:]


def weight(kind: Kind, frequency: int, total: int) -> np.float32:
    """The idf of a term that is in `frequency` of the `total` records that have any term."""
    if kind == "passage":
        return np.float32(math.log1p((total - frequency + 0.5) / (frequency + 0.5)))
    return np.float32(math.log((total + 1) / (frequency + 1)) + 1)


def weights(
    kind: Kind, search: Search, frequencies: Mapping[str, int], total: int
) -> list[dict[str, np.float32]]:
    """For each term, its weight and its variants', of those that any record holds.

    A record scores by the best that it has of each such group.
    """
    groups = []
    for term in search.terms:
        factors, least = {term: 1, **search.variants.get(term, {})}, frequencies[term]
        group = {
            each: np.float32(factor) * weight(kind, max(frequencies[each], least), total)
            for each, factor in factors.items()
            if frequencies[each]
        }
        if group:
            groups.append(group)
    return groups


def invert(kind: Kind, records: Sequence[tuple[int, Record]]) -> dict[str, np.ndarray]:
    """The postings of each term, from records with their numbers."""
    places: dict[str, array[int]] = defaultdict(lambda: array("i"))  # A row, a count, a row...
    lengths = np.zeros(len(records))
    for row, (_, record) in enumerate(records):
        terms = record.terms.split()
        lengths[row] = _stored_length(len(terms))
        for term, count in Counter(terms).items():
            places[term].extend((row, count))
    rows, counts = np.frombuffer(b"".join(places.values()), np.intc).reshape(-1, 2).T
    postings = blank_postings(records)[rows]
    postings["impact"] = _impacts(kind, counts, lengths[rows])
    ends = np.cumsum([len(each) // 2 for each in places.values()], dtype=int)
    return dict(zip(places, np.split(postings, ends), strict=False))


def blank_postings(records: Iterable[tuple[int, Record]]) -> np.ndarray:
    return np.array([(number, 0, record.key) for number, record in records], POSTING)


def best_of(weighted: Sequence[Weighted]) -> Weighted:
    """Several terms as one, with each record's best posting."""
    if len(weighted) == 1:
        return weighted[0]
    postings = np.concatenate([postings for _, postings in weighted])
    postings["impact"] = np.concatenate([weight * own["impact"] for weight, own in weighted])
    order = np.argsort(-postings["impact"])
    _, firsts = np.unique(postings["number"][order], return_index=True)
    return np.float32(1), postings[order[firsts]]


def scored(weighted: Sequence[Weighted]) -> np.ndarray:
    """The records' scores, from each term's weight and postings."""
    if not weighted:
        return np.zeros(0, RANKED)
    numbers = np.concatenate([postings["number"] for _, postings in weighted])
    first = numbers.min()
    parts = np.concatenate([weight * postings["impact"] for weight, postings in weighted])
    scores = np.bincount(numbers - first, weights=parts).astype(np.float32)
    keys = np.zeros(len(scores), np.int64)
    keys[numbers - first] = np.concatenate([postings["key"] for _, postings in weighted])
    kept = np.flatnonzero(scores > 0)
    return np.asarray(np.rec.fromarrays([kept + first, scores[kept], keys[kept]], RANKED), RANKED)


def best(ranked: np.ndarray, limit: int) -> np.ndarray:
    """Of equal scores, the lowest key comes first."""
    if len(ranked) > limit:
        ranked = ranked[ranked["score"] >= np.partition(ranked["score"], -limit)[-limit]]
    return ranked[np.lexsort((ranked["key"], -ranked["score"]))[:limit]]


def _impacts(kind: Kind, counts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    if kind == "passage":
        return counts * (_K1 + 1) / (counts + _K1 * (1 - _B + _B * lengths / _USUAL_TERMS))
    return np.sqrt(counts) / np.sqrt(lengths)


def _stored_length(length: int) -> int:
    """Lucene keeps a field's length in one byte: exactly up to 24, then to four binary digits."""
    if length < 24:
        return length
    shift = max((length - 24).bit_length() - 4, 0)
    return 24 + ((length - 24) >> shift << shift)
