"""A quick estimate of what the encoder would say of regions, from its static word vectors alone.

Each estimate is a least-squares line, fitted to the default encoder's values on training documents.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from tokenizers import Tokenizer

from zoomqa.pretrained.vectors import word_vectors
from zoomqa.selectors.encoder import unit
from zoomqa.selectors.semantic import QuestionTokens, Similarity, is_content

# The intercept and the slope.
_TOKEN_LINE = (0.08, 0.78)
_SENTENCE_LINE = (0.05, 0.79)
_CONTINUITY_LINE = (0.07, 0.82)
_SMALL_WORD_WEIGHT = 0.1


@dataclass(frozen=True)
class StaticEncoding:
    """Of consecutive regions."""

    words: np.ndarray  # The ids of the distinct tokens.
    tokens: np.ndarray  # Every token, as its place in `words`.
    sizes: np.ndarray  # Each region's number of tokens.
    means: np.ndarray  # Shape: (regions, dimensions).

    @cached_property
    def continuity(self) -> np.ndarray:
        return _linear(_CONTINUITY_LINE, (self.means[1:] * self.means[:-1]).sum(axis=1))


class StaticEncoder:
    def __init__(self, encoder: str, tokenizer: Tokenizer) -> None:
        self._table, self._tokenizer = word_vectors(encoder), tokenizer

    def encode(self, texts: Sequence[str]) -> StaticEncoding:
        encodings = [self._tokenizer.encode(text).ids for text in texts]
        words, tokens = np.unique(np.concatenate(encodings), return_inverse=True)
        sizes = np.array([len(ids) for ids in encodings])
        names = (self._tokenizer.id_to_token(word) or "" for word in words.tolist())
        weights = np.array([1 if is_content(name) else _SMALL_WORD_WEIGHT for name in names])
        weighted = self._vectors(words) * weights[:, None].astype(np.float32)
        sums = [weighted[own].sum(axis=0) for own in np.split(tokens, sizes.cumsum()[:-1])]
        return StaticEncoding(words, tokens, sizes, unit(np.stack(sums)))

    def compare(self, asked: QuestionTokens, regions: StaticEncoding) -> Similarity:
        question = self._vectors(np.array([self._tokenizer.token_to_id(t) for t in asked.tokens]))
        cosines = _linear(_TOKEN_LINE, question @ self._vectors(regions.words).T)[:, regions.tokens]
        cosine = _linear(_SENTENCE_LINE, regions.means @ unit(question.sum(axis=0)))
        return Similarity.of(cosines, regions.sizes, cosine)

    def _vectors(self, ids: np.ndarray) -> np.ndarray:
        return np.asarray(self._table[ids])


def _linear(line: tuple[float, float], values: np.ndarray) -> np.ndarray:
    return line[0] + line[1] * values
