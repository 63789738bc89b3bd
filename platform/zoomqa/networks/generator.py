"""What every network does once its encoder has run: score an answer, or write one."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from zoomqa.core.answer import Reading
from zoomqa.data.items import Item
from zoomqa.networks.decoder import Memory, PointerGenerator
from zoomqa.networks.embedding import Embedded, Embedder
from zoomqa.networks.search import beam_search
from zoomqa.networks.vocabulary import END, PAD, SPECIAL_WORDS, START, UNKNOWN, Lexicon, Vocabulary
from zoomqa.networks.weights import SavableModule
from zoomqa.text.tokens import Text, spell, terms_of

_MAX_ANSWER_WORDS = 30


class Generator(SavableModule, ABC):
    vocabulary: Vocabulary
    embedder: Embedder
    decoder: PointerGenerator
    replaces_unknown: bool  # With the word attended to (Jean et al. 2015), or never writes one.
    blocks_trigrams: bool

    @abstractmethod
    def encode(self, items: Sequence[Item], words: Embedded) -> Memory: ...

    def embed(self, items: Sequence[Item]) -> Embedded:
        return self.embedder(Lexicon(self.vocabulary, items, self.embedder.specials.device))

    def negative_log_likelihood(
        self, items: Sequence[Item], words: Embedded, memory: Memory
    ) -> Tensor:
        """The cross-entropy of each first answer, summed over its words and its end."""
        start, end = SPECIAL_WORDS[START], SPECIAL_WORDS[END]
        ids = words.lexicon.ids((start, *item.answers[0].words, end) for item in items)
        written, targets = ids[:, :-1], ids[:, 1:]
        prediction, _ = self.decoder(written, words[written], self.decoder.begin(memory), memory)
        return -(prediction.log_likelihood(targets, memory.source) * (targets != PAD)).sum(dim=1)

    @torch.no_grad()
    def write(
        self, items: Sequence[Item], words: Embedded, memory: Memory, *, beams: int
    ) -> list[Reading]:
        memory, lexicon = memory.repeated(beams), words.lexicon.words

        def advance(last: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor]:
            prediction, state = self.decoder(last[:, None], words[last[:, None]], state, memory)
            options = prediction.distribution(memory.source, len(lexicon))
            if not self.replaces_unknown:
                options[:, UNKNOWN] = -torch.inf
            attended = memory.source.gather(1, prediction.attention.argmax(dim=-1))
            return options, attended.squeeze(1), state

        ids, scores = beam_search(
            advance,
            self.decoder.begin(memory),
            beams=beams,
            max_words=_MAX_ANSWER_WORDS,
            block_trigrams=self.blocks_trigrams,
        )
        answers = ([lexicon[id_] for id_ in row if id_ > END] for row in ids.tolist())
        return [
            Reading(spell(answer, item.regions), confidence)
            for answer, item, confidence in zip(answers, items, scores.exp().tolist(), strict=True)
        ]


def passage_words(item: Item) -> Iterator[str]:
    return chain.from_iterable(region.words for region in item.regions)


def marks(items: Sequence[Item], texts: Sequence[Sequence[Text]], lexicon: Lexicon) -> Tensor:
    """Which content words of each passage are also in its `texts`. Shape: (batch, words)."""
    rows = []
    for item, terms in zip(items, map(terms_of, texts), strict=True):
        passage = chain.from_iterable(region.tokens.terms for region in item.regions)
        rows.append(list(map(terms.__contains__, passage)))
    return lexicon.padded(rows, np.int64)
