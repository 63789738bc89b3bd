"""What int8 costs the fast reader, and what the consensus of its drafts gains.

python benchmarks/inference.py DATASET [--questions N]

Each reads the same picks, in batches of similar length, and is compared with the one before.
"""

import argparse
import time
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch

from zoomqa import EvidenceSelector, Reader, Reading, load_dataset
from zoomqa.data.examples import queries_of, spread
from zoomqa.documents.showing.context import context_of
from zoomqa.metrics.intervals import estimate
from zoomqa.metrics.rouge import rouge
from zoomqa.pretrained.seq2seq import Seq2Seq
from zoomqa.readers.prompts import Prompts
from zoomqa.readers.seq2seq import Seq2SeqReader
from zoomqa.settings.saved import SHIPPED

BATCH_QUESTIONS = 8


class Float32Reader(Reader):
    def __init__(self, name: str) -> None:
        self._pretrained, self._prompts = Seq2Seq.load(name).merged(), Prompts.of(name)

    @torch.inference_mode()
    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        model, tokenizer = self._pretrained.model, self._pretrained.tokenizer
        texts = [
            self._prompts.text(question, context)
            for question, context in zip(questions, contexts, strict=True)
        ]
        order = np.argsort([len(text) for text in texts])
        answers: dict[int, str] = {}
        for batch in np.array_split(order, -(-len(order) // BATCH_QUESTIONS)):
            inputs = tokenizer([texts[at] for at in batch], padding=True, return_tensors="pt")
            written = model.generate(**inputs, max_new_tokens=96)
            answers |= zip(batch, tokenizer.decode(written, skip_special_tokens=True), strict=True)
        return [Reading(answers[at]) for at in range(len(texts))]


READERS: dict[str, Callable[[str], Reader]] = {
    "float32 under transformers, greedy": Float32Reader,
    "int8, greedy": partial(Seq2SeqReader, drafts=1),
    "int8, consensus": Seq2SeqReader,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--questions", type=int, default=300, help="evenly spread")
    options = parser.parse_args()
    examples = spread(load_dataset(options.dataset), options.questions)
    selector = EvidenceSelector()
    contexts = [
        context_of(s.candidates[0].regions, s.question)
        for s in selector._select(queries_of(examples))
    ]
    why = np.array([example.question.lower().startswith("why") for example in examples])
    previous = None
    for name, load in READERS.items():
        reader, began = load(str(SHIPPED / "reader")), time.perf_counter()
        readings = reader.read([example.question for example in examples], contexts)
        seconds = (time.perf_counter() - began) / len(examples)
        pairs = zip(readings, examples, strict=True)
        scores = np.array([rouge(reading.text, e.answers)["rougeL"] for reading, e in pairs])
        print(f"{name}: ROUGE-L {estimate(scores).value:.1f}, {seconds:.2f} s a question")
        if previous is not None:
            for which, gains in (("all", scores - previous), ("why", (scores - previous)[why])):
                if len(gains):
                    gain = estimate(gains)
                    print(f"  {which}: {gain.value:+.1f} [{gain.low:+.1f}, {gain.high:+.1f}]")
        previous = scores


if __name__ == "__main__":
    main()
