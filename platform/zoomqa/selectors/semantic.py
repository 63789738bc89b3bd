"""How closely each region matches a question's tokens in meaning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from zoomqa.core.caches import bounded_cache
from zoomqa.selectors.encoder import Encoded, TokenEncoder
from zoomqa.selectors.vector_cache import VectorCache
from zoomqa.text.words import FUNCTION_WORDS

_RELATED = 0.45  # The cosine above which two tokens count as related.
_SCALE = 2**15 - 1  # Whole numbers, as NumPy is slow to convert half precision.
_CLAUSE_WORDS = frozenset({"after", "when", "because", "before", "once", "while", "if"})
_ENTRY_BYTES = 400


def is_content(token: str) -> bool:
    word = _bare(token)
    return word.isalnum() and word not in FUNCTION_WORDS


def _bare(token: str) -> str:
    return token.lstrip("#▁Ġ").lower()


@dataclass(frozen=True)
class QuestionTokens:
    """The tokens of a question that are looked for."""

    tokens: list[str]
    vectors: np.ndarray  # Shape: (tokens, dimensions).
    in_last_clause: np.ndarray  # Shape: (tokens,).
    mean: np.ndarray  # Of the whole question.

    @classmethod
    def of(cls, question: Encoded) -> "QuestionTokens":
        words = [_bare(token) for token in question.tokens]
        is_word = np.array([word.isalnum() for word in words])
        masks = (np.array([is_content(word) for word in words]), is_word, ~is_word)
        kept = np.flatnonzero(next(mask for mask in masks if mask.any()))
        in_last_clause = np.cumsum([word in _CLAUSE_WORDS for word in words])[kept] > 0
        tokens = [question.tokens[number] for number in kept]
        return cls(tokens, question.vectors[kept], in_last_clause, question.mean)


@dataclass(frozen=True)
class Similarity:
    """Of some regions to a question."""

    best: np.ndarray  # Each question token's best cosine. Shape: (regions, question tokens).
    # Where the related tokens lie, from -1 (all at the region's start) to 1 (all at its end).
    # A match at the end hints that the answer is in the next region.
    place: np.ndarray
    cosine: np.ndarray  # Of the sentence vectors. Shape: (regions,).

    @classmethod
    def of(cls, cosines: np.ndarray, sizes: np.ndarray, cosine: np.ndarray) -> "Similarity":
        """`cosines` has the shape (question tokens, tokens), and `sizes` each region's tokens."""
        starts = sizes.cumsum() - sizes
        related = np.maximum(cosines.max(axis=0) - _RELATED, 0)
        place = (np.arange(len(related)) - starts.repeat(sizes) + 0.5) / sizes.repeat(sizes)
        centre = np.add.reduceat(related * (2 * place - 1), starts)
        centre /= np.add.reduceat(related, starts) + 0.1
        return cls(np.maximum.reduceat(cosines, starts, axis=1).T, centre, cosine)

    @classmethod
    def joined(cls, parts: Sequence["Similarity"]) -> "Similarity":
        columns = zip(*((part.best, part.place, part.cosine) for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def put(self, regions: Sequence[int], other: "Similarity") -> None:
        self.best[regions], self.place[regions] = other.best, other.place
        self.cosine[regions] = other.cosine


class RegionVectors:
    """Encodes a text once. Its row 0 is the sentence vector, and the rest are its tokens'."""

    def __init__(self, encoder: TokenEncoder, cache_mb: int) -> None:
        self._encoder = encoder
        memory = bounded_cache(cache_mb << 20, lambda rows: rows.nbytes + _ENTRY_BYTES)
        self._cache = VectorCache(memory, ("vectors", encoder.fingerprint), np.int16)

    def compare(self, asked: QuestionTokens, texts: Sequence[str]) -> tuple[Similarity, np.ndarray]:
        """Also gives the texts' sentence vectors."""
        flat = self._cache.get(texts, self._encode)
        regions = [each.reshape(-1, len(asked.mean)) for each in flat]
        means = np.stack([rows[0] for rows in regions]).astype(np.float32) / _SCALE
        tokens = np.concatenate([rows[1:] for rows in regions], dtype=np.float32)
        sizes = np.array([len(rows) - 1 for rows in regions])
        return Similarity.of((asked.vectors / _SCALE) @ tokens.T, sizes, means @ asked.mean), means

    def _encode(self, texts: list[str]) -> Iterator[np.ndarray]:
        for encoded in self._encoder.encode(texts):
            rows = np.vstack([encoded.mean, encoded.vectors])
            yield (_SCALE * rows).round().astype(np.int16).ravel()
