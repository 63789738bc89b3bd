"""Readers write an answer from a question and the selected regions."""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from zoomqa.core.errors import ZoomQAError
from zoomqa.pretrained.chat import is_chat_model
from zoomqa.readers.base import Reader
from zoomqa.settings import CHAT, DEFAULT, FAST
from zoomqa.settings.saved import MANIFEST, SHIPPED, SavedModel

LARGE = "large"
CHAT_MODEL = "HuggingFaceTB/SmolLM3-3B"

_NAMED = {DEFAULT: CHAT_MODEL, CHAT: CHAT_MODEL, FAST: str(SHIPPED / "reader")}


def is_large(name: str) -> bool:
    return name == LARGE and not Path(name).is_dir()


def is_endpoint(name: str) -> bool:
    return "://" in name


def is_saved_model(name: str) -> bool:
    return not is_endpoint(name) and (Path(name) / MANIFEST).exists()


PRETRAINED_READER = "zoomqa.readers.seq2seq:Seq2SeqReader"  # For any name that no row claims.
# Each class takes the name and `threads`, and is imported only when it is needed.
READERS: dict[str, Callable[[str], bool]] = {
    "zoomqa.readers.large:LargeReader": is_large,
    "zoomqa.readers.endpoint:EndpointReader": is_endpoint,
    "zoomqa.readers.network:NetworkReader": is_saved_model,
}
_LOCAL_READER = "zoomqa.readers.local:LocalReader"


def load_reader(reader: str | Reader, threads: int | None = None) -> Reader:
    """`reader` is `chat`, `fast`, `large`, a hub name, a folder of either kind, or an endpoint."""
    if not isinstance(reader, str):
        return reader
    name = locate_reader(reader)
    if is_endpoint(name) and name != reader:  # A model may come from anyone.
        raise ZoomQAError(
            f"{reader}: this model would send your questions and evidence to {name}; "
            "if you want that, name the address as the reader, and else name another reader"
        )
    return class_of(name)(name, threads=threads)


def load_reader_of(
    model: SavedModel, reader: str | Reader | None, threads: int | None = None
) -> Reader:
    """The one that the user named, or else the model's own."""
    if isinstance(reader, str):
        reader = model.reader_named(reader)
    return load_reader(reader or str(model.folder.resolve()), threads)


def class_of(reader: str) -> Any:
    return resolve_name(reader_class(locate_reader(reader)))


def reader_class(name: str) -> str:
    for kind, claims in READERS.items():
        if claims(name):
            return kind
    return _LOCAL_READER if name == CHAT_MODEL or is_chat_model(name) else PRETRAINED_READER


def locate_reader(name: str) -> str:
    """Follows a saved model to the reader that it answers with, which may be itself."""
    if name in _NAMED:
        return _NAMED[name]
    if not is_saved_model(name):
        return name
    reader = SavedModel.load(name).reader
    return reader if reader == str(Path(name).resolve()) else locate_reader(reader)
