"""Instruction-tuned models, run in this process."""

from pathlib import Path

from tokenizers import Tokenizer

from zoomqa.cluster.resources import may_use_gpu
from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.pretrained import hub
from zoomqa.pretrained.chat.decoding import Engine
from zoomqa.pretrained.chat.template import Template
from zoomqa.pretrained.copies import copies_of, copy_of, tokenizer_in
from zoomqa.pretrained.engine import ctranslate2

# Values of `model_type`. Each is tested against transformers.
ARCHITECTURES = ("granite", "llama", "qwen2", "qwen3", "smollm3")
CAPACITY = 8192  # Tokens of a prompt and its reply.

_KIND = "chat-v1"


def is_chat_model(name: str) -> bool:
    """As against a seq2seq model. Once either has been converted, the hub is not asked."""
    if _KIND in (kinds := copies_of(name)):
        return True
    classes = hub.config_of(name, offline=bool(kinds)).get("architectures") or ()
    return any(str(each).endswith(("ForCausalLM", "LMHeadModel")) for each in classes)


class ChatModel:
    """Making one downloads and converts the model if need be, but loads no weights."""

    def __init__(self, name: str) -> None:
        if _KIND not in copies_of(name):
            _require_supported(name)
        self._name, self._folder = name, copy_of(name, _KIND, _convert)
        self.template = Template.load(self._folder)
        self._tokenizer: Tokenizer = tokenizer_in(self._folder)
        self._tokenizer.encode_special_tokens = True  # In a user's text, they are only text.

    def encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def decode(self, tokens: list[int]) -> str:
        return self._tokenizer.decode(tokens, skip_special_tokens=True)

    def load(self, threads: int) -> Engine:
        # CTranslate2 can count GPUs without the seconds that it takes to import torch.
        if may_use_gpu() and ctranslate2.get_cuda_device_count():
            from zoomqa.pretrained.chat.cuda import on_gpu

            if engine := on_gpu(self._name):
                return engine
        from zoomqa.pretrained.chat.cpu import CpuEngine

        return CpuEngine(self._folder, threads, CAPACITY)


def _require_supported(name: str) -> None:
    """From its small files alone, before the weights are downloaded."""
    config = hub.config_of(name)
    if config.get("model_type") not in ARCHITECTURES:
        raise ZoomQAError(
            f"{name}: its architecture, {config.get('model_type')}, is not supported; a chat "
            f"reader is one of {', '.join(ARCHITECTURES)}, or else behind an endpoint"
        )
    if config.get("quantization_config"):
        raise ZoomQAError(f"{name}: is quantised already; name the model as it was published")
    try:
        _template(hub.fetch(name, weights=False))
    except (ValueError, OSError) as error:
        raise ZoomQAError(f"{name}: can't be a reader ({first_line(error)[:200]})") from error


def _template(source: Path) -> Template:
    from transformers import AutoTokenizer

    return Template.of(AutoTokenizer.from_pretrained(source))


def _convert(source: Path, folder: Path) -> None:
    from zoomqa.pretrained.chat.export import export

    export(source, folder)
    _template(source).save(folder)
