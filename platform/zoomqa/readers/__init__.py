"""Readers write an answer from a question and the selected regions."""

from pathlib import Path

from zoomqa.readers.base import Reader
from zoomqa.settings import DEFAULT, ReaderSettings, SelectorSettings
from zoomqa.settings.saved import MANIFEST, SHIPPED, SavedModel


def load_reader(reader: str | Reader, threads: int | None = None) -> Reader:
    """`reader` is `default`, a hub name, a folder of either kind of model, or an endpoint."""
    if not isinstance(reader, str):
        return reader
    source = locate_reader(reader)
    if isinstance(source, SavedModel):
        from zoomqa.readers.network import NetworkReader

        return NetworkReader(source)
    if "://" in source:
        from zoomqa.readers.endpoint import EndpointReader

        return EndpointReader(source)
    from zoomqa.readers.seq2seq import Seq2SeqReader

    return Seq2SeqReader(source, threads=threads)


def locate_reader(name: str) -> str | SavedModel:
    """One of the papers' networks, or the name under which a pretrained model is found."""
    if name == DEFAULT:
        return str(SHIPPED / "reader")
    if "://" in name or not (Path(name) / MANIFEST).exists():
        return name
    model = SavedModel.load(name)
    if isinstance(model.settings, SelectorSettings):
        return locate_reader(model.reader)
    if isinstance(model.settings, ReaderSettings):
        return str(model.folder / "reader")
    return model
