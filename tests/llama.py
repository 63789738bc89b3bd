"""llama.cpp's server, from conda-forge, with a small chat model."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import gguf
import requests
from safetensors.torch import load_file

from serving import wait_until
from support import free_port, missing
from zoomqa.pretrained import hub

CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CONTEXT_TOKENS = 512
PREFIX = Path(f"/var/tmp/zoomqa-llama-{os.getuid()}")


@contextmanager
def llama_server(folder):
    port, model = free_port(), write_gguf(hub.fetch(CHAT_MODEL), folder / "model.gguf")
    command = [program(), "--model", model, "--host", "127.0.0.1", "--port", str(port)]
    command += ["--ctx-size", str(CONTEXT_TOKENS), "--parallel", "1", "--threads", "1"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            health = f"http://127.0.0.1:{port}/health"
            wait_until(lambda: process.poll() is not None or requests.get(health, timeout=60).ok)
            assert process.poll() is None
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def program():
    installed = PREFIX / "bin" / "llama-server"
    if not installed.exists():
        installer = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
        if not installer:
            missing("micromamba, mamba or conda, to install llama.cpp")
        options = ["--yes", "--quiet", "--prefix", PREFIX, "--override-channels"]
        package = ["-c", "conda-forge", "llama.cpp=*=cpu*"]
        subprocess.run([installer, "create", *options, *package], check=True)
    return installed


def write_gguf(source, path):
    config = json.loads((source / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, source)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head = config["hidden_size"] // config["num_attention_heads"]
    for name, weights in load_file(source / "model.safetensors").items():
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # It rotates adjacent pairs.
            weights = weights.unflatten(0, (-1, 2, head // 2)).transpose(1, 2).flatten(0, 2)
        weights = weights.half() if weights.dim() > 1 else weights.float()
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def add_tokenizer(writer, source):
    tokenizer = json.loads((source / "tokenizer.json").read_text())
    ids, marks = tokenizer["model"]["vocab"], {t["content"] for t in tokenizer["added_tokens"]}
    tokens = sorted(ids, key=ids.get)
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([kinds.CONTROL if t in marks else kinds.NORMAL for t in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)
