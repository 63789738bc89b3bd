"""Token vectors from a frozen pretrained encoder. A region's don't depend on the question."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zoomqa.core.cancellation import on_threads
from zoomqa.pretrained import int8
from zoomqa.pretrained.engine import ctranslate2

_MAX_TOKENS = 254  # Sentence encoders are trained on 256 at most. Longer texts go in pieces.


@dataclass(frozen=True)
class Encoded:
    tokens: list[str]
    vectors: np.ndarray  # Shape: (tokens, dimensions). Each has length one.
    mean: np.ndarray  # The sentence vector, also of length one. Shape: (dimensions,).


class TokenEncoder:
    def __init__(self, name: str, *, threads: int | None = None) -> None:
        self.tokenizer, self._model = int8.load(
            name, ctranslate2.Encoder, threads, unfit="can't be the encoder, which is BERT-like"
        )
        self.fingerprint = int8.converted(name).name

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        """Each by itself: in a batch, a text's int8 vectors would depend on its neighbours."""
        return on_threads(self._encode, texts, self._model.num_encoders)

    def _encode(self, text: str) -> Encoded:
        encoding = self.tokenizer.encode(" ".join(text.split()), add_special_tokens=False)
        encoding.truncate(_MAX_TOKENS)
        pieces = [self.tokenizer.post_process(p).tokens for p in [encoding, *encoding.overflowing]]
        vectors = np.concatenate([self._forward(piece) for piece in pieces])
        tokens = [token for piece in pieces for token in piece]
        return Encoded(tokens, unit(vectors), unit(vectors.mean(axis=0)))

    def _forward(self, tokens: list[str]) -> np.ndarray:
        states = self._model.forward_batch([tokens]).last_hidden_state
        return int8.as_numpy(states)[0]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
