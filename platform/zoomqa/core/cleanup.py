"""Removes half-written files even after a kill, from a process that outlives the one killed."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from subprocess import PIPE


@contextmanager
def removed_afterwards(folder: Path, pattern: str) -> Iterator[None]:
    """Whatever in `folder` matches is gone once the block ends, however it ends."""
    command = [sys.executable, "-I", "-S", __file__, str(folder), pattern]
    # In a session of its own, it gets none of the signals that are sent to our group.
    windows = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
    with subprocess.Popen(command, stdin=PIPE, start_new_session=True, creationflags=windows):
        yield


def remove(folder: Path, pattern: str) -> None:
    for path in folder.glob(pattern):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)


if __name__ == "__main__":
    sys.stdin.read()  # It ends when the pipe closes.
    remove(Path(sys.argv[1]), sys.argv[2])
