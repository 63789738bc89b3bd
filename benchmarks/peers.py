"""ZoomQA beside the tools that people use, on the same questions. It needs the `peers` extra.

python benchmarks/peers.py DATASET --out DIR [--questions N] [--whole N]

Each system runs in a process of its own, one question at a time, on all cores.
"""

import argparse
import json
import os
import resource
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

from zoomqa import Document, ZoomQA, load_dataset
from zoomqa.data.examples import Example, spread
from zoomqa.documents.context import join_regions
from zoomqa.documents.passage import Passage
from zoomqa.metrics.intervals import Estimate, estimate
from zoomqa.metrics.rouge import rouge
from zoomqa.readers import load_reader
from zoomqa.settings.saved import SavedModel

System = Callable[[str, Document], tuple[str, str]]  # Gives the answer, and the text that it read.


def zoomqa(selector: str) -> System:
    qa = ZoomQA(selector=selector, min_confidence=0)  # Like the others, it has to answer.

    def answer(question: str, document: Document) -> tuple[str, str]:
        result = qa.ask(question, document)
        return result.answer or "", " ".join(region.text for region in result.evidence)

    return answer


def haystack() -> System:
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    from haystack import Document as Text
    from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

    # Its defaults, but it has to answer: every question here has an answer.
    reader = TransformersExtractiveReader("deepset/roberta-base-squad2", no_answer=False)
    reader.warm_up()

    def answer(question: str, document: Document) -> tuple[str, str]:
        answers = reader.run(question, [Text(content=document.text)])["answers"]
        return answers[0].data if answers else "", document.text

    return answer


def cross_encoder() -> System:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    name, default = "cross-encoder/ms-marco-MiniLM-L6-v2", SavedModel.load(None)
    tokenizer, reader = AutoTokenizer.from_pretrained(name), load_reader(default.reader)
    model = AutoModelForSequenceClassification.from_pretrained(name)

    @torch.inference_mode()
    def answer(question: str, document: Document) -> tuple[str, str]:
        texts = [region.text for region in Passage.whole(document).regions(0)]
        order, scores = np.argsort([len(text) for text in texts]), np.zeros(len(texts))
        for batch in np.array_split(order, -(-len(order) // 16)):
            pairs = [(question, texts[number]) for number in batch]
            inputs = tokenizer(pairs, padding=True, truncation=True, return_tensors="pt")
            scores[batch] = model(**inputs).logits[:, 0].numpy()
        best = sorted(np.argsort(-scores)[: default.settings.sample_size])
        context = join_regions(texts[number] for number in best)
        return reader.read([question], [context])[0].text, context

    return answer


WHOLE = "whole document, our reader"
SYSTEMS: dict[str, Callable[[], System]] = {
    "ZoomQA": lambda: zoomqa("policy"),
    "Haystack's reader": haystack,
    "BM25, our reader": lambda: zoomqa("bm25"),
    "cross-encoder, our reader": cross_encoder,
    WHOLE: lambda: zoomqa("all"),
}


@dataclass(frozen=True)
class Measured:
    scores: list[float]
    seconds: list[float]
    new: list[bool]  # Whether it was the first question about its document.
    words: list[int]
    peak_mib: float

    def score(self) -> Estimate:
        return estimate(np.array(self.scores))

    def median_seconds(self, *, new: bool) -> float:
        return float(np.median(np.compress(np.equal(self.new, new), self.seconds)))


def measure(name: str, examples: Sequence[Example]) -> Measured:
    system, seen, rows = SYSTEMS[name](), set(), []
    system("Who ran?", Document("warm-up", "Rain fell. Tom ran."))
    for example in examples:
        began = time.perf_counter()
        answer, read = system(example.question, example.document)
        seconds = time.perf_counter() - began
        score = rouge(answer, example.answers)["rougeL"]
        rows.append((score, seconds, example.document not in seen, len(read.split())))
        seen.add(example.document)
    scores, times, new, words = map(list, zip(*rows, strict=True))
    return Measured(
        scores, times, new, words, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    )


def measure_apart(name: str, examples: Sequence[Example]) -> Measured:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(measure, name, examples).result()


def line(name: str, result: Measured, ours: Sequence[float]) -> str:
    seconds = np.array(result.seconds)
    score, lead = result.score(), estimate(np.subtract(ours, result.scores))
    cells = [
        name,
        len(seconds),
        f"{score.value:.1f} [{score.low:.1f}, {score.high:.1f}]",
        f"{lead.value:+.1f} [{lead.low:+.1f}, {lead.high:+.1f}]",
        *(
            f"{result.median_seconds(new=new):.2f}" if new in result.new else ""
            for new in (False, True)
        ),
        f"{np.percentile(seconds, 95):.2f}",
        f"{1 / seconds.mean():.2f}",
        f"{np.mean(result.words):,.0f}",
        f"{result.peak_mib:,.0f}",
    ]
    return f"| {' | '.join(map(str, cells))} |"


def draw(results: dict[str, Measured], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    for name, result in results.items():
        # On a new document, no system gains from a cache.
        seconds, score = result.median_seconds(new=True), result.score()
        error = [[score.value - score.low], [score.high - score.value]]
        axes.errorbar(seconds, score.value, error, fmt="o", capsize=3, label=name)
    axes.set(
        xscale="log",
        xlabel="median seconds for a question on a new document",
        ylabel="ROUGE-L, with 95% interval",
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, dpi=120)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--questions", type=int, default=200, help="evenly spread")
    parser.add_argument("--whole", type=int, default=20, help="of those, for the whole document")
    options = parser.parse_args()
    examples = spread(load_dataset(options.dataset), options.questions)
    options.out.mkdir(parents=True, exist_ok=True)
    print(
        "| system | questions | ROUGE-L | ZoomQA's lead | median s, seen | median s, new | p95 s "
        "| questions/s | words read | peak MiB |"
    )
    measure_apart("ZoomQA", examples[:1])  # A first use converts the models, once and for all.
    results: dict[str, Any] = {}
    for name in SYSTEMS:
        asked = spread(examples, options.whole) if name == WHOLE else examples
        results[name] = measure_apart(name, asked)
        ours = [results["ZoomQA"].scores[examples.index(example)] for example in asked]
        print(line(name, results[name], ours), flush=True)
    (options.out / "peers.json").write_text(json.dumps(results, default=asdict))
    del results[WHOLE]  # Its questions are not the others'.
    draw(results, options.out / "peers.png")


if __name__ == "__main__":
    main()
