"""Token vectors from a frozen pretrained encoder. A region's don't depend on the question."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from zoomqa.pretrained import int8
from zoomqa.pretrained.engine import ctranslate2

_MAX_TOKENS = 254  # Sentence encoders are trained on 256 at most. Longer texts go in pieces.
_BATCH_TOKENS = 768


@dataclass(frozen=True)
class Encoded:
    tokens: list[str]
    vectors: np.ndarray  # Shape: (tokens, dimensions). Each has length one.
    mean: np.ndarray  # The sentence vector, also of length one. Shape: (dimensions,).


class TokenEncoder:
    def __init__(self, name: str, *, threads: int | None = None) -> None:
        self._tokenizer, self._model = int8.load(
            name, ctranslate2.Encoder, threads, unfit="can't be the encoder, which is BERT-like"
        )

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        groups = [self._pieces(text) for text in texts]
        states = iter(self._states([piece for group in groups for piece in group]))
        encoded = []
        for group in groups:
            vectors = np.concatenate([next(states) for _ in group])
            tokens = [token for piece in group for token in piece]
            encoded.append(Encoded(tokens, _unit(vectors), _unit(vectors.mean(axis=0))))
        return encoded

    def _pieces(self, text: str) -> list[list[str]]:
        encoding = self._tokenizer.encode(" ".join(text.split()), add_special_tokens=False)
        encoding.truncate(_MAX_TOKENS)
        return [self._tokenizer.post_process(p).tokens for p in [encoding, *encoding.overflowing]]

    def _states(self, pieces: list[list[str]]) -> list[np.ndarray]:
        """Batches pieces of like length, and has all the batches in flight at once."""
        batches: list[list[int]] = []
        for number in sorted(range(len(pieces)), key=lambda number: len(pieces[number])):
            if not batches or (len(batches[-1]) + 1) * len(pieces[number]) > _BATCH_TOKENS:
                batches.append([])
            batches[-1].append(number)
        states = {}
        with ThreadPoolExecutor(self._model.num_encoders) as pool:
            outputs = pool.map(self._forward, ([pieces[n] for n in batch] for batch in batches))
            for batch, padded in zip(batches, outputs, strict=True):
                states.update({n: padded[row, : len(pieces[n])] for row, n in enumerate(batch)})
        return [states[number] for number in range(len(pieces))]

    def _forward(self, batch: list[list[str]]) -> np.ndarray:
        states = self._model.forward_batch(batch).last_hidden_state
        return np.array(states.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
