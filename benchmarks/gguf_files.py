"""Writes a Llama or a SmolLM3 as llama.cpp takes it, from the publisher's safetensors."""

import json
from pathlib import Path
from typing import Any

import gguf
from safetensors import safe_open

Kind = gguf.GGMLQuantizationType

# llama.cpp's names for each one's architecture, and for how its text is split before BPE.
_FAMILIES = {
    "llama": (gguf.MODEL_ARCH.LLAMA, "smollm"),
    "smollm3": (gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"),
}


def write_gguf(source: Path, path: Path, kind: Kind = Kind.F16) -> Path:
    config = json.loads((source / "config.json").read_text())
    architecture, splitter = _FAMILIES[config["model_type"]]
    writer = gguf.GGUFWriter(path, config["model_type"])
    writer.add_file_type(kind)  # For these kinds, the two numberings agree.
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    _add_tokenizer(writer, source, splitter)
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for file in sorted(source.glob("*.safetensors")):
        with safe_open(file, "pt") as tensors:
            for name in tensors.keys():  # noqa: SIM118 (it is no mapping)
                weights = tensors.get_tensor(name).float()
                if name.endswith(("q_proj.weight", "k_proj.weight")):  # It rotates adjacent pairs.
                    weights = weights.unflatten(0, (-1, 2, head // 2)).transpose(1, 2).flatten(0, 2)
                own = kind if weights.dim() > 1 else Kind.F32
                if own == Kind.Q4_0 and "embed" in name:  # Its quantiser spares these too.
                    own = Kind.Q8_0
                stored = gguf.quantize(weights.numpy(), own)
                writer.add_tensor(names.get_name(name, [".weight"]) or name, stored, raw_dtype=own)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _add_tokenizer(writer: Any, source: Path, splitter: str) -> None:
    tokenizer = json.loads((source / "tokenizer.json").read_text())
    marks = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | marks
    tokens = sorted(ids, key=ids.__getitem__)
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in marks else kinds.NORMAL for t in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)
