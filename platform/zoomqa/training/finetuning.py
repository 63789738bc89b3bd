"""How a pretrained seq2seq model learns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, cast

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers.activations import NewGELUActivation
from transformers.modeling_outputs import BaseModelOutput

from zoomqa.core.errors import ZoomQAError
from zoomqa.data.items import Item
from zoomqa.metrics.rouge import reward
from zoomqa.pretrained.seq2seq import Seq2Seq
from zoomqa.readers import PRETRAINED_READER, locate_reader, reader_class
from zoomqa.readers.prompts import Prompts
from zoomqa.settings import ReaderSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.drawing import IGNORED, greedy_and_drawn
from zoomqa.training.learner import Assessment, Learner, Step

_MAX_ANSWER_TOKENS = 48
_MAX_INPUT_TOKENS = 2048  # Attention's memory grows with the square of this.


class _Encoded(NamedTuple):
    states: Tensor
    mask: Tensor

    def repeated(self, row: int, times: int) -> "_Encoded":
        return _Encoded(self.states[[row] * times], self.mask[[row] * times])

    @property
    def arguments(self) -> dict[str, Any]:
        outputs = BaseModelOutput(cast(torch.FloatTensor, self.states))
        return {"encoder_outputs": outputs, "attention_mask": self.mask}


class ReaderLearner(Learner):
    def __init__(
        self, settings: ReaderSettings, prompts: Prompts, start: Path | None, mixed: bool
    ) -> None:
        super().__init__()
        self._settings, self._prompts = settings, prompts
        self._reader = _trainable(settings, str(start or settings.reader), mixed)
        self.model = self._reader.model
        for module in self.model.modules():
            if isinstance(getattr(module, "act", None), NewGELUActivation):
                module.act = torch.nn.GELU("tanh")  # The same function, in one kernel.

    def train(self, mode: bool = True) -> "ReaderLearner":
        """Without dropout, whose random numbers cost a CPU more than the rest of a layer."""
        return super().train(False)

    def forward(self, items: Sequence[Item], step: Step) -> dict[str, Tensor]:
        encoded, share = self._encoded(items), self._settings.self_critical
        figures = {"loss": torch.zeros(len(items), device=self.model.device)}
        if share < 1:
            loss, tokens = self._negative_log_likelihood(self._references(items), encoded)
            figures["loss"] = (1 - share) * loss / tokens  # A short answer counts as a long one.
        if share > 0:
            loss, rewards = self._self_critical(items, encoded)
            figures = {"loss": figures["loss"] + share * loss, "reward": 100 * rewards}
        return figures

    def assess(self, items: Sequence[Item]) -> list[Assessment]:
        encoded = self._encoded(items)
        loss, tokens = self._negative_log_likelihood(self._references(items), encoded)
        written = greedy_and_drawn(self.model, *encoded, draws=0, most_tokens=_MAX_ANSWER_TOKENS)
        answers = self._decoded(written[:, 0])
        return list(map(Assessment, answers, loss.tolist(), tokens.tolist()))

    def length(self, item: Item) -> tuple[int, ...]:
        tokens = len(self._reader.tokenizer(self._prompt(item), verbose=False).input_ids)
        if tokens > _MAX_INPUT_TOKENS:
            raise ZoomQAError(
                f"the question {item.question.raw[:60]!r} comes with {tokens:,} tokens, over the "
                f"limit of {_MAX_INPUT_TOKENS:,}; use a selector, or a smaller sample_size"
            )
        return (tokens,)

    def save(self, folder: Path) -> None:
        self._prompts.save(self._reader.save(folder / "reader"))
        SavedModel(folder, self._settings).write()

    def _self_critical(self, items: Sequence[Item], encoded: _Encoded) -> tuple[Tensor, Tensor]:
        """REINFORCE, with the greedy answer's reward as the baseline (Rennie et al. 2017).

        Gives each item's loss, and that reward.
        """
        draws, losses, baselines = self._settings.draws, [], []
        written = greedy_and_drawn(
            self.model, *encoded, draws=draws, most_tokens=_MAX_ANSWER_TOKENS
        )
        for number, (item, own) in enumerate(zip(items, written, strict=True)):
            answers, counts = own[1:].unique(dim=0, return_counts=True)
            texts = self._decoded(torch.cat([own[:1], answers]))
            baseline, *rewards = (reward(text, item.references) for text in texts)
            gains = (
                torch.tensor([r - baseline for r in rewards], device=own.device) * counts / draws
            )
            telling = gains != 0  # The others have no gradient.
            telling[0] |= number == 0  # But `backward` needs one that is computed.
            losses.append(self._weighted(answers[telling], gains[telling], encoded, number))
            baselines.append(baseline)
        return torch.stack(losses), torch.tensor(baselines)

    def _weighted(self, answers: Tensor, weights: Tensor, encoded: _Encoded, row: int) -> Tensor:
        """The weighted sum of the negative log-likelihoods of one input's answers."""
        if not len(answers):
            return weights.sum()
        answers = answers[:, (answers != IGNORED).any(dim=0)]
        surprise, _ = self._negative_log_likelihood(answers, encoded.repeated(row, len(answers)))
        return (weights * surprise).sum()

    def _encoded(self, items: Sequence[Item]) -> _Encoded:
        inputs = self._tokenised(text=[self._prompt(item) for item in items])
        states = self.model.get_encoder()(inputs.input_ids, attention_mask=inputs.attention_mask)
        return _Encoded(states.last_hidden_state, inputs.attention_mask)

    def _references(self, items: Sequence[Item]) -> Tensor:
        targets = self._tokenised(text_target=[item.answers[0].raw for item in items])
        return targets.input_ids.masked_fill(targets.attention_mask == 0, IGNORED)

    def _decoded(self, labels: Tensor) -> list[str]:
        ids = [row[row != IGNORED].tolist() for row in labels]
        return self._reader.tokenizer.batch_decode(ids, skip_special_tokens=True)

    def _negative_log_likelihood(self, labels: Tensor, encoded: _Encoded) -> tuple[Tensor, Tensor]:
        shifted = self.model.prepare_decoder_input_ids_from_labels(labels)
        logits = self.model(**encoded.arguments, decoder_input_ids=shifted, use_cache=False).logits
        each = cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="none")
        return each.view_as(labels).sum(dim=1), (labels != IGNORED).sum(dim=1)

    def _tokenised(self, **texts: list[str]) -> Any:
        batch = self._reader.tokenizer(**texts, padding=True, return_tensors="pt", verbose=False)
        return batch.to(self.model.device)

    def _prompt(self, item: Item) -> str:
        return self._prompts.text(item.question.raw, item.context)


def pretrained_name(reader: str) -> str:
    name = locate_reader(reader)
    if reader_class(name) != PRETRAINED_READER:
        raise ZoomQAError(f"{reader}: only a pretrained seq2seq model can be fine-tuned")
    return name


def _trainable(settings: ReaderSettings, name: str, mixed: bool) -> Seq2Seq:
    if settings.method == "full":
        return Seq2Seq.load(pretrained_name(name)).merged()
    # Frozen weights need no full-precision copy.
    reader = Seq2Seq.load(pretrained_name(name), torch.bfloat16 if mixed else torch.float32)
    if not reader.has_adapter:
        return reader.adapted(rank=settings.rank, encoder_layers=settings.encoder_layers)
    if reader.adapter_shape() != (settings.rank, min(settings.encoder_layers, reader.depth)):
        raise ZoomQAError(
            f"the adapter of {name} has another rank or number of encoder_layers; "
            f"to train a new one, add --set reader={reader.base}"
        )
    return reader
