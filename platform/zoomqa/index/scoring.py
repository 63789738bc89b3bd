"""Lucene's classic tf-idf, computed as OpenSearch computes it, roundings included."""

import logging
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from zoomqa.text.words import content_terms

logger = logging.getLogger(__name__)

WEIGHT_SCRIPT = (
    "return query.boost * (Math.log((field.docCount + 1.0) / (term.docFreq + 1.0)) + 1.0);"
)
SCORE_SCRIPT = "return weight * Math.sqrt(doc.freq) / Math.sqrt(doc.length);"
MAX_QUERY_TERMS = 1000  # OpenSearch refuses a query of over 1,024.
_MAX_TERM_CHARACTERS = 100  # Its whitespace analyzer would split a much longer one.

Postings = tuple[np.ndarray, np.ndarray]  # The records that hold a term, and its score in each.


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


def invert(records: Iterable[Sequence[str]]) -> dict[str, Postings]:
    """Records are numbered from zero, in the order given."""
    numbers: dict[str, array[int]] = defaultdict(lambda: array("i"))
    counts: dict[str, array[int]] = defaultdict(lambda: array("i"))
    lengths = array("i")
    for number, terms in enumerate(records):
        lengths.append(_stored_length(len(terms)))
        for term, count in Counter(terms).items():
            numbers[term].append(number)
            counts[term].append(count)
    roots = np.sqrt(lengths)
    total = np.count_nonzero(roots)
    postings = {}
    for term in numbers:
        holders = np.array(numbers[term], dtype=np.int32)
        weight = math.log((total + 1) / (len(holders) + 1)) + 1
        scores = weight * np.sqrt(counts[term]) / roots[holders]
        postings[term] = holders, scores.astype(np.float32)
    return postings


def best(postings: Sequence[Postings], limit: int, theta: float) -> list[tuple[int, float]]:
    """The best records that score above `theta`. Of equals, the lowest number comes first."""
    if not postings:
        return []
    holders, parts = (np.concatenate(column) for column in zip(*postings, strict=True))
    totals = np.bincount(holders, weights=parts).astype(np.float32)
    kept = np.flatnonzero(totals > np.float32(theta))
    if len(kept) > limit:
        kept = kept[totals[kept] >= np.partition(totals[kept], -limit)[-limit]]
    ranked = kept[np.argsort(-totals[kept], kind="stable")[:limit]]
    return [(int(number), float(totals[number])) for number in ranked]


def _stored_length(length: int) -> int:
    """Lucene keeps a field's length in one byte: exactly up to 24, then to four binary digits."""
    if length < 24:
        return length
    shift = max((length - 24).bit_length() - 4, 0)
    return 24 + ((length - 24) >> shift << shift)
