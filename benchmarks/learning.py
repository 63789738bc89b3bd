"""What is learned from documents alone, and how far written questions can be trusted.

python benchmarks/learning.py DATA OUT covidqa|tatqa|office [--questions N] [--writer READER]

DATA is as for scripts/default_model.py, with `office` too. Run it again to resume.

For `covidqa` and `tatqa`, a scorer and a fast reader are first made as the shipped ones are, but
without both sets. `zoomqa train all` then gets a set's training documents and no question, and
both models are scored on the questions that people wrote about its validation documents. The
shipped picker and calibrations are kept, and the fast reader's was fitted to both sets in part.

For `office` nothing is trained. The default reader answers questions that were written from its
files, and its own questions. Both are judged by `is_right`, as written ones have no `must`.
"""

import argparse
import logging
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from zoomqa import ZoomQA, load_dataset
from zoomqa.data.examples import Example, spread
from zoomqa.data.written import QUESTIONS
from zoomqa.metrics.confidence import is_right
from zoomqa.metrics.intervals import estimate
from zoomqa.metrics.rouge import rouge
from zoomqa.readers import load_reader
from zoomqa.recipes.confidence import with_other_documents
from zoomqa.recipes.gain import JournalledReader, Paired, Reply, compared_picks
from zoomqa.reviews.journal import opened_journal
from zoomqa.settings import CHAT, FAST
from zoomqa.settings.saved import MANIFEST, READER, SavedModel

SCRIPTS = Path(__file__).parents[1] / "scripts"
UNSEEN = ("covidqa", "tatqa")
SWAPPED = 100  # Questions that are also asked of another document.


def zoomqa(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "zoomqa", *map(str, arguments)], check=True)


def starting_model(data: Path, out: Path) -> Path:
    if not ((folder := out / "start") / MANIFEST).exists():
        sys.path.append(str(SCRIPTS))
        from default_model import Data, once, train_adapter, train_policy

        others = Data(data, without=UNSEEN)
        scorer = once(out / "warm", lambda step: train_policy(others, step))
        adapter = once(out / "reader", lambda step: train_adapter(others, step))
        shutil.copytree(adapter / READER, folder / READER, dirs_exist_ok=True)
        shipped, own = SavedModel.load(None), SavedModel.load(scorer)
        SavedModel(folder, shipped.settings, own.features).write(shipped.weights() | own.weights())
    return folder


def learn(options: argparse.Namespace, out: Path) -> None:
    start, model = starting_model(options.data, out.parent), out / "model"
    (folder := out / "documents").mkdir(parents=True, exist_ok=True)
    source = options.data / options.name / "train" / "documents.jsonl"
    shutil.copyfile(source, folder / source.name)
    if not (done := out / "model.done").exists():
        settings = [f"questions={options.questions}", f"writer={options.writer}"]
        settings.append(f"selector.start={start}")
        began = time.monotonic()
        try:
            zoomqa("train", "all", folder, "--out", model, "--resume", "--set", *settings)
            done.touch()
        finally:
            with (out / "minutes.txt").open("a") as file:
                print((time.monotonic() - began) / 60, file=file)
    minutes = sum(map(float, (out / "minutes.txt").read_text().split()))
    print(f"`train all` took {minutes:.0f} min. On people's questions:")
    examples = spread(load_dataset(options.data / options.name / "val"), options.scored)
    for name, figure in compared_picks(start, model, examples).items():
        print(f"{name}: {figure}", flush=True)
    report_fast_readers(start, model, examples)


def report_fast_readers(start: Path, model: Path, examples: Sequence[Example]) -> None:
    before, after = (fast_scores(each, examples) for each in (start, model))
    for name in before:
        print(f"{name}: {Paired(np.array(before[name]), np.array(after[name]))}", flush=True)


def fast_scores(model: Path, examples: Sequence[Example]) -> dict[str, list[float]]:
    """Each model has its own threshold, so ROUGE-L alone would favour the one that refuses less."""
    qa, scores = ZoomQA(model, reader=FAST), defaultdict[str, list[float]](list)
    for answer, example in zip(qa.predict(examples), examples, strict=True):
        given, references = answer.answer or "", example.answers
        written = given or answer.withheld or ""
        scores["ROUGE-L, fast reader"].append(rouge(given, references)["rougeL"])
        scores["the same, withholding nothing"].append(rouge(written, references)["rougeL"])
        scores["wrong, %"].append(float(bool(given) and not is_right(given, references)))
    elsewhere = qa.predict(spread(with_other_documents(examples), SWAPPED))
    scores["refused if asked of another document, %"] = [float(not a.answer) for a in elsewhere]
    return scores


def trust(options: argparse.Namespace, out: Path) -> None:
    office, written = options.data / "office", out / "questions"
    if not (written / QUESTIONS).exists():
        writing = ["--count", options.questions, "--reader", options.writer]
        zoomqa("questions", office / "files", "--out", written, *writing)
    with opened_journal(out / "replies.jsonl", Reply) as journal:
        qa = ZoomQA(reader=JournalledReader(load_reader(options.writer), journal))
        for name, folder in (("written", written), ("its own", office)):
            examples = spread(load_dataset(folder / QUESTIONS), options.scored)
            pairs = zip(qa.predict(examples), examples, strict=True)
            share = estimate(np.array([is_right(a.answer or "", e.answers) for a, e in pairs]))
            print(f"right, % of {len(examples)} {name} questions: {share:.1f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("name", choices=[*UNSEEN, "office"])
    parser.add_argument("--questions", type=int, default=300, help="how many to write")
    parser.add_argument("--scored", type=int, default=400, help="at most, evenly spread")
    parser.add_argument("--writer", default=CHAT, help="for `office` it also answers")
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("zoomqa").setLevel(logging.INFO)
    (trust if options.name == "office" else learn)(options, options.out.resolve() / options.name)


if __name__ == "__main__":
    main()
