"""How closely each region matches a question's tokens in meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from zoomqa.selectors.encoder import Encoded

_RELATED = 0.45  # The cosine above which two tokens count as related.
_SCALE = 2**15 - 1  # Whole numbers, as NumPy is slow to convert half precision.


@dataclass(frozen=True)
class EncodedRegions:
    """Consecutive regions' vectors, packed so that one matrix product serves them all."""

    tokens: np.ndarray  # Shape: (tokens, dimensions), in 16 bits to halve a book's memory.
    starts: np.ndarray  # Each region's first row in `tokens`. Shape: (regions,).
    means: np.ndarray  # Shape: (regions, dimensions).

    @classmethod
    def pack(cls, regions: Sequence[Encoded]) -> "EncodedRegions":
        return cls(
            tokens=np.concatenate([(_SCALE * r.vectors).round().astype(np.int16) for r in regions]),
            starts=np.cumsum([0] + [len(region.vectors) for region in regions[:-1]]),
            means=np.stack([region.mean for region in regions]),
        )

    def match(self, question: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Compares with the question's token vectors.

        Returns each question token's best cosine in each region, of shape (question tokens,
        regions), and where in each region the related tokens lie, from -1 (all at its start)
        to 1 (all at its end). A match at the end hints that the answer is in the next region.
        """
        cosines = (question / _SCALE) @ self.tokens.astype(np.float32).T
        related = np.maximum(cosines.max(axis=0) - _RELATED, 0)
        sizes = np.diff(self.starts, append=len(self.tokens))
        place = (np.arange(len(related)) - self.starts.repeat(sizes) + 0.5) / sizes.repeat(sizes)
        centre = np.add.reduceat(related * (2 * place - 1), self.starts)
        centre /= np.add.reduceat(related, self.starts) + 0.1
        return np.maximum.reduceat(cosines, self.starts, axis=1), centre
