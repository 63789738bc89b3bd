"""ZoomQA beside the tools that people use, on the same questions. It needs the `peers` extra.

python benchmarks/peers.py NAME=DATASET... --out DIR [--questions N] [--systems SYSTEM...]

Each system runs in a process of its own, one question at a time, on all cores. What it measured is
kept in DIR, and is not measured again. Every system has to answer, and the leads are the first's.
"""

import argparse
import json
import os
import resource
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from zoomqa import Document, ZoomQA, load_dataset
from zoomqa.core.files import replacing
from zoomqa.core.machine import available_cores, cache_folder
from zoomqa.data.examples import Example, spread
from zoomqa.metrics.confidence import auroc, is_right
from zoomqa.metrics.intervals import Estimate, estimate
from zoomqa.metrics.rouge import rouge
from zoomqa.pretrained import hub
from zoomqa.readers import CHAT_MODEL
from zoomqa.readers.instructions import INSTRUCTIONS, conversation
from zoomqa.settings.selector import ENGLISH_ENCODER

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"

System = Callable[[str, Document], tuple[str, float]]  # Gives the answer and its confidence.


def zoomqa(reader: str) -> System:
    qa = ZoomQA(reader=reader, min_confidence=0)

    def answer(question: str, document: Document) -> tuple[str, float]:
        result = qa.ask(question, document)
        return result.answer or "", result.confidence

    return answer


def haystack() -> System:
    """Its splitter, BM25 and extractive reader, on the text that ZoomQA made of the file."""
    from haystack import Document as Text
    from haystack.components.preprocessors import DocumentSplitter
    from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
    from haystack.document_stores.in_memory import InMemoryDocumentStore
    from haystack.document_stores.types import DuplicatePolicy
    from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

    splitter = DocumentSplitter(split_by="word", split_length=150, split_overlap=30)
    reader = TransformersExtractiveReader("deepset/roberta-base-squad2")
    reader.warm_up()

    @cache
    def retriever(document: Document) -> InMemoryBM25Retriever:
        store = InMemoryDocumentStore()
        passages = splitter.run([Text(content=document.text)])["documents"]
        store.write_documents(passages, DuplicatePolicy.SKIP)
        return InMemoryBM25Retriever(store, top_k=3)

    def answer(question: str, document: Document) -> tuple[str, float]:
        passages = retriever(document).run(question)["documents"]
        spans = [each for each in reader.run(question, passages)["answers"] if each.data]
        return (spans[0].data, spans[0].score) if spans else ("", 0.0)

    return answer


def haystack_chat() -> System:
    """What people run today: an embedding retriever's best five, and our model on llama.cpp.

    It is given our instructions and examples too, which llama.cpp keeps from call to call.
    """
    from gguf_files import Kind, write_gguf
    from haystack import Document as Text
    from haystack.components.preprocessors import DocumentSplitter
    from haystack.components.retrievers.in_memory import InMemoryEmbeddingRetriever
    from haystack.document_stores.in_memory import InMemoryDocumentStore
    from haystack.document_stores.types import DuplicatePolicy
    from llama_cpp import Llama
    from sentence_transformers import SentenceTransformer

    if not (path := cache_folder() / "peer-q4_0.gguf").exists():
        with replacing(path) as scratch:
            write_gguf(hub.fetch(CHAT_MODEL), scratch, Kind.Q4_0)
    cores = available_cores()
    model = Llama(str(path), n_ctx=8192, n_threads=cores, n_threads_batch=cores, verbose=False)
    splitter = DocumentSplitter(split_by="word", split_length=200)
    embedder = SentenceTransformer(ENGLISH_ENCODER)

    @cache
    def retriever(document: Document) -> InMemoryEmbeddingRetriever:
        store = InMemoryDocumentStore(embedding_similarity_function="cosine")
        passages = splitter.run([Text(content=document.text)])["documents"]
        vectors = embedder.encode([passage.content for passage in passages]).tolist()
        embedded = [replace(p, embedding=v) for p, v in zip(passages, vectors, strict=True)]
        store.write_documents(embedded, DuplicatePolicy.SKIP)
        return InMemoryEmbeddingRetriever(store, top_k=5)

    def answer(question: str, document: Document) -> tuple[str, float]:
        passages = retriever(document).run(embedder.encode(question).tolist())["documents"]
        messages = conversation(question, "\n\n".join(passage.content for passage in passages))
        messages[0] = {"role": "system", "content": f"{INSTRUCTIONS} /no_think"}
        reply = model.create_chat_completion(messages, temperature=0, max_tokens=160)
        return reply["choices"][0]["message"]["content"].strip(), 1.0

    return answer


