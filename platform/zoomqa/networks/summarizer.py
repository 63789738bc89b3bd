"""The compact-answer generators of Iida et al. (2019), and their baselines."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from torch import Tensor, nn

from zoomqa.data.items import Item
from zoomqa.networks.attention import AdditiveAttention
from zoomqa.networks.decoder import Attended, Memory, PointerGenerator
from zoomqa.networks.embedding import Embedded, Embedder
from zoomqa.networks.generator import Generator, marks, passage_words
from zoomqa.networks.knowledge import AddedLabels, IshidaLabels, KeyValueMemory, StackedCNN
from zoomqa.networks.recurrent import BiRNN, Cell
from zoomqa.networks.vocabulary import PAD, Vocabulary
from zoomqa.settings import WhySettings


class FromLastStates(nn.Module):
    """The decoder's first state: eq. 2."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.project = nn.Linear(size, size)

    def forward(self, states: Tensor, last: Tensor, mask: Tensor) -> Tensor:
        return self.project(last).relu()


class FromAverage(nn.Module):
    """AvgInit: eq. 11."""

    def forward(self, states: Tensor, last: Tensor, mask: Tensor) -> Tensor:
        return states.sum(dim=1) / mask.sum(dim=1, keepdim=True)


class Summarizer(Generator):
    replaces_unknown = True

    def __init__(self, settings: WhySettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        variant, size, dropout = settings.variant, settings.dimensions, settings.dropout
        is_baseline = variant in ("ishida-lstm", "ishida-gru", "qryattn", "kvmemnn")
        cell: Cell = nn.LSTM if variant == "ishida-lstm" else nn.GRU
        self.vocabulary = vocabulary
        self.embedder = Embedder(words=len(vocabulary.words), dimensions=size, dropout=dropout)
        self.dropout = nn.Dropout(dropout)
        self.labels = (
            IshidaLabels(size) if is_baseline else AddedLabels(size, causes=settings.uses_causes)
        )
        self.memory = KeyValueMemory(size, hops=settings.hops) if settings.has_memory else None
        self.cnn = None
        if settings.has_cnn:
            self.cnn = StackedCNN(size, layers=settings.cnn_layers, gated=settings.gated)
        self.encoder = BiRNN(size, size // 2, layers=settings.layers, cell=cell, dropout=dropout)
        self.bridge = (
            FromLastStates(size) if is_baseline or variant == "proposed" else FromAverage()
        )
        self.cause_encoder, cause_attention = None, None
        if variant == "qryattn":
            self.cause_encoder = BiRNN(size, size // 2, layers=settings.layers, dropout=dropout)
            cause_attention = AdditiveAttention(keys=size, queries=size)
        self.blocks_trigrams = settings.block_trigrams
        self.decoder = PointerGenerator(
            inputs=size,
            size=size,
            target_size=vocabulary.target_size,
            cell=cell,
            input_feeding=True,
            continuation=settings.continuation,
            cause_attention=cause_attention,
        )

    def encode(self, items: Sequence[Item], words: Embedded) -> Memory:
        return self.encode_tagged(items, words, *self.tag(items, words))

    def tag(self, items: Sequence[Item], words: Embedded) -> tuple[Tensor, Tensor, Tensor | None]:
        """The passage's ids, its labelled vectors, and any CNN's verdict on each."""
        source = words.lexicon.ids(map(passage_words, items))
        in_question = marks(items, [[item.question] for item in items], words.lexicon)
        in_cause = marks(items, [[r.cause for r in i.relations] for i in items], words.lexicon)
        inputs = self.dropout(self.labels(words[source], in_question, in_cause))
        return source, inputs, self.cnn(inputs, source != PAD) if self.cnn else None

    def encode_tagged(
        self,
        items: Sequence[Item],
        words: Embedded,
        source: Tensor,
        inputs: Tensor,
        tags: Tensor | None,
    ) -> Memory:
        if self.memory:
            asked = words.lexicon.ids(item.question.words for item in items)
            effects, causes = _parts(items, words, "effect"), _parts(items, words, "cause")
            sums = (_summed(ids, words) for ids in (asked, effects, causes))
            inputs = self.dropout(self.memory(inputs, *sums, causes[..., 0] != PAD))
        if self.cnn and tags is not None:  # Eq. 9.
            inputs = self.dropout(inputs + tags[..., 1:].exp() * self.cnn.emphasis)
        states, last = self.encoder(inputs, source != PAD)
        memory = self.decoder.memory(source, states, self.bridge(states, last, source != PAD))
        if not (self.cause_encoder and self.decoder.cause_attention):
            return memory
        causes = _parts(items, words, "cause")
        _, vectors = self.cause_encoder(words[causes.flatten(0, 1)], causes.flatten(0, 1) != PAD)
        vectors, present = vectors.unflatten(0, causes.shape[:2]), causes[..., 0] != PAD
        return replace(memory, causes=Attended.of(vectors, present, self.decoder.cause_attention))


def _parts(items: Sequence[Item], words: Embedded, part: Literal["cause", "effect"]) -> Tensor:
    """The ids of that part of each relation. Shape: (batch, relations, words)."""
    most = max(1, *(len(item.relations) for item in items))
    texts = [
        getattr(item.relations[number], part).words if number < len(item.relations) else ()
        for item in items
        for number in range(most)
    ]
    return words.lexicon.ids(texts).unflatten(0, (len(items), most))


def _summed(ids: Tensor, words: Embedded) -> Tensor:
    return (words[ids] * (ids != PAD).unsqueeze(-1)).sum(dim=-2)
