"""Finding the files below a folder, with nothing passed over in silence but hidden ones."""

import logging
import stat
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

logger = logging.getLogger(__name__)


def files_below(
    folder: Path, skip: Callable[[Path, str], None], confined_to: Sequence[Path] = ()
) -> Iterator[Path]:
    """In the order of their paths. Links are followed, and each folder is entered once."""
    waiting, entered = [folder], set()
    while waiting:
        path = waiting.pop()
        try:
            status = path.stat()
            if confined_to and not any(map(path.resolve().is_relative_to, confined_to)):
                skip(path, f"{path}: a link that leads outside the named folders")
            elif stat.S_ISREG(status.st_mode):
                yield path
            elif not stat.S_ISDIR(status.st_mode):
                skip(path, f"{path}: not a regular file")
            elif (
                path.is_symlink() and path != folder and path.resolve() in folder.resolve().parents
            ):
                logger.warning("skipped %s: a link to a folder above this one", path)
            elif (status.st_dev, status.st_ino) not in entered:
                entered.add((status.st_dev, status.st_ino))
                visible = (child for child in path.iterdir() if not child.name.startswith("."))
                waiting += sorted(visible, reverse=True)
        except OSError as error:
            skip(path, f"{path}: {error.strerror}")
