"""A Haystack component."""

from haystack import Document, component

from zoomqa.integrations.excerpts import excerpts
from zoomqa.pipeline.api import EvidenceSelector


@component
class ZoomQASelector:
    """Goes where a ranker would, and gives the few sentences that answer the query."""

    def __init__(self, model: str | None = None, sentences: int | None = None) -> None:
        self.model, self.sentences = model, sentences
        self._selector: EvidenceSelector | None = None

    def warm_up(self) -> None:
        self._selector = self._selector or EvidenceSelector(self.model, sentences=self.sentences)

    @component.output_types(documents=list[Document])
    def run(self, query: str, documents: list[Document]) -> dict[str, list[Document]]:
        self.warm_up()
        assert self._selector
        found = excerpts(self._selector, query, [document.content for document in documents])
        return {
            "documents": [
                Document(
                    content=text,
                    score=place.pop("relevance_score"),
                    meta=documents[n].meta | place | {"source_id": documents[n].id},
                )
                for n, text, place in found
            ]
        }
