"""Checks every CUDA path against the CPU, and reports the speed of each.

python scripts/check_gpu.py [--checks NAME...] [--devices cpu cuda]

Each check runs in a process of its own on each device. It ends with status 1 if a GPU's result is
not the CPU's, or if the GPU was not used.
"""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from zoomqa import EvidenceSelector, ZoomQA, load_dataset
from zoomqa.core.machine import environment
from zoomqa.metrics.rouge import rouge
from zoomqa.settings import settings_class

EXAMPLES = Path(__file__).parents[1] / "examples"
SMALL = "google/flan-t5-small"


class Result(NamedTuple):
    figures: Sequence[float]  # To compare between the devices.
    per_second: float
    used_gpu: bool


def timed(work: Callable[[], Sequence[float]], count: int) -> Result:
    from zoomqa.pretrained.gpu import gpu_is_usable

    began = time.perf_counter()
    figures = work()
    return Result(figures, count / (time.perf_counter() - began), gpu_is_usable())


def selecting() -> Result:
    selector, examples = EvidenceSelector(), load_dataset(EXAMPLES / "train.csv")
    picks = (selector.select(example.question, example.document) for example in examples)
    return timed(lambda: [max(each.score for each in own) for own in picks], len(examples))


def answering(reader: str) -> Result:
    """In half precision, flan-t5's activations overflow and it writes nothing."""
    qa, examples = ZoomQA(reader=reader, min_confidence=0), load_dataset(EXAMPLES / "train.csv")
    pairs = zip(qa.predict(examples), examples, strict=True)
    scores = (rouge(answer.answer or "", example.answers)["rougeL"] for answer, example in pairs)
    return timed(lambda: [float(np.mean(list(scores)))], len(examples))


def chatting() -> Result:
    """On a GPU the chat reader runs in torch, whatever CTranslate2 can use."""
    import torch

    result = answering("chat")
    return result._replace(
        used_gpu=torch.cuda.is_available() and torch.cuda.max_memory_allocated() > 0
    )


def training(recipe: str, figure: str, workers: int = 0, **changes: Any) -> Result:
    import torch

    from zoomqa.recipes import recipe_for

    on_gpu = torch.cuda.is_available()
    settings = settings_class(recipe).of(changes)
    train, val = (load_dataset(EXAMPLES / name) for name in ("train.csv", "val.csv"))
    options = {"gpus": 1 / workers} if workers and on_gpu and recipe != "selector" else {}
    with tempfile.TemporaryDirectory() as out:
        trainer: Any = recipe_for(settings)
        history = trainer.fit(train, val, Path(out), workers=workers, **options)
        ZoomQA(out).ask(val[0].question, val[0].document)
    last = history[-1]
    seconds = last["seconds"] - history[0]["seconds"]
    rate = last.get("questions_per_second") or last["step"] / seconds
    value = np.log(last[figure]) if figure == "val_perplexity" else last[figure] / 100
    return Result([value], rate, on_gpu)


def selector(algorithm: str, workers: int) -> Result:
    options = {"algorithm": algorithm, "reward_reader": SMALL, "epochs": 4, "batch_size": 32}
    return training("selector", "val_rougeL", workers, reward="rouge", **options)


def network(recipe: str, workers: int = 0) -> Result:
    return training(recipe, "val_perplexity", workers, epochs=4, dropout=0, vectors="random")


# What to run, and how far the devices' figures may be apart on average.
CHECKS: dict[str, tuple[Callable[[], Result], float]] = {
    "selecting": (selecting, 0.03),
    "answering": (lambda: answering("fast"), 0.08),
    "chat": (chatting, 0.08),
    "reinforce": (lambda: selector("reinforce", workers=0), 0.15),
    "runners": (lambda: selector("ppo", workers=2), 0.15),
    "reader": (lambda: training("reader", "val_perplexity", reader=SMALL), 0.1),
    "why": (lambda: network("why"), 0.2),
    "conznet": (lambda: network("conznet"), 0.2),
    "two-workers": (lambda: network("why", workers=2), 0.2),  # They share one GPU.
}


def run(name: str) -> Result:
    return CHECKS[name][0]()


def on(device: str, name: str) -> Result:
    visible = "" if device == "cpu" else os.environ.get("CUDA_VISIBLE_DEVICES", "0")
    with (
        environment(CUDA_VISIBLE_DEVICES=visible),
        ProcessPoolExecutor(1, get_context("spawn")) as process,
    ):
        return process.submit(run, name).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checks", nargs="+", choices=CHECKS, default=list(CHECKS))
    parser.add_argument("--devices", nargs="+", choices=["cpu", "cuda"], default=["cpu", "cuda"])
    options, failed = parser.parse_args(), False
    for name in options.checks:
        results = {device: on(device, name) for device in options.devices}
        report = [f"{result.per_second:.1f} a second on {d}" for d, result in results.items()]
        if "cuda" in results and not results["cuda"].used_gpu:
            failed = True
            report.append("FAILED: the GPU was not used")
        elif len(results) == 2:
            gap = np.abs(np.subtract(results["cpu"].figures, results["cuda"].figures)).mean()
            agrees = gap <= CHECKS[name][1]
            failed |= not agrees
            report.append(f"{gap:.3f} apart" + ("" if agrees else ": FAILED"))
        print(f"{name}: {', '.join(report)}", flush=True)
    sys.exit(failed)


if __name__ == "__main__":
    main()
