"""What slow work has done so far, such as a review's cells, so that it can go on after a kill."""

import hashlib
import json
import os
import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO, Generic, Protocol, TypeVar

from pydantic import TypeAdapter

from zoomqa.core.files import exclusive, read_bytes, replacing
from zoomqa.core.tables import parse_json
from zoomqa.core.versions import check_version
from zoomqa.documents.document import Document
from zoomqa.readers import is_endpoint, locate_reader
from zoomqa.readers.base import Reader
from zoomqa.reviews.grid import Cell
from zoomqa.selectors.base import Selector
from zoomqa.settings.saved import SHIPPED, SavedModel

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Entry:
    key: str  # A digest of the model, the document and the question.
    cell: Cell
    warnings: tuple[str, ...] = ()  # The document's.


class Keyed(Protocol):
    """What a journal can hold: an `Entry`, or the dataclass of some other slow work."""

    @property
    def key(self) -> str: ...


Kind = TypeVar("Kind", bound=Keyed)
_codec: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Journal(Generic[Kind]):
    """Without a file, it lasts as long as the run."""

    def __init__(self, file: BinaryIO | None = None) -> None:
        self.entries: dict[str, Kind] = {}
        self._file = file

    def add(self, entry: Kind) -> None:
        self.entries[entry.key] = entry
        if self._file:
            # The break comes first, so that it never joins a line that a kill has cut short.
            self._file.write(b"\n" + json.dumps(_codec(type(entry)).dump_python(entry)).encode())
            self._file.flush()
            os.fsync(self._file.fileno())


@contextmanager
def opened_journal(path: Path, kind: type[Kind]) -> Iterator[Journal[Kind]]:
    if not path.exists():
        with replacing(path, private=True) as scratch:
            scratch.write_text(json.dumps({"format_version": FORMAT_VERSION}))
    with path.open("ab") as file:
        journal = Journal[Kind](file)
        journal.entries = read_entries(path, kind)
        yield journal


def journal_folder(out: Path) -> Path:
    return out.with_name(f".{out.name}.journal")


@contextmanager
def journal_for(out: Path, kind: type[Any] = Entry) -> Iterator[Journal[Any]]:
    """It lies beside `out`, and is dropped if the block succeeds or there is nothing in it."""
    folder = journal_folder(out)
    path = folder / "cells.jsonl"
    with exclusive(folder):
        is_done, journal = False, None
        try:
            with opened_journal(path, kind) as journal:
                yield journal
            is_done = True
        finally:
            if is_done or (journal and not journal.entries):
                shutil.rmtree(folder, ignore_errors=True)
    if not path.exists():  # Windows can't remove the lock while it is held.
        shutil.rmtree(folder, ignore_errors=True)


def read_entries(path: Path, kind: type[Any] = Entry) -> dict[str, Any]:
    first, *lines = read_bytes(path).decode(errors="replace").split("\n")
    header = parse_json(first, str(path))
    found = header.get("format_version") if isinstance(header, dict) else None
    check_version(found, FORMAT_VERSION, path)
    entries = {}
    for line in lines:
        with suppress(ValueError):  # It was cut short, and its question is asked again.
            entry = _codec(kind).validate_python(json.loads(line))
            entries[entry.key] = entry
    return entries


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def content_digest(content: bytes | Document) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    return digest(content.text, content.landmarks, content.structure)


def model_digest(arguments: Mapping[str, Any]) -> str:
    """Of `ZoomQA`'s arguments, and the files behind them."""
    if has_own_parts(arguments):
        return secrets.token_hex()  # Nothing tells whether they have changed.
    model = SavedModel.load(arguments["model"])
    reader = locate_reader(arguments["reader"] or model.reader)
    folders = [SHIPPED, model.folder, *([] if is_endpoint(reader) else [Path(reader)])]
    files = [
        (str(path.relative_to(folder)), path.stat().st_size, path.stat().st_mtime_ns)
        for folder in folders
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not any(part.endswith(".journal") for part in path.parts)
    ]
    return digest(version("zoomqa"), sorted(arguments.items()), reader, files)


def has_own_parts(arguments: Mapping[str, Any]) -> bool:
    return any(isinstance(each, Reader | Selector) for each in arguments.values())
