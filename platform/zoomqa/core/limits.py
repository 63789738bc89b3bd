"""Running a program of ours within limits on memory and time, in the same way on every system.

The parent measures the child from outside, as no limit that a kernel enforces is portable.
"""

import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Literal, NamedTuple, Self

import psutil

_PARENT_VARIABLE = "ZOOMQA_PARENT"
_WATCH_SECONDS = 0.02
_WATCHES_PER_LISTING = 10  # Finding a process's children means listing every process.
_PARENT_WATCH_SECONDS = 0.25


class Limits(NamedTuple):
    """For a process together with those that it starts."""

    memory: int  # Resident bytes.
    seconds: float = math.inf  # Of CPU.


class Child:
    """`python -m module`, which is killed at its limits, or when the `with` block ends."""

    def __init__(
        self, module: str, arguments: Sequence[str], limits: Limits, path: Sequence[str] = ()
    ) -> None:
        self.exceeded: Literal["memory", "time"] | None = None
        self._seconds = 0.0
        self.allow(limits)
        variables = {
            "PYTHONPATH": os.pathsep.join(filter(None, [*path, *sys.path])),
            _PARENT_VARIABLE: str(os.getpid()),
        }
        self._popen = subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            env=os.environ | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._process = psutil.Process(self._popen.pid)
        threading.Thread(target=self._watch, daemon=True).start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._kill()
        self._popen.wait()

    @property
    def succeeded(self) -> bool:
        return self._popen.returncode == 0

    def allow(self, limits: Limits) -> None:
        """Its time is counted anew from now."""
        self._limits = limits._replace(seconds=self._seconds + limits.seconds)

    def lines(self, data: bytes) -> Iterator[bytes]:
        """Gives it the data, all of which it must read first, and yields the lines it prints."""
        assert self._popen.stdin and self._popen.stdout
        with suppress(OSError), self._popen.stdin:  # It may have ended already.
            self._popen.stdin.write(data)
        with self._popen.stdout:
            yield from (line for line in self._popen.stdout if line.endswith(b"\n"))
        self._popen.wait()

    def _watch(self) -> None:
        for turn in count():
            if self._popen.poll() is not None:
                return
            if turn % _WATCHES_PER_LISTING == 0:
                processes = self._processes()
            memory, self._seconds = _usage(processes)
            if memory > self._limits.memory or self._seconds > self._limits.seconds:
                self.exceeded = "memory" if memory > self._limits.memory else "time"
                self._kill()
                return
            time.sleep(_WATCH_SECONDS)

    def _processes(self) -> list[psutil.Process]:
        """In a virtual environment on Windows, even Python itself is a child of the child."""
        with suppress(psutil.Error):
            return [self._process, *self._process.children(recursive=True)]
        return []

    def _kill(self) -> None:
        for process in self._processes():
            with suppress(psutil.Error):
                process.kill()


def _usage(processes: Sequence[psutil.Process]) -> tuple[int, float]:
    memory, seconds = 0, 0.0
    for process in processes:
        with suppress(psutil.Error):
            times = process.cpu_times()
            seconds += times.user + times.system
            memory += process.memory_info().rss
    return memory, seconds


def end_with_parent() -> None:
    """A `Child`'s program calls this first, since nothing limits it once its parent is dead."""

    def watch(parent_id: int) -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_PARENT_WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # What Ctrl-C means is for the parent to say.
    threading.Thread(target=watch, args=[int(os.environ[_PARENT_VARIABLE])], daemon=True).start()
