"""Short answers, with their evidence, to questions about long documents.

The names in `__all__` are the public API. Everything below this module may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zoomqa.causal.recogniser import Recogniser
    from zoomqa.core.answer import Answer, Reading
    from zoomqa.core.errors import ZoomQAError
    from zoomqa.data.datasets import load_dataset
    from zoomqa.documents.document import Document
    from zoomqa.documents.query import Query
    from zoomqa.documents.reading.sources import read_documents
    from zoomqa.index.index import Index
    from zoomqa.metrics.report import evaluate
    from zoomqa.pipeline.api import EvidenceSelector, ZoomQA
    from zoomqa.readers.base import Reader
    from zoomqa.reviews.api import Review, review
    from zoomqa.selectors.base import Ranking, Selector

__all__ = [
    "Answer",
    "Document",
    "EvidenceSelector",
    "Index",
    "Query",
    "Ranking",
    "Reader",
    "Reading",
    "Recogniser",
    "Review",
    "Selector",
    "ZoomQA",
    "ZoomQAError",
    "evaluate",
    "load_dataset",
    "read_documents",
    "review",
]

_MODULES = {
    "Answer": "core.answer",
    "Document": "documents.document",
    "EvidenceSelector": "pipeline.api",
    "Index": "index.index",
    "Recogniser": "causal.recogniser",
    "Reader": "readers.base",
    "Reading": "core.answer",
    "Query": "documents.query",
    "Ranking": "selectors.base",
    "Review": "reviews.api",
    "Selector": "selectors.base",
    "ZoomQA": "pipeline.api",
    "ZoomQAError": "core.errors",
    "evaluate": "metrics.report",
    "load_dataset": "data.datasets",
    "read_documents": "documents.reading.sources",
    "review": "reviews.api",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that `zoomqa --help` doesn't wait for NLTK or torch."""
    if name not in _MODULES:
        raise AttributeError(f"module 'zoomqa' has no attribute {name!r}")
    return getattr(import_module(f"zoomqa.{_MODULES[name]}"), name)