SYSTEMS: dict[str, Callable[[], System]] = {
    "zoomqa": lambda: zoomqa("chat"),
    "zoomqa-fast": lambda: zoomqa("fast"),
    "haystack": haystack,
    "haystack-chat": haystack_chat,
}


@dataclass(frozen=True)
class Measured:
    answer: str
    confidence: float
    score: float | None  # None if the document doesn't answer the question.
    is_right: bool
    seconds: float
    is_new: bool  # Whether it was the first question about its document.
    peak_bytes: int  # Of the process, so far.


Results = dict[str, list[Measured]]  # Of one system, for each data set.


def measure(name: str, examples: Sequence[Example]) -> list[Measured]:
    system, seen, rows = SYSTEMS[name](), set(), []
    system("Who ran?", Document("warm-up", "Rain fell. Tom ran."))
    for example in examples:
        began = time.perf_counter()
        answer, confidence = system(example.question, example.document)
        seconds = time.perf_counter() - began
        score = rouge(answer, example.answers)["rougeL"] if example.answers else None
        right, is_new = is_right(answer, example.answers), example.document not in seen
        peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        rows.append(Measured(answer, confidence, score, right, seconds, is_new, peak))
        seen.add(example.document)
    return rows


def measured(name: str, dataset: str, questions: int, refusals: bool, kept: Path) -> list[Measured]:
    if not kept.exists():
        examples = load_dataset(dataset, unanswerable=refusals)
        sample = spread([example for example in examples if example.answers], questions)
        sample += spread([example for example in examples if not example.answers], questions)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            rows = process.submit(measure, name, sample).result()
        kept.write_text(json.dumps(rows, default=asdict))
    return [Measured(**row) for row in json.loads(kept.read_text())]


def scores(rows: Sequence[Measured]) -> np.ndarray:
    return np.array([row.score for row in rows if row.score is not None])


def mean_of_sets(sets: Sequence[np.ndarray]) -> Estimate:
    """Each set counts the same, however many questions it has."""
    rows = np.concatenate([np.stack([s, np.ones(len(s))], axis=1) / len(s) for s in sets])
    return estimate(rows, lambda sample: sample[:, 0].sum() / sample[:, 1].sum())


def column(results: Results) -> dict[str, str]:
    cells = {name: f"{estimate(scores(rows)):.1f}" for name, rows in results.items()}
    cells["mean"] = f"{mean_of_sets([scores(rows) for rows in results.values()]):.1f}"
    for name, rows in results.items():
        right = [row.is_right for row in rows if row.score is not None]
        cells[f"right, {name}"] = f"{sum(right)} of {len(right)}"
        cells[f"peak GB, {name}"] = f"{rows[-1].peak_bytes / 1e9:.1f}"
        cells[f"mean seconds, {name}"] = f"{np.mean([row.seconds for row in rows]):.2f}"
    for name, rows in results.items():
        confidences = np.array([row.confidence for row in rows])
        unanswerable = np.array([row.score is None for row in rows])
        if unanswerable.any():
            area = auroc(confidences[~unanswerable], confidences[unanswerable])
            cells[f"AUROC, {name}"] = f"{area:.1f}"
    for name, rows in results.items():
        for label, is_new in (("seen before", False), ("new", True)):
            if seconds := [row.seconds for row in rows if row.is_new == is_new]:
                cells[f"median seconds, {name}, {label}"] = f"{np.median(seconds):.2f}"
    return cells


def lead(ours: Results, theirs: Results) -> dict[str, str]:
    gaps = {name: scores(rows) - scores(theirs[name]) for name, rows in ours.items()}
    cells = {name: f"{estimate(gap):+.1f}" for name, gap in gaps.items()}
    return cells | {"mean": f"{mean_of_sets(list(gaps.values())):+.1f}"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+", metavar="NAME=DATASET")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--questions", type=int, default=200, help="of each set, evenly spread")
    parser.add_argument("--answerable", action="store_true", help="ask no other questions")
    parser.add_argument("--systems", nargs="+", choices=SYSTEMS, default=["zoomqa", "haystack"])
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    results: dict[str, Results] = {system: {} for system in options.systems}
    for system in options.systems:
        for name, _, dataset in (pair.partition("=") for pair in options.datasets):
            kept = options.out / f"{system}-{name}-{options.questions}.json"
            results[system][name] = measured(
                system, dataset, options.questions, not options.answerable, kept
            )
    columns = {system: column(each) for system, each in results.items()}
    first, *others = options.systems
    columns |= {f"lead over {other}": lead(results[first], results[other]) for other in others}
    print(f"| | {' | '.join(columns)} |\n|{' --- |' * (len(columns) + 1)}")
    for row in next(iter(columns.values())):
        print(f"| {row} | {' | '.join(cells.get(row, '') for cells in columns.values())} |")


if __name__ == "__main__":
    main()
