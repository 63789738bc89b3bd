"""How a pretrained seq2seq model learns."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from transformers.activations import NewGELUActivation

from zoomqa.core.errors import ZoomQAError
from zoomqa.data.items import Item
from zoomqa.pretrained.seq2seq import Seq2Seq
from zoomqa.readers import PRETRAINED_READER, locate_reader, reader_class
from zoomqa.readers.prompts import Prompts
from zoomqa.settings import ReaderSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.module import Evaluation, Step, TrainingModule

_IGNORED = -100  # The label that cross-entropy skips.
_MAX_ANSWER_TOKENS = 48
_MAX_INPUT_TOKENS = 2048  # Attention's memory grows with the square of this.


class ReaderModule(TrainingModule):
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

    def train(self, mode: bool = True) -> "ReaderModule":
        """Without dropout, whose random numbers cost a CPU more than the rest of a layer."""
        return super().train(False)

    def forward(self, items: Sequence[Item], step: Step) -> dict[str, Tensor]:
        loss, tokens = self._negative_log_likelihood(items, self._encoded(items))
        return {"loss": loss / tokens}  # A short answer counts as much as a long one.

    def evaluate(self, items: Sequence[Item]) -> list[Evaluation]:
        encoded = self._encoded(items)
        loss, tokens = self._negative_log_likelihood(items, encoded)
        written = self.model.generate(
            **encoded, do_sample=False, num_beams=1, max_new_tokens=_MAX_ANSWER_TOKENS
        )
        answers = self._reader.tokenizer.batch_decode(written, skip_special_tokens=True)
        return list(map(Evaluation, answers, loss.tolist(), tokens.tolist()))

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

    def _encoded(self, items: Sequence[Item]) -> dict[str, Any]:
        """The model's arguments, with the encoder's work done."""
        inputs = self._tokenised(text=[self._prompt(item) for item in items])
        states = self.model.get_encoder()(inputs.input_ids, attention_mask=inputs.attention_mask)
        return {"encoder_outputs": states, "attention_mask": inputs.attention_mask}

    def _negative_log_likelihood(
        self, items: Sequence[Item], encoded: dict[str, Any]
    ) -> tuple[Tensor, Tensor]:
        """Of each item's first answer, with that answer's number of tokens."""
        targets = self._tokenised(text_target=[item.answers[0].raw for item in items])
        labels = targets.input_ids.masked_fill(targets.attention_mask == 0, _IGNORED)
        shifted = self.model.prepare_decoder_input_ids_from_labels(labels)
        logits = self.model(**encoded, decoder_input_ids=shifted, use_cache=False).logits
        each = cross_entropy(logits.flatten(0, 1).float(), labels.flatten(), reduction="none")
        return each.view_as(labels).sum(dim=1), targets.attention_mask.sum(dim=1)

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
