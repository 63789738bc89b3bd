"""A pretrained seq2seq model in torch, with or without a LoRA adapter."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import peft
import torch
import transformers

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.pretrained import hub
from zoomqa.pretrained.devices import torch_device

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()

_LORA_SCALE = 2


@dataclass(frozen=True)
class Seq2Seq:
    model: Any
    tokenizer: Any
    base: str  # The name of the model without its adapter.

    @classmethod
    def load(cls, name: str, dtype: torch.dtype = torch.float32) -> "Seq2Seq":
        source = hub.fetch(name)
        if (source / hub.ADAPTER_CONFIG).exists():
            base = cls.load(peft.PeftConfig.from_pretrained(source).base_model_name_or_path, dtype)
            adapted = peft.PeftModel.from_pretrained(base.model, source, is_trainable=True)
            return cls(adapted, base.tokenizer, base.base)
        try:
            model = transformers.AutoModelForSeq2SeqLM.from_pretrained(
                source,
                dtype=dtype,
                use_safetensors=True,
                # On a CPU, fused attention is a fifth slower than the plain kind.
                attn_implementation="eager" if torch_device().type == "cpu" else None,
            )
        except (ValueError, OSError) as error:
            cause = first_line(error)[:200]
            raise ZoomQAError(f"{name}: can't be loaded as a seq2seq model ({cause})") from error
        return cls(model, transformers.AutoTokenizer.from_pretrained(source), name)

    @property
    def has_adapter(self) -> bool:
        return isinstance(self.model, peft.PeftModel)

    @property
    def depth(self) -> int:
        return len(self._encoder_layers)

    def adapter_shape(self) -> tuple[int, int]:
        """Its rank, and how many of the encoder's layers it is in."""
        adapted = (
            any("lora_" in n for n, _ in each.named_modules()) for each in self._encoder_layers
        )
        return self.model.active_peft_config.r, sum(adapted)

    def adapted(self, *, rank: int, encoder_layers: int) -> "Seq2Seq":
        """With a new adapter. The encoder's first layers are left out, to save their gradients."""
        last_layers = self._encoder_layers[max(self.depth - encoder_layers, 0) :]
        parts = [*last_layers, self.model.get_decoder()]
        chosen = {module for part in parts for module in part.modules()}
        targets = [
            name
            for name, module in self.model.named_modules()
            if module in chosen and isinstance(module, torch.nn.Linear)
        ]
        config = peft.LoraConfig(
            task_type="SEQ_2_SEQ_LM", r=rank, lora_alpha=_LORA_SCALE * rank, target_modules=targets
        )
        return Seq2Seq(peft.get_peft_model(self.model, config), self.tokenizer, self.base)

    def merged(self) -> "Seq2Seq":
        with warnings.catch_warnings():  # Said of flan-t5, whose embeddings never were tied.
            warnings.filterwarnings("ignore", "Input and output embeddings are no longer tied")
            model = self.model.merge_and_unload() if self.has_adapter else self.model
        return Seq2Seq(model.requires_grad_(), self.tokenizer, self.base)

    def save(self, folder: Path) -> Path:
        if self.has_adapter:
            # PEFT would name the folder that this machine downloaded the base to.
            self.model.active_peft_config.base_model_name_or_path = self.base
            self.model.save_pretrained(folder, save_embedding_layers=False)
            (folder / "README.md").unlink(missing_ok=True)
        else:
            self.model.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
        return folder

    @property
    def _encoder_layers(self) -> list[torch.nn.Module]:
        modules = self.model.get_encoder().modules()
        return list(next(each for each in modules if isinstance(each, torch.nn.ModuleList)))
