"""Which of the windows that a search found come first, and which documents are likeliest."""

from collections import defaultdict
from collections.abc import Sequence

import regex

from zoomqa.index.records import title_of
from zoomqa.index.store import Hit
from zoomqa.text.questions import names_in
from zoomqa.text.words import FUNCTION_WORDS, stem

CANDIDATES = 100  # Windows that are ranked again.

_WORD = regex.compile(r"[\p{L}\p{N}]+")
_NAME_WORTH = 0.25
_POWER = 7  # So high that a document's best window decides, and the others add a little.
_MOST_DOCUMENTS = 6
_LEAST_SHARE = 0.75  # Of the best document's score.


def named_first(question: str, hits: Sequence[Hit]) -> list[Hit]:
    """A name in the question favours the files of that name over those that only mention it."""
    names = _stems(" ".join(names_in(question)))
    shared = {
        id_: len(names & _stems(title_of(id_, {})))
        for id_ in {hit.body["document_id"] for hit in hits}
    }
    raised = [
        hit._replace(score=hit.score * (1 + _NAME_WORTH * shared[hit.body["document_id"]]))
        for hit in hits
    ]
    return sorted(raised, key=lambda hit: -hit.score)


def likeliest_documents(hits: Sequence[Hit]) -> list[str]:
    """Their ids, the best first."""
    sums: dict[str, float] = defaultdict(float)
    for hit in hits:
        sums[hit.body["document_id"]] += hit.score**_POWER
    best = sorted(sums, key=lambda id_: -sums[id_])[:_MOST_DOCUMENTS]
    return [id_ for id_ in best if sums[id_] >= _LEAST_SHARE**_POWER * sums[best[0]]]


def _stems(text: str) -> set[str]:
    """Not `content_terms`, which would need MeCab for one file with a Japanese name."""
    return {stem(word) for word in _WORD.findall(text.lower()) if word not in FUNCTION_WORDS}
