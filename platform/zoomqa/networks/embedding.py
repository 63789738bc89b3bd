"""From a batch's words to vectors. Each distinct word is embedded once."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from zoomqa.networks.vocabulary import SPECIAL_WORDS, UNKNOWN, Lexicon

_WORD_LETTERS = 16
_LETTER_BUCKETS = 2048


@dataclass(frozen=True)
class Embedded:
    lexicon: Lexicon
    table: Tensor  # Shape: (lexicon, size).

    def __getitem__(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.table)


class CharacterCNN(nn.Module):
    """A word's vector from its spelling (Kim 2014)."""

    def __init__(self, *, size: int) -> None:
        super().__init__()
        self.size = size
        self.letters = nn.Embedding(_LETTER_BUCKETS, 12, padding_idx=0)
        self.filters = nn.Conv1d(12, size, kernel_size=3, padding=1)

    def forward(self, lexicon: Lexicon) -> Tensor:
        codes = np.array(lexicon.words, f"U{_WORD_LETTERS}").view(np.int32) % _LETTER_BUCKETS
        letters = self.letters(lexicon.tensor(codes.reshape(-1, _WORD_LETTERS)))
        return self.filters(letters.transpose(1, 2)).max(dim=-1).values.tanh()


class Embedder(nn.Module):
    def __init__(
        self, *, words: int, dimensions: int, dropout: float, spelling: CharacterCNN | None = None
    ) -> None:
        super().__init__()
        self.size = dimensions + (spelling.size if spelling else 0)
        self.words = nn.Embedding(words, dimensions)
        self.specials = nn.Parameter(0.5 * torch.randn(len(SPECIAL_WORDS), dimensions))
        self.spelling = spelling
        self._word_dropout = dropout / 2

    def forward(self, lexicon: Lexicon) -> Embedded:
        rows = lexicon.rows
        if self.training and self._word_dropout:  # Teaches it to cope with unknown words.
            dropped = torch.rand(rows.shape, device=rows.device) < self._word_dropout
            rows = rows.masked_fill(dropped & (rows >= len(SPECIAL_WORDS)), UNKNOWN)
        # These are apart from the other words, so that they learn even when those are frozen.
        is_special = (rows < len(SPECIAL_WORDS)).unsqueeze(-1)
        specials = nn.functional.embedding(rows.clamp(max=len(SPECIAL_WORDS) - 1), self.specials)
        table = torch.where(is_special, specials, self.words(rows))
        if self.spelling:
            table = torch.cat([table, self.spelling(lexicon)], dim=-1)
        return Embedded(lexicon, table)
