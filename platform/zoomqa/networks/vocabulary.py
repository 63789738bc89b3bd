"""The words that a network knows, and the numbers that a batch gives to all its words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from zoomqa.core.versions import read_versioned, write_versioned
from zoomqa.data.items import Item
from zoomqa.text.tokens import Text

FORMAT_VERSION = 1

SPECIAL_WORDS = ("<pad>", "<unk>", "<s>", "</s>")
PAD, UNKNOWN, START, END = range(len(SPECIAL_WORDS))
_FILE = "vocabulary.json"


@dataclass(frozen=True)
class Vocabulary:
    """The decoder can write the first `target_size` words. Any other it has to copy."""

    words: tuple[str, ...]
    target_size: int

    @classmethod
    def of(cls, items: Sequence[Item], *, source_words: int, target_words: int) -> "Vocabulary":
        targets = _commonest((i.source, a) for i in items for a in i.answers)[:target_words]
        sources = _commonest((i.source, t) for i in items for t in (i.question, *i.regions))
        words = dict.fromkeys([*SPECIAL_WORDS, *targets, *sources[:source_words]])
        return cls(tuple(words), len(SPECIAL_WORDS) + len(targets))

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        content = read_versioned(folder / _FILE, FORMAT_VERSION)
        return cls(tuple(content["words"]), content["target_size"])

    def save(self, folder: Path) -> None:
        content = {"target_size": self.target_size, "words": self.words}
        write_versioned(folder / _FILE, FORMAT_VERSION, content)

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}


def _commonest(texts: Iterable[tuple[str, Text]]) -> list[str]:
    """By the documents that they are in. One story's names stay unknown, as the next one's will."""
    uses = Counter((source, word) for source, text in dict.fromkeys(texts) for word in text.words)
    documents: Counter[str] = Counter()
    for (_, word), count in uses.items():
        documents[word] += 1_000_000 + count
    return sorted(documents, key=lambda word: (-documents[word], word))


class Lexicon:
    """The extended vocabulary of a batch: the target words, and then all its other words."""

    def __init__(self, vocabulary: Vocabulary, items: Sequence[Item], device: torch.device) -> None:
        present = chain.from_iterable(text.words for item in items for text in item.texts)
        self.words = list(dict.fromkeys(chain(vocabulary.words[: vocabulary.target_size], present)))
        self.device = device
        self.rows = self.tensor([vocabulary.rows.get(word, UNKNOWN) for word in self.words])
        self._ids = {word: id_ for id_, word in enumerate(self.words)}

    def ids(self, sequences: Iterable[Iterable[str]]) -> Tensor:
        return self.padded([list(map(self._ids.__getitem__, words)) for words in sequences])

    def padded(self, rows: Sequence[Sequence[float]], dtype: type = np.int64) -> Tensor:
        """Shape: (rows, the longest row). Padding is zero, which is also `PAD`."""
        lengths = np.array([len(row) for row in rows])
        filled = np.arange(max(lengths.max(), 1)) < lengths[:, None]
        table: np.ndarray = np.zeros(filled.shape, dtype)
        table[filled] = np.fromiter(chain.from_iterable(rows), dtype)
        return self.tensor(table)

    def tensor(self, values: object) -> Tensor:
        return torch.as_tensor(np.asarray(values), device=self.device)
