"""ConZNet's generator, or a why-summarizer, as the reader."""

from collections.abc import Sequence
from typing import cast

import torch

from zoomqa.core.answer import Cause, Reading
from zoomqa.core.batches import batched
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.items import Item
from zoomqa.networks.saved import load_network
from zoomqa.readers.base import Reader
from zoomqa.settings.saved import SavedModel
from zoomqa.settings.supervised import NetworkSettings
from zoomqa.text.words import is_japanese

MAX_CONTEXT_WORDS = 10_000
_BATCH_WORDS = 6000


class NetworkReader(Reader):
    def __init__(self, name: str, *, threads: int | None = None) -> None:
        model = SavedModel.load(name)
        self._name, self._beams = name, cast(NetworkSettings, model.settings).beam_size
        self._network = load_network(model)
        self._knows_japanese = is_japanese(" ".join(self._network.vocabulary.words))

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        return self.read_with_causes(questions, contexts, [()] * len(questions))

    @torch.inference_mode()
    def read_with_causes(
        self, questions: Sequence[str], contexts: Sequence[str], causes: Sequence[Sequence[Cause]]
    ) -> list[Reading]:
        items = [
            Item.of(question, [context], causes=known)
            for question, context, known in zip(questions, contexts, causes, strict=True)
        ]
        longest = max((item.words for item in items), default=1)
        require_within_limit(longest)
        readings = []
        for batch in batched(items, max(_BATCH_WORDS // longest, 1)):
            words = self._network.embed(batch)
            memory = self._network.encode(batch, words)
            readings += self._network.write(batch, words, memory, beams=self._beams)
        return readings

    def check_language(self, text: str, source: str) -> None:
        if is_japanese(text) and not self._knows_japanese:
            raise ZoomQAError(f"{source}: is Japanese, which {self._name} was not trained on")


def require_within_limit(words: int) -> None:
    if words > MAX_CONTEXT_WORDS:
        raise ZoomQAError(
            f"a passage has {words:,} words, over the network's limit of {MAX_CONTEXT_WORDS:,}; "
            "have a selector pick from it, such as bm25"
        )
