"""How the papers' networks learn."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from zoomqa.data.items import Item
from zoomqa.metrics.rouge import reward
from zoomqa.networks.conznet import ConZNet
from zoomqa.networks.embedding import Embedded
from zoomqa.networks.generator import Generator
from zoomqa.networks.knowledge import tagging_loss
from zoomqa.networks.saved import build_network, load_network
from zoomqa.networks.summarizer import Summarizer
from zoomqa.networks.vectors import vector_source, word_vectors
from zoomqa.networks.vocabulary import PAD, Vocabulary
from zoomqa.networks.zoom import draw
from zoomqa.readers.network import require_within_limit
from zoomqa.settings import ConZNetSettings, WhySettings
from zoomqa.settings.saved import SavedModel
from zoomqa.settings.supervised import NetworkSettings
from zoomqa.training.module import Evaluation, Step, TrainingModule
from zoomqa.training.reinforce import advantages, reinforce_loss

_BUCKET_RATIO = 1.3  # Of the longest answer in a bucket to the shortest.


class _NetworkModule(TrainingModule):
    def __init__(self, settings: NetworkSettings, network: Generator) -> None:
        super().__init__()
        self.settings, self.network = settings, network

    def evaluate(self, items: Sequence[Item]) -> list[Evaluation]:
        words = self.network.embed(items)
        items = self._with_picks(items, words)
        memory = self.network.encode(items, words)
        readings = self.network.write(items, words, memory, beams=self.settings.beam_size)
        losses = self.network.negative_log_likelihood(items, words, memory).tolist()
        return [
            Evaluation(reading.text, loss, len(item.answers[0].words) + 1)
            for reading, loss, item in zip(readings, losses, items, strict=True)
        ]

    def length(self, item: Item) -> tuple[int, ...]:
        # The decoder's steps cost more than the encoder's, so the answer's length comes first.
        bucket = round(math.log(len(item.answers[0].words) + 1, _BUCKET_RATIO))
        # Up and down in turn, or a batch across two buckets holds the longest and the shortest.
        return bucket, item.words * (-1) ** bucket

    def save(self, folder: Path) -> None:
        self.network.vocabulary.save(folder)
        SavedModel(folder, self.settings).write(self.network.weights())

    def _with_picks(self, items: Sequence[Item], words: Embedded) -> Sequence[Item]:
        return items


class ConZNetModule(_NetworkModule):
    settings: ConZNetSettings
    network: ConZNet

    def forward(self, items: Sequence[Item], step: Step) -> dict[str, Tensor]:
        """Cross-entropy plus REINFORCE: eq. 9."""
        network = self.network
        if step.pretraining:
            # Not around the answer, or it learns to copy from whichever region is the odd one out.
            items = [network.with_prior(item).best(self.settings.sample_size) for item in items]
            words = network.embed(items)
            return {
                "loss": network.negative_log_likelihood(items, words, network.encode(items, words))
            }
        words = network.embed(items)
        logits = network.region_logits(items, words)
        noise = [
            np.random.default_rng(seed).gumbel(size=len(item.regions)).tolist()
            for seed, item in zip(step.seeds, items, strict=True)
        ]
        picks, log_probabilities = draw(
            logits, words.lexicon.padded(noise, np.float32), self.settings.sample_size
        )
        zoomed = _zoomed(items, picks)
        memory = network.encode(zoomed, words)
        readings = network.write(zoomed, words, memory, beams=1)
        rewards = [reward(r.text, item.references) for r, item in zip(readings, items, strict=True)]
        # The baseline is the mean of the whole minibatch, which the workers share.
        gains = advantages(np.array(step.group.gather(rewards), np.float32))[: len(items)]
        policy_loss = reinforce_loss(
            log_probabilities, words.lexicon.tensor(gains[:, None]), episodes=len(items)
        )
        return {
            "loss": network.negative_log_likelihood(zoomed, words, memory) + policy_loss,
            "reward": 100 * torch.tensor(rewards),
        }

    def _with_picks(self, items: Sequence[Item], words: Embedded) -> Sequence[Item]:
        logits = self.network.region_logits(items, words)
        order = logits.argsort(dim=1, descending=True, stable=True)
        return _zoomed(items, order[:, : self.settings.sample_size])


def _zoomed(items: Sequence[Item], picks: Tensor) -> list[Item]:
    pairs = zip(items, picks.tolist(), strict=True)
    return [item.keeping(row[: len(item.regions)]) for item, row in pairs]


class WhyModule(_NetworkModule):
    settings: WhySettings
    network: Summarizer

    def forward(self, items: Sequence[Item], step: Step) -> dict[str, Tensor]:
        """L_C alone in pretraining, and then (1 - β) L_C + β L_R: eq. 10."""
        network, settings = self.network, self.settings
        words = network.embed(items)
        source, inputs, tags = network.tag(items, words)
        tagging = None
        if tags is not None:
            answers = words.lexicon.ids(item.answers[0].words for item in items)
            in_answer = (source.unsqueeze(-1) == answers.unsqueeze(1)).any(dim=-1)
            alpha = settings.pretrain_alpha if step.pretraining else settings.alpha
            tagging = tagging_loss(tags, in_answer, source != PAD, alpha=alpha)
            if step.pretraining:
                return {"loss": tagging}
        memory = network.encode_tagged(items, words, source, inputs, tags)
        loss = network.negative_log_likelihood(items, words, memory)
        if tagging is None:
            return {"loss": loss}
        return {"loss": (1 - settings.beta) * tagging + settings.beta * loss}


def network_builder(
    module: type[_NetworkModule], settings: NetworkSettings, train: Sequence[Item]
) -> Callable[[Path | None, bool], TrainingModule]:
    """Reads the word vectors here, so that the workers need no copy of their file."""
    require_within_limit(max(item.words for item in train))
    vocabulary = Vocabulary.of(
        train, source_words=settings.source_words, target_words=settings.target_words
    )
    source = vector_source(settings.vectors, train[0].question.raw)
    vectors = word_vectors(source, vocabulary.words, settings.dimensions)
    return partial(_build_module, module, settings, vocabulary, vectors)


def _build_module(
    module: type[_NetworkModule],
    settings: NetworkSettings,
    vocabulary: Vocabulary,
    vectors: np.ndarray,
    start: Path | None,
    mixed: bool,
) -> TrainingModule:
    if start:
        network = load_network(SavedModel.load(start))
    else:
        network = build_network(settings, vocabulary)
        network.embedder.words.load_state_dict({"weight": torch.tensor(vectors)})
    network.embedder.words.requires_grad_(not settings.freeze_vectors)
    return module(settings, network)
