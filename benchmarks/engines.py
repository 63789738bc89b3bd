"""How fast each maintained engine reads a prompt and writes, and how fast this processor could.

python benchmarks/engines.py --out DIR [--engines ENGINE...]

It needs the `peers` extra. The model is SmolLM2-1.7B, a plain Llama, which all of them can convert.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import numpy as np
from gguf_files import Kind, write_gguf

from zoomqa.core.machine import available_cores
from zoomqa.pretrained import hub

MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
PROMPT_TOKENS, WRITTEN_TOKENS, REPEATS = 450, 16, 2

Generate = Callable[[list[int], int], object]  # It is given a prompt, and how many tokens to write.


def openvino(out: Path) -> Generate:
    from zoomqa.pretrained.chat import ChatModel
    from zoomqa.pretrained.chat.decoding import predictions

    engine = ChatModel(MODEL).load(available_cores())

    def generate(prompt: list[int], count: int) -> None:
        row = predictions(engine, prompt, 0)
        for position in range(len(prompt), len(prompt) + count - 1):
            row = predictions(engine, [int(row.argmax())], position)

    return generate


def openvino_genai(out: Path) -> Generate:
    """From GGUF, as its own exporter, optimum-intel, needs an older transformers than ours."""
    from zoomqa.pretrained.chat.runtime import openvino as runtime  # First, for no telemetry.

    pipeline = __import__("openvino_genai").LLMPipeline(_gguf(out), "CPU")
    return lambda prompt, count: pipeline.generate(
        runtime.Tensor(np.array([prompt])), max_new_tokens=count, ignore_eos=True
    )


def onnxruntime_genai(out: Path) -> Generate:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime_genai as genai

    if not (out / "onnx" / "genai_config.json").exists():
        builder = [sys.executable, "-m", "onnxruntime_genai.models.builder", "-p", "int4"]
        folders = ["-i", str(hub.fetch(MODEL)), "-o", str(out / "onnx"), "-c", str(out / "scratch")]
        options = ["--extra_options", "block_size=128", "prune_lm_head=true", "hf_token=false"]
        subprocess.run([*builder, "-e", "cpu", *folders, *options], check=True, stdout=sys.stderr)
    config = genai.Config(str(out / "onnx"))
    threads = f'{{"intra_op_num_threads": {available_cores()}}}'
    config.overlay(f'{{"model": {{"decoder": {{"session_options": {threads}}}}}}}')
    model = genai.Model(config)

    def generate(prompt: list[int], count: int) -> None:
        parameters = genai.GeneratorParams(model)
        parameters.set_search_options(max_length=1024, min_length=1000)
        generator = genai.Generator(model, parameters)
        generator.append_tokens(prompt)
        for _ in range(count):
            generator.generate_next_token()

    return generate


def llama_cpp(out: Path) -> Generate:
    from llama_cpp import Llama

    cores = available_cores()
    model = Llama(
        str(_gguf(out)), n_ctx=1024, n_threads=cores, n_threads_batch=cores, verbose=False
    )
    return lambda prompt, count: list(zip(range(count), model.generate(prompt), strict=False))


def ctranslate2(out: Path) -> Generate:
    from zoomqa.pretrained import int8
    from zoomqa.pretrained.engine import ctranslate2 as runtime

    tokenizer, model = int8.load(MODEL, runtime.Generator, None, unfit="not a decoder", lone=True)
    return lambda prompt, count: model.generate_batch(
        [[*map(tokenizer.id_to_token, prompt)]],
        min_length=count,
        max_length=count,
        include_prompt_in_result=False,
    )


ENGINES = {
    each.__name__: each
    for each in (openvino, openvino_genai, onnxruntime_genai, llama_cpp, ctranslate2)
}


def _gguf(out: Path) -> Path:
    path = out / "model.gguf"
    return path if path.exists() else write_gguf(hub.fetch(MODEL), path, Kind.Q4_0)


def seconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(1 + REPEATS):  # The first warms up.
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return median(times[1:])


def measure(name: str, out: Path) -> str:
    generate, random = ENGINES[name](out), np.random.default_rng(0)

    def run(size: int, count: int) -> float:  # A new prompt each time, which no cache holds.
        return seconds(lambda: generate(random.integers(100, 9000, size).tolist(), count))

    reading, writing = run(PROMPT_TOKENS, 1), run(8, 1 + WRITTEN_TOKENS) - run(8, 1)
    return f"| {name} | {PROMPT_TOKENS / reading:.0f} | {WRITTEN_TOKENS / writing:.1f} |"


def floor(out: Path) -> str:
    """Bare products of a layer's shape, and a pass over memory."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    from zoomqa.pretrained.t5.graph import Graph

    random, graph = np.random.default_rng(0), Graph()
    weights = random.standard_normal((8192, 2048), np.float32)
    states = random.standard_normal((PROMPT_TOKENS, 2048), np.float32)
    graph.save([graph.linear(graph.input("states"), weights)], out / "products.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = available_cores()
    session = onnxruntime.InferenceSession(out / "products.onnx", options)
    billions, memory = 2 * PROMPT_TOKENS * weights.size / 1e9, np.ones(1 << 28, np.int32)
    return (
        f"{billions / seconds(lambda: states @ weights.T):.0f} billion operations a second in "
        f"float32, {billions / seconds(lambda: session.run(None, {'states': states})):.0f} in "
        f"int8, and {memory.nbytes / seconds(memory.max) / 1e9:.0f} GB a second on one core"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--engines", nargs="+", choices=ENGINES, default=list(ENGINES))
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    print("| tokens a second | prompt | reply |\n| --- | --- | --- |")
    for name in options.engines:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            print(process.submit(measure, name, options.out).result(), flush=True)
    print(f"\nThe processor manages {floor(options.out)}.")


if __name__ == "__main__":
    main()
