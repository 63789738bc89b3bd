"""The default reader in int8, against the same weights in float32 under transformers.

python benchmarks/inference.py DATASET [--questions N]

Both read the same picks, in batches of similar length.
"""

import argparse
import time
from collections.abc import Sequence

import numpy as np
import torch

from zoomqa import EvidenceSelector, Reader, Reading, load_dataset
from zoomqa.data.examples import spread
from zoomqa.metrics.intervals import estimate
from zoomqa.metrics.rouge import rouge
from zoomqa.pretrained import Seq2Seq
from zoomqa.readers import load_reader
from zoomqa.readers.base import PROMPT
from zoomqa.saved import SHIPPED
from zoomqa.stages import context_of

BATCH_QUESTIONS = 8


class Float32Reader(Reader):
    def __init__(self, name: str) -> None:
        self._pretrained = Seq2Seq.load(name).merged()

    @torch.inference_mode()
    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        model, tokenizer = self._pretrained.model, self._pretrained.tokenizer
        texts = [
            f"{PROMPT.format(question=question)} {context}"
            for question, context in zip(questions, contexts, strict=True)
        ]
        order = np.argsort([len(text) for text in texts])
        answers: dict[int, str] = {}
        for batch in np.array_split(order, -(-len(order) // BATCH_QUESTIONS)):
            inputs = tokenizer([texts[at] for at in batch], padding=True, return_tensors="pt")
            written = model.generate(**inputs, max_new_tokens=96)
            answers |= zip(batch, tokenizer.decode(written, skip_special_tokens=True), strict=True)
        return [Reading(answers[at]) for at in range(len(texts))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--questions", type=int, default=300, help="evenly spread")
    options = parser.parse_args()
    examples = spread(load_dataset(options.dataset), options.questions)
    selector = EvidenceSelector()
    contexts = [context_of(selector.select(e.question, e.document)) for e in examples]
    scores = []
    for name, load in (("int8", load_reader), ("float32", Float32Reader)):
        reader, began = load(str(SHIPPED / "reader")), time.perf_counter()
        readings = reader.read([example.question for example in examples], contexts)
        seconds = (time.perf_counter() - began) / len(examples)
        pairs = zip(readings, examples, strict=True)
        scores.append([rouge(reading.text, e.answers)["rougeL"] for reading, e in pairs])
        score = estimate(np.array(scores[-1])).value
        print(f"{name:8} ROUGE-L {score:.1f}, {seconds:.2f} s a question", flush=True)
    gain = estimate(np.subtract(scores[0], scores[1]))
    print(f"int8 - float32: {gain.value:+.1f} [{gain.low:+.1f}, {gain.high:+.1f}]")


if __name__ == "__main__":
    main()
