"""ConZNet (Indurthi et al. 2018), and its two baselines."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor, nn

from zoomqa.data.items import Item
from zoomqa.networks.attention import CoAttention, SelfAttention
from zoomqa.networks.decoder import Memory, PointerGenerator
from zoomqa.networks.embedding import CharacterCNN, Embedded, Embedder
from zoomqa.networks.generator import Generator, marks, passage_words
from zoomqa.networks.matching import MATCH_FEATURES, sentence_matches, with_neighbours
from zoomqa.networks.recurrent import BiRNN
from zoomqa.networks.vocabulary import PAD, Vocabulary
from zoomqa.networks.zoom import ZoomLayer
from zoomqa.settings import ConZNetSettings

_PRIOR_WEIGHT = 8.0


class ResidualEncoder(nn.Module):
    """A BiGRU, residual self-attention with a ReLU layer, and another BiGRU (section 2.3)."""

    def __init__(self, inputs: int, hidden: int, *, dropout: float) -> None:
        super().__init__()
        self.before = BiRNN(inputs, hidden, dropout=dropout)
        self.attention = SelfAttention(self.before.size)
        self.project = nn.Linear(self.attention.size, self.before.size)
        self.after = BiRNN(self.before.size, hidden, dropout=dropout)

    def forward(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states, _ = self.before(words, mask)
        return self.after(states + self.project(self.attention(states, mask)).relu(), mask)


class ConZNet(Generator):
    replaces_unknown = False

    def __init__(self, settings: ConZNetSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        hidden, size, dropout = settings.hidden_size, 2 * settings.hidden_size, settings.dropout
        self.vocabulary, self._word_matches = vocabulary, settings.word_matches
        self.embedder = Embedder(
            words=len(vocabulary.words),
            dimensions=settings.dimensions,
            dropout=dropout,
            spelling=CharacterCNN(size=hidden),
        )
        self.match = nn.Embedding(2, self.embedder.size) if settings.word_matches else None
        self.sentence_match = None
        if settings.sentence_matches:
            self.sentence_match = nn.Linear(MATCH_FEATURES, self.embedder.size, bias=False)
        self.shared = BiRNN(self.embedder.size, hidden, layers=settings.layers, dropout=dropout)
        self.co_attention = CoAttention(size)
        self.zoom = ZoomLayer(
            rnn=BiRNN(self.co_attention.size, hidden),
            attention=SelfAttention(size) if settings.variant == "conznet" else None,
        )
        self.encoder = ResidualEncoder(self.co_attention.size, hidden, dropout=dropout)
        self.blocks_trigrams = settings.block_trigrams
        self.decoder = PointerGenerator(
            inputs=self.embedder.size,
            size=size,
            target_size=vocabulary.target_size,
            copying=settings.variant != "baseline1",
            continuation=settings.continuation,
        )
        self.apply(_glorot)
        nn.init.zeros_(self.zoom.score.weight)  # It starts from the prior, or from uniform.
        if self.sentence_match:  # As loud as a word's vector.
            nn.init.normal_(self.sentence_match.weight, std=0.5)

    def region_logits(self, items: Sequence[Item], words: Embedded) -> Tensor:
        """Of ψ, the policy. Shape: (batch, regions)."""
        lexicon = words.lexicon
        lengths = lexicon.padded([[len(region.words) for region in i.regions] for i in items])
        logits = self.zoom(self._co_attended(items, words)[1], lengths)
        if not self._word_matches:
            return logits
        return logits + lexicon.padded([self.prior(item).tolist() for item in items], np.float32)

    def prior(self, item: Item) -> np.ndarray:
        """Each region's logit before the zoom layer has learned, from BM25."""
        scores = np.array(item.scores)
        if self.sentence_match:
            scores = with_neighbours(scores**2)  # Squared, or many weak matches outweigh the best.
        return _PRIOR_WEIGHT * scores / max(scores.max(), 1e-6)

    def with_prior(self, item: Item) -> Item:
        return replace(item, scores=tuple(self.prior(item)))

    def encode(self, items: Sequence[Item], words: Embedded) -> Memory:
        source, attended = self._co_attended(items, words)
        return self.decoder.memory(source, *self.encoder(attended, source != PAD))

    def _co_attended(self, items: Sequence[Item], words: Embedded) -> tuple[Tensor, Tensor]:
        source = words.lexicon.ids(map(passage_words, items))
        asked = words.lexicon.ids(item.question.words for item in items)
        inputs = words[source]
        if self.match:
            inputs = inputs + self.match(marks(items, [[i.question] for i in items], words.lexicon))
        if self.sentence_match:
            inputs = inputs + self.sentence_match(sentence_matches(items).to(inputs.device))
        document, _ = self.shared(inputs, source != PAD)
        question, _ = self.shared(words[asked], asked != PAD)
        return source, self.co_attention(document, source != PAD, question, asked != PAD)


def _glorot(module: nn.Module) -> None:
    if isinstance(module, nn.Linear | nn.Conv1d | nn.GRU):
        for parameter in module.parameters():
            (nn.init.xavier_uniform_ if parameter.dim() > 1 else nn.init.zeros_)(parameter)
