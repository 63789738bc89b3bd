"""What the fast reader gains from being told the causal relation that matches a why-question.

python benchmarks/causes.py DATASET...

Only questions with such a relation are scored, as the others would be read just as before.
"""

import sys
from collections.abc import Sequence

from zoomqa import Reader, Reading, ZoomQA, evaluate, load_dataset
from zoomqa.core.answer import Cause
from zoomqa.data.examples import Example, queries_of, spread
from zoomqa.pipeline.causes import shown
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.readers import load_reader
from zoomqa.settings import FAST
from zoomqa.settings.saved import SavedModel
from zoomqa.text.questions import asks_for_cause

MOST_QUESTIONS = 300  # Of each set.


class Told(Reader):
    """Reads a relation after the evidence."""

    def __init__(self, reader: Reader, relations: dict[str, Cause]) -> None:
        self._reader, self._relations = reader, relations

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Reading]:
        told = [
            f"{context} {relation.effect.rstrip('.,')} because {relation.cause.rstrip('.,')}."
            for context, relation in zip(
                contexts, map(self._relations.__getitem__, questions), strict=True
            )
        ]
        return self._reader.read(questions, told)


def main() -> None:
    retriever, asked = Retriever(SavedModel.load(None).settings), 0
    examples: list[Example] = []
    relations: dict[str, Cause] = {}
    for location in sys.argv[1:]:
        whys = [e for e in load_dataset(location) if asks_for_cause(e.question)]
        whys = spread(whys, MOST_QUESTIONS)
        asked += len(whys)
        for example, query in zip(whys, retriever.retrieve(queries_of(whys)), strict=True):
            causes, _ = shown(query.question, query.reasons, "", [])
            if causes and example.question not in relations:
                examples.append(example)
                relations[example.question] = causes[0]
    reader = load_reader(FAST)
    plain, told = (
        list(ZoomQA(reader=r).predict(examples)) for r in (reader, Told(reader, relations))
    )
    read = sum(
        any(region.text in relations[answer.question].text for region in answer.evidence)
        for answer in plain
    )
    print(f"{len(examples)} of {asked} why-questions have a relation; {read} are in the evidence")
    report = evaluate(examples, told, plain)
    print("told", report["metrics"]["rougeL"], "gain", report["difference"]["metrics"]["rougeL"])


if __name__ == "__main__":
    main()
