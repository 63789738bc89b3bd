"""What a retrieval encoder and a cross-encoder make of passages."""

from collections.abc import Sequence
from threading import Lock

import numpy as np

from zoomqa.core import disk_cache
from zoomqa.core.caches import bounded_cache
from zoomqa.pretrained.relevance import CrossEncoder, RetrievalEncoder

_KEPT_VECTORS = 20_000


class Relevance:
    def __init__(self, threads: int | None = None) -> None:
        self._encoder, self._cross_encoder = RetrievalEncoder(threads), CrossEncoder(threads)
        self._vectors = bounded_cache(_KEPT_VECTORS, lambda vector: 1)
        self._lock = Lock()

    def question_vectors(self, questions: Sequence[str]) -> np.ndarray:
        return self._encoder.questions(questions)

    def passage_vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Each text is encoded once."""
        key = ("passage", self._encoder.fingerprint)
        with self._lock:
            found = {text: self._vectors[text] for text in texts if text in self._vectors}
        for text in texts:
            if text not in found and (kept := disk_cache.get(*key, text)):
                found[text] = np.frombuffer(kept, np.float32)
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            for text, vector in zip(missing, self._encoder.passages(missing), strict=True):
                found[text] = vector
                disk_cache.put(vector.tobytes(), *key, text)
        with self._lock:
            self._vectors.update(found)
        return np.stack([found[text] for text in texts])

    def logits(self, question: str, texts: Sequence[str]) -> np.ndarray:
        return self._cross_encoder.logits(question, texts)
