"""How soon a change in a watched folder shows in a search.

python benchmarks/watching.py [--files N]
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from zoomqa import Index

TRIES = 3


def seconds_until(condition: Callable[[], bool]) -> float:
    began = time.perf_counter()
    while not condition():
        time.sleep(0.1)
    return time.perf_counter() - began


def round_trip(drive: Path, index: Index, number: int) -> list[float]:
    """The seconds until a file shows as saved, as moved and as deleted."""
    saved, moved = drive / "0" / f"new{number}.md", drive / "1" / f"new{number}.md"

    def shown(*paths: Path) -> float:
        def found() -> list[str]:
            return [each.document_id for each in index.passages(["zeppelin"], limit=5)[0]]

        return seconds_until(lambda: found() == [*map(str, paths)])

    saved.write_text("The zeppelin has landed.")
    seconds = [shown(saved)]
    saved.rename(moved)
    seconds.append(shown(moved))
    moved.unlink()
    return [*seconds, shown()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=3000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        drive, index = Path(scratch, "drive"), Index(Path(scratch, "index"))
        for number in range(options.files):
            (folder := drive / str(number % 100)).mkdir(parents=True, exist_ok=True)
            text = f"# Order {number}\n\nIt was late because van {number} broke down."
            (folder / f"{number}.md").write_text(text)
        arguments = ["index", str(drive), "--to", index.location, "--watch"]
        command = [sys.executable, "-m", "zoomqa", *arguments]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as watcher:
            try:
                assert any("watching" in line for line in watcher.stderr or ())
                rounds = [round_trip(drive, index, number) for number in range(TRIES)]
            finally:
                watcher.terminate()
    for name, times in zip(("saved", "moved", "deleted"), zip(*rounds, strict=True), strict=True):
        print(f"{name}: at most {max(times):.1f} s")


if __name__ == "__main__":
    main()
