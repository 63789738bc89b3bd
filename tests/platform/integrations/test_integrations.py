import haystack
import langchain_core.documents
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
from haystack.document_stores.in_memory import InMemoryDocumentStore

from support import STORY
from zoomqa.integrations.haystack import ZoomQASelector
from zoomqa.integrations.langchain import ZoomQACompressor

QUESTION = "Why did the first train arrive late?"
TEXTS = {"blank": " ", "other": "The train to Oslo is blue.", "story": STORY.read_text()}


def check(found):
    assert len(found) == 4
    assert any("geese" in text for text, _ in found)
    for text, meta in found:
        assert TEXTS[meta["name"]][meta["evidence_start"] : meta["evidence_end"]] == text


def test_langchain():
    documents = [
        langchain_core.documents.Document(t, metadata={"name": n}) for n, t in TEXTS.items()
    ]
    compressor = ZoomQACompressor(sentences=4)
    check(
        [(d.page_content, d.metadata) for d in compressor.compress_documents(documents, QUESTION)]
    )
    assert compressor.compress_documents([], QUESTION) == []


def test_haystack():
    store = InMemoryDocumentStore()
    store.write_documents(
        [haystack.Document(content=t, meta={"name": n}) for n, t in TEXTS.items()]
    )
    pipeline = haystack.Pipeline()
    pipeline.add_component("retriever", InMemoryBM25Retriever(store))
    pipeline.add_component("selector", ZoomQASelector(sentences=4))
    pipeline.connect("retriever", "selector")
    found = pipeline.run({"query": QUESTION})["selector"]["documents"]
    check([(document.content, document.meta) for document in found])
    saved = pipeline.to_dict()["components"]["selector"]["init_parameters"]
    assert saved == {"model": None, "sentences": 4}
