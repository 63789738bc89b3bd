"""Two pretrained judges of whether a passage answers a question. Both read English only."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open

from zoomqa.core.cancellation import on_threads
from zoomqa.core.files import replacing
from zoomqa.pretrained import hub, int8
from zoomqa.pretrained.engine import ctranslate2

RETRIEVAL_ENCODER = "intfloat/e5-small-v2"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_MAX_TOKENS = 256


class RetrievalEncoder:
    """Vectors of length one. A passage's doesn't depend on the question, so it can be kept."""

    def __init__(self, threads: int | None = None) -> None:
        self._tokenizer, self._model = _load(RETRIEVAL_ENCODER, threads)
        self.fingerprint = int8.converted(RETRIEVAL_ENCODER).name

    def questions(self, texts: Sequence[str]) -> np.ndarray:
        return self._vectors([f"query: {text}" for text in texts])

    def passages(self, texts: Sequence[str]) -> np.ndarray:
        return self._vectors([f"passage: {text}" for text in texts])

    def _vectors(self, texts: Sequence[str]) -> np.ndarray:
        """Each by itself: in a batch, a text's int8 vector would depend on its neighbours."""
        return np.stack(on_threads(self._vector, texts, self._model.num_encoders))

    def _vector(self, text: str) -> np.ndarray:
        states = self._model.forward_batch([self._tokenizer.encode(text).tokens]).last_hidden_state
        mean = int8.as_numpy(states)[0].mean(axis=0)
        return mean / np.linalg.norm(mean)


class CrossEncoder:
    """Reads a question and a passage together. Its logits run from about -11 to 11."""

    def __init__(self, threads: int | None = None) -> None:
        self._tokenizer, self._model = _load(CROSS_ENCODER, threads)
        self._classifier = np.load(classifier_file())

    def logits(self, question: str, passages: Sequence[str]) -> np.ndarray:
        def logit(passage: str) -> float:
            pair = self._tokenizer.encode(question, passage)
            output = self._model.forward_batch([pair.tokens], token_type_ids=[pair.type_ids])
            return np.append(int8.as_numpy(output.pooler_output)[0], 1) @ self._classifier

        return np.array(on_threads(logit, passages, self._model.num_encoders))


def classifier_file() -> Path:
    """The weights and then the bias of the last layer, which CTranslate2 leaves out."""
    path = int8.converted(CROSS_ENCODER) / "classifier.npy"
    if not path.exists():
        with safe_open(hub.fetch(CROSS_ENCODER) / "model.safetensors", "numpy") as weights:
            layer = [weights.get_tensor(f"classifier.{name}") for name in ("weight", "bias")]
        with replacing(path) as scratch:
            np.save(scratch, np.append(*layer))
    return path


def _load(name: str, threads: int | None) -> tuple:
    tokenizer, model = int8.load(name, ctranslate2.Encoder, threads, unfit="can't be loaded")
    tokenizer.enable_truncation(_MAX_TOKENS)
    return tokenizer, model
