"""What a retrieval encoder and a cross-encoder make of passages."""

from collections.abc import Sequence

import numpy as np

from zoomqa.core.caches import bounded_cache
from zoomqa.pretrained.relevance import CrossEncoder, RetrievalEncoder
from zoomqa.selectors.vector_cache import VectorCache

_KEPT_VECTORS = 20_000


class Relevance:
    def __init__(self, threads: int | None = None) -> None:
        self._encoder, self._cross_encoder = RetrievalEncoder(threads), CrossEncoder(threads)
        memory = bounded_cache(_KEPT_VECTORS, lambda vector: 1)
        self._cache = VectorCache(memory, ("passage", self._encoder.fingerprint), np.float32)

    def question_vectors(self, questions: Sequence[str]) -> np.ndarray:
        return self._encoder.questions(questions)

    def passage_vectors(self, texts: Sequence[str]) -> np.ndarray:
        return np.stack(self._cache.get(texts, self._encoder.passages))

    def logits(self, question: str, texts: Sequence[str]) -> np.ndarray:
        return self._cross_encoder.logits(question, texts)
