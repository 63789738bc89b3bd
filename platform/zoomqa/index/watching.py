"""An index that follows some folders.

It looks at every file's status, as a network disk sends no event for what another machine saves.
"""

import logging
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event

from zoomqa.causal.recogniser import Recogniser
from zoomqa.core.errors import BusyError, IndexUnavailableError, ZoomQAError
from zoomqa.core.files import name_of
from zoomqa.documents.document import Document
from zoomqa.documents.reading.folders import Found, Skipped, Walker
from zoomqa.documents.reading.sources import Sources, is_readable_kind
from zoomqa.index.changes import Changes
from zoomqa.index.index import Index

logger = logging.getLogger(__name__)

_PAUSE_SECONDS = 2
_STEP_SECONDS = 5  # Of reading. Then it commits, and looks again, so a backlog delays no removal.
_WORK_PER_LOOK = 5  # Where a look takes long, steps and pauses are so many times as long.
_RETRY_SECONDS = 30  # For a file that could not be opened, such as one that Windows has locked.

Stamp = tuple[int, ...]


class Watcher:
    def __init__(
        self,
        index: Index,
        places: Sequence[Path],
        exclude: Sequence[str] = (),
        recogniser: Recogniser | None = None,
    ) -> None:
        self._index, self._places, self._exclude = index, places, exclude
        self._recogniser = recogniser or Recogniser.load()
        for place in places:
            place.stat()  # A misspelt name fails now.
        self._disks: dict[Path, int] = {}  # On which each place last had files.
        self._done: dict[Path, Stamp] | None = None
        self._faults: dict[Path, ZoomQAError] = {}
        self._retry_at = self._look_seconds = 0.0
        self.skipped: list[str] = []  # Each names a file, and why it can't be asked about.

    def refresh(self) -> None:
        for _ in self._steps():
            pass

    def follow(self, stop: Event) -> None:
        """Until it is stopped. It waits for an index that is down, or that another is changing."""
        fault = ""
        while not stop.wait(max(_PAUSE_SECONDS, self._look_seconds)):
            try:
                for _ in self._steps():
                    if stop.is_set():
                        break
                fault = ""
            except (BusyError, IndexUnavailableError) as error:
                if fault != (fault := str(error)):
                    logger.warning("%s; trying again", fault)

    def _steps(self) -> Iterator[None]:
        is_behind = True
        while is_behind:
            stamps, done = self._look(), self._done or {}
            changed = {path for path, stamp in stamps.items() if done.get(path) != stamp}
            if time.monotonic() > self._retry_at:
                changed |= {p for p, fault in self._faults.items() if _is_passing(fault)}
                self._retry_at = time.monotonic() + _RETRY_SECONDS
            if stamps == self._done and not changed:
                return
            seconds = max(_STEP_SECONDS, _WORK_PER_LOOK * self._look_seconds)
            step = _Step(self._places, self._exclude, changed, self._faults, self._disks, seconds)
            self._report(self._index.sync(step, self._recogniser), step)
            self._done = {path: stamp for path, stamp in stamps.items() if path not in step.put_off}
            self._faults, is_behind = step.faults, bool(step.put_off)
            yield

    def _look(self) -> dict[Path, Stamp]:
        began, walker = time.monotonic(), Walker(self._places, self._exclude)
        stamps: dict[Path, Stamp] = {}
        for place in self._places:
            has_files = False
            for entry in walker.walk(place):
                stamps[entry.path] = ()
                if isinstance(entry, Found) and (
                    entry.path == place or is_readable_kind(entry.path)
                ):
                    status, has_files = entry.status, True
                    stamps[entry.path] = status.st_mtime_ns, status.st_ctime_ns, status.st_size
            if has_files:
                self._disks[place] = _disk_of(place)
        self._look_seconds = time.monotonic() - began
        return stamps

    def _report(self, changes: Changes, step: "_Step") -> None:
        causes = [
            *map(name_of, filter(None, (each.cause for each in step.skipped))),
            *step.failures,
        ]
        known, self.skipped = set(self.skipped), causes
        for cause in causes:
            if cause not in known:
                logger.warning("skipped %s", cause)
        if changes.added or changes.replaced or changes.removed:
            counts = changes.added, changes.replaced, changes.removed
            logger.info("%d added, %d replaced, %d removed", *counts)


class _Step(Sources):
    """Reads only the files that have `changed`, and for so many `seconds`."""

    def __init__(
        self,
        places: Sequence[Path],
        exclude: Sequence[str],
        changed: set[Path],
        faults: dict[Path, ZoomQAError],
        disks: dict[Path, int],
        seconds: float,
    ) -> None:
        super().__init__(places, exclude, goes_on=True)
        self._changed, self._old_faults, self._disks = changed, faults, disks
        self._deadline = time.monotonic() + seconds
        self._has_begun = False
        self.put_off: set[Path] = set()
        self.faults: dict[Path, ZoomQAError] = {}

    def read_file(self, path: Path) -> Iterable[Document]:
        if path in self._changed and self._has_begun and time.monotonic() > self._deadline:
            self.put_off.add(path)
            return []
        try:
            if path in self._changed:
                self._has_begun = True
                return super().read_file(path)
            if path in self._old_faults:
                raise self._old_faults[path].with_traceback(None)
        except ZoomQAError as error:
            self.faults[path] = error
            raise
        return []

    def skip(self, skipped: Skipped) -> None:
        """A file that was saved with a password, say, must not go on answering as it was."""
        if (fault := self.faults.get(skipped.path)) and not _is_passing(fault):
            skipped = skipped._replace(is_unwanted=True)
        self.skipped.append(skipped)

    def give_up(self, path: Path, error: ZoomQAError) -> None:
        """What is empty or gone on the same disk was deleted, and not unmounted."""
        if _disk_of(path) != self._disks.get(path):
            super().give_up(path, error)
        elif path.is_file():
            self.skip(Skipped(path, str(error)))


def _is_passing(fault: ZoomQAError) -> bool:
    """The disk refused, and not the file's format."""
    return isinstance(cause := fault.__cause__, OSError) and bool(cause.errno)


def _disk_of(path: Path) -> int:
    """Or of the nearest folder above it that is there."""
    for each in (real := path.resolve(), *real.parents):
        with suppress(OSError):
            return each.stat().st_dev
    return -1
