"""What the integrations share."""

from collections.abc import Iterator, Sequence
from typing import Any

from zoomqa.documents.document import Document
from zoomqa.pipeline.api import EvidenceSelector


def excerpts(
    selector: EvidenceSelector, question: str, texts: Sequence[str | None]
) -> Iterator[tuple[int, str, dict[str, Any]]]:
    """For each sentence that is picked: the number of its text, the sentence, and where it is."""
    documents = [
        Document(str(number), text)
        for number, text in enumerate(texts)
        if text and any(map(str.isalnum, text))
    ]
    for e in selector.select(question, *documents) if documents else []:
        place = {"evidence_start": e.start, "evidence_end": e.end, "relevance_score": e.score}
        yield int(e.document_id), e.text, place
