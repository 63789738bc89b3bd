"""Finding the files below some folders, with nothing passed over in silence but hidden ones."""

import os
import stat
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from zoomqa.core.errors import ZoomQAError

_HIDDEN = (".", "~$")  # The second is Office's lock on an open file.
_JUNCTION_TAG = 0xA0000003


class Found(NamedTuple):
    path: Path
    status: os.stat_result


class Skipped(NamedTuple):
    path: Path
    cause: str = ""  # Empty where it is no news to the user.
    is_unwanted: bool = False  # As against unreadable. What an index has from there must go.
    is_link: bool = False  # One that was not followed, which says nothing of its target.


class Walker:
    """It stays within the `named` files and folders, and out of what a pattern excludes."""

    def __init__(self, named: Sequence[Path], exclude: Sequence[str] = ()) -> None:
        self.roots = [Path(os.path.realpath(path)) for path in named]
        if not all(map(str.strip, exclude)):
            raise ZoomQAError("a pattern to exclude is empty")
        # A pattern may also be a path, spelt in any way.
        self._paths = {Path(os.path.realpath(pattern)) for pattern in exclude}
        self._patterns = [pattern.casefold() for pattern in exclude if PurePath(pattern).parts]

    def is_excluded(self, path: Path, real: Path) -> bool:
        """In any letter case: to exclude too little would be the worse mistake."""
        return real in self._paths or any(
            PurePath(str(each).casefold()).match(pattern)
            for pattern in self._patterns
            for each in (path, real)
        )

    def walk(self, top: Path) -> Iterator[Found | Skipped]:
        """In the order of their paths. Each folder is entered once."""
        waiting, entered = [(top, Path(os.path.realpath(top)))], set()
        while waiting:
            path, real = waiting.pop()
            try:
                if self.is_excluded(path, real):
                    yield Skipped(path, is_unwanted=True)
                    continue
                status = path.stat() if path is top else path.lstat()
                if stat.S_ISLNK(status.st_mode) or _is_junction(status):
                    real = Path(os.path.realpath(path))
                    if skipped := self._not_followed(path, real):
                        yield skipped
                        continue
                    status = path.stat()
                if stat.S_ISREG(status.st_mode):
                    yield Found(path, status)
                elif not stat.S_ISDIR(status.st_mode):
                    yield Skipped(path, f"{path}: not a regular file")
                elif real not in entered:
                    entered.add(real)
                    visible = (c for c in path.iterdir() if not c.name.startswith(_HIDDEN))
                    waiting += [(c, real / c.name) for c in sorted(visible, reverse=True)]
            except OSError as error:
                yield Skipped(path, f"{path}: {error.strerror}")

    def _not_followed(self, link: Path, target: Path) -> Skipped | None:
        """Only a hidden target needs its link. Any other is read under its own name."""
        ways = [target.relative_to(root) for root in self.roots if target.is_relative_to(root)]
        if not ways:
            return Skipped(
                link, f"{link}: a link that leads outside the named folders", is_link=True
            )
        is_hidden = all(any(part.startswith(_HIDDEN) for part in way.parts) for way in ways)
        is_excluded = any(self.is_excluded(each, each) for each in (target, *target.parents))
        return None if is_hidden and not is_excluded else Skipped(link, is_link=True)


def _is_junction(status: os.stat_result) -> bool:
    """Windows' other kind of link. OneDrive's files have a tag too, but another."""
    return getattr(status, "st_reparse_tag", 0) == _JUNCTION_TAG
