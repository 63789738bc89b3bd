"""Time and peak memory of one `zoomqa ask`, as the document grows to a book.

python benchmarks/book.py DATASET    joins the data set's documents to make the book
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset")
    parser.add_argument("--words", type=int, nargs="+", default=[3000, 50_000, 100_000, 200_000])
    options = parser.parse_args()
    examples = load_dataset(options.dataset)
    words = re.findall(r"\S+\s*", "\n\n".join(dict.fromkeys(e.document.text for e in examples)))
    if len(words) < max(options.words):
        parser.error(f"the data set has only {len(words):,} words")
    with tempfile.TemporaryDirectory() as folder:
        book = Path(folder, "book.txt")
        for count in options.words:
            book.write_text("".join(words[:count]), "utf-8")
            started = time.perf_counter()
            command = [sys.executable, "-m", "zoomqa", "ask", examples[0].question, str(book)]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            if status:
                sys.exit("zoomqa ask failed")
            seconds = time.perf_counter() - started
            print(f"{count:>8,} words  {seconds:5.1f} s  {usage.ru_maxrss / 1024:5.0f} MiB")


if __name__ == "__main__":
    main()
