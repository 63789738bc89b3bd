"""The data sets that training takes. With an index, a question need name no document."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from zoomqa.core.batches import batched
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.datasets import load_dataset, require_answers
from zoomqa.data.examples import NO_DOCUMENT, Example
from zoomqa.documents.splitting.passage import Passage
from zoomqa.index.index import Index, open_index
from zoomqa.text.questions import without_verdict
from zoomqa.text.words import content_terms

logger = logging.getLogger("zoomqa.train")

_WINDOWS = 30
_BATCH_QUESTIONS = 64
_LEAST_SHARE = 0.5  # Of an answer's terms, for a passage to hold it.


def load_splits(
    train: str, val: str, *, unanswerable: bool, index: str | None
) -> tuple[list[Example], list[Example]]:
    return (
        load_examples(train, unanswerable=unanswerable, index=index),
        load_examples(val, unanswerable=unanswerable, index=index),
    )


def load_examples(location: str, *, unanswerable: bool, index: str | None) -> list[Example]:
    opened = open_index(index)
    examples = load_dataset(
        location,
        need_documents=not opened,
        unanswerable=unanswerable,
        holder=opened.document if opened else None,
    )
    if opened:
        examples = _with_documents(examples, opened, location)
    require_answers(examples, location)
    return examples


def _with_documents(examples: Sequence[Example], index: Index, location: str) -> list[Example]:
    """Each that names none gets the whole document in which a search finds its answer."""
    document, found = cache(index.document), {}
    for batch in batched([e for e in examples if e.document is NO_DOCUMENT], _BATCH_QUESTIONS):
        results = index.passages([example.question for example in batch], limit=_WINDOWS)
        for example, passages in zip(batch, results, strict=True):
            if document_id := _holder_of(example.answers, passages):
                found[example.id] = replace(example, document=document(document_id))
    kept = [e for e in (found.get(e.id, e) for e in examples) if e.document is not NO_DOCUMENT]
    if not kept:
        raise ZoomQAError(f"{location}: a search of the index finds the answer to no question")
    if left_out := len(examples) - len(kept):
        logger.warning(
            "%s: left out %d questions whose answer a search of the index doesn't find",
            location,
            left_out,
        )
    return kept


def _holder_of(answers: Sequence[str], passages: Sequence[Passage]) -> str | None:
    """Of equals, the search's best. So it is for no answer, and for a bare yes or no."""
    wanted = [terms for each in answers if (terms := set(content_terms(without_verdict(each))))]
    shares: dict[str, float] = defaultdict(float)
    for passage in passages:
        held = set(content_terms(passage.text))
        share = max((len(terms & held) / len(terms) for terms in wanted), default=1)
        shares[passage.document_id] = max(shares[passage.document_id], share)
    best = max(shares, key=shares.__getitem__, default=None)
    return best if best and shares[best] >= _LEAST_SHARE else None
