"""The cost of one whole `zoomqa ask`, as the document grows to a shelf of books.

python benchmarks/book.py DATASET...    joins the data sets' documents to make the book
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from zoomqa import load_dataset


def cost(command: list[str]) -> str:
    started = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit("zoomqa ask failed")
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return f"{seconds:4.1f} s, {cpu:4.1f} s of CPU, {usage.ru_maxrss / 1024:4.0f} MiB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("--words", type=int, nargs="+", default=[3000, 30_000, 100_000, 1_000_000])
    options = parser.parse_args()
    examples = [example for dataset in options.datasets for example in load_dataset(dataset)]
    text = "\n\n".join(dict.fromkeys(example.document.text for example in examples))
    ends = [word.end() for word in re.finditer(r"\S+", text)]
    if len(ends) < max(options.words):
        parser.error(f"the data sets have only {len(ends):,} words")
    with tempfile.TemporaryDirectory() as folder:
        for count in options.words:
            book = Path(folder, f"{count}.txt")
            book.write_text(text[: ends[count - 1]], "utf-8")
            command = [sys.executable, "-m", "zoomqa", "ask", examples[0].question, str(book)]
            command += ["--reader", "fast"]
            new = cost([*command, "--no-cache"])
            cost(command)
            print(f"{count:>9,} words    new: {new}    cached: {cost(command)}")


if __name__ == "__main__":
    main()
