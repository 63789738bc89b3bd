"""A LangChain document compressor."""

from collections.abc import Sequence
from functools import cached_property

from langchain_core.callbacks import Callbacks
from langchain_core.documents import BaseDocumentCompressor, Document

from zoomqa.integrations.excerpts import excerpts
from zoomqa.pipeline.api import EvidenceSelector


class ZoomQACompressor(BaseDocumentCompressor):
    """Cuts documents down to the few sentences that answer the query, in reading order."""

    model: str | None = None
    sentences: int | None = None

    @cached_property
    def selector(self) -> EvidenceSelector:
        return EvidenceSelector(self.model, sentences=self.sentences)

    def compress_documents(
        self, documents: Sequence[Document], query: str, callbacks: Callbacks | None = None
    ) -> list[Document]:
        found = excerpts(self.selector, query, [document.page_content for document in documents])
        return [Document(text, metadata=documents[n].metadata | place) for n, text, place in found]
