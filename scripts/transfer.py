"""What `zoomqa train all` gains on a kind of document that is new. Run it again to resume.

python scripts/transfer.py DATA OUT [--without tatqa] [--set KEY=VALUE...]

DATA is as for default_model.py. A model is made as the shipped one is, but without one set, and
then learns from 500 of that set's questions. Every question has to be answered.
"""

import argparse
import logging
import re
import subprocess
import sys
from pathlib import Path

from default_model import PUBLIC, READER_MIX, Data, once, scaled, train_adapter, train_policy

from zoomqa import load_dataset
from zoomqa.data.datasets import write_dataset
from zoomqa.data.examples import spread

QUESTIONS = 500
SCORED = 400
ADAPTER_SHARE = 0.25  # Of the shipped adapter's questions. Most of its gain comes with these.


def zoomqa(*arguments: object) -> None:
    subprocess.run([sys.executable, "-m", "zoomqa", *map(str, arguments)], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--without", choices=PUBLIC, default="tatqa")
    parser.add_argument("--set", nargs="+", default=[], help="for `zoomqa train all`")
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("zoomqa").setLevel(logging.INFO)
    out, data = options.out, Data(options.data, options.without)
    mix = scaled(READER_MIX, ADAPTER_SHARE)
    policy = once(out / "warm", lambda folder: train_policy(data, folder))
    reader = once(out / "reader", lambda folder: train_adapter(data, folder, mix))

    train, val = out / "train.jsonl", out / "val.jsonl"
    for file, count in ((train, QUESTIONS), (val, SCORED)):
        write_dataset(file, spread(load_dataset(options.data / options.without / file.stem), count))
    command = ["train", "all", "--train", train, "--resume"]
    command += ["--set", f"selector.start={policy}", f"selector.reader={reader}", *options.set]
    name = re.sub(r"\W+", "-", " ".join(["all", *options.set]))
    trained = once(out / name, lambda folder: zoomqa(*command, "--out", folder))

    scoring, before = ["eval", val, "--min-confidence", 0], out / "before.jsonl"
    once(
        before, lambda file: zoomqa(*scoring, "--model", policy, "--reader", reader, "--out", file)
    )
    for model in (trained / "steps" / "selector", trained):
        print(model, flush=True)
        zoomqa(*scoring, "--model", model, "--against", before)


if __name__ == "__main__":
    main()
