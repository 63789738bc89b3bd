"""A folder of feedback.

Each entry is a JSON file, put in place by renaming, and none is edited. So several replicas need no
lock, a kill leaves no half of one, the folder may be on a network disk, and no log keeps what is
deleted.
"""

import logging
import re
import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import make_private, replacing
from zoomqa.core.versions import read_versioned, write_versioned
from zoomqa.data.feedback.records import Correction, Mark, Record, Stored

logger = logging.getLogger(__name__)

FORMAT_VERSION = 1
MANIFEST = "feedback.json"
KEPT_DAYS = 90

_KINDS = (Record, Mark, Correction)
_ID = re.compile(r"(?P<seconds>\d{10})-[0-9a-f]{24}")
_DAY_SECONDS = 24 * 3600
_WRITING_SECONDS = 600  # After which a scratch file is one that a killed process left.

Kind = TypeVar("Kind", bound=Stored)


def new_id() -> str:
    """It can't be guessed, and it says when its record expires without that being opened."""
    return f"{int(time.time()):010}-{secrets.token_hex(12)}"


def is_feedback(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


class FeedbackStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        days = read_versioned(folder / MANIFEST, FORMAT_VERSION).get("kept_days")
        if not isinstance(days, int | float):
            raise ZoomQAError(f'{folder / MANIFEST}: is damaged, as it has no "kept_days"')
        self._kept_seconds = days * _DAY_SECONDS
        self._known: dict[str, dict[tuple[str, int, int], Any]] = {}

    @classmethod
    def create(cls, folder: Path, kept_days: float = KEPT_DAYS) -> "FeedbackStore":
        """Or opens the one that is there, which from now on keeps its records for that long."""
        if is_feedback(folder):
            read_versioned(folder / MANIFEST, FORMAT_VERSION)
        elif folder.is_file() or any(map(_is_anothers, folder.glob("*"))):
            raise ZoomQAError(f"{folder}: holds something else; name a new folder for feedback")
        make_private(folder)
        write_versioned(folder / MANIFEST, FORMAT_VERSION, {"kept_days": kept_days})
        for kind in _KINDS:
            make_private(folder / kind.folder)
        return cls(folder)

    def put(self, entry: Stored) -> None:
        with replacing(self._path(type(entry), entry.id), private=True) as scratch:
            scratch.write_text(entry.model_dump_json(), "utf-8")
        if isinstance(entry, Mark) and not self._path(Record, entry.id).exists():
            self.delete(entry.id, Mark)  # Its record was deleted meanwhile.

    def get(self, kind: type[Kind], id_: str) -> Kind | None:
        if not _ID.fullmatch(id_) or self._has_expired(kind, id_):
            return None
        path = self._path(kind, id_)
        try:
            return kind.model_validate_json(path.read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            logger.warning("%s: is damaged, and is left out", path)
            return None

    def all(self, kind: type[Kind]) -> list[Kind]:
        """The newest first. Only the files that are new or were replaced are read."""
        known, found = self._known.get(kind.folder, {}), {}
        for path in (self._folder / kind.folder).glob("[0-9]*.json"):
            if not self._has_expired(kind, path.stem):
                with suppress(FileNotFoundError):
                    status = path.stat()
                    key = (path.stem, status.st_ino, status.st_mtime_ns)
                    found[key] = known[key] if key in known else self.get(kind, path.stem)
        self._known[kind.folder] = found
        return sorted(filter(None, found.values()), key=lambda entry: -entry.time)

    def delete(self, id_: str, *kinds: type[Stored]) -> None:
        """With any copy that a killed process was writing."""
        for kind in kinds:
            path = self._path(kind, id_)
            for each in (path, *path.parent.glob(f".*.{path.name}")):
                each.unlink(missing_ok=True)

    def sweep(self) -> None:
        """Deletes what has expired, and what a kill left behind."""
        for kind in _KINDS:
            for path in (self._folder / kind.folder).glob("*.json"):
                with suppress(FileNotFoundError):
                    if self._is_waste(kind, path):
                        path.unlink()

    def _is_waste(self, kind: type[Stored], path: Path) -> bool:
        if path.name.startswith("."):
            return time.time() - path.stat().st_mtime > _WRITING_SECONDS
        is_orphan = kind is Mark and not path.parents[1].joinpath(Record.folder, path.name).exists()
        return is_orphan or self._has_expired(kind, path.stem)

    def _has_expired(self, kind: type[Stored], id_: str) -> bool:
        if kind is Correction or not (found := _ID.fullmatch(id_)):
            return False
        return time.time() - int(found["seconds"]) > self._kept_seconds

    def _path(self, kind: type[Stored], id_: str) -> Path:
        if not _ID.fullmatch(id_):
            raise ZoomQAError(f'"{id_[:200]}" is not the id of a record')
        return self._folder / kind.folder / f"{id_}.json"


def _is_anothers(path: Path) -> bool:
    """Another replica may be making the same folder, and a new disk has its `lost+found`."""
    ours = (MANIFEST, "lost+found", *(kind.folder for kind in _KINDS))
    return not (path.name.startswith(".") or path.name in ours)
