"""Gathering every model that answering and training need into a folder that can be copied."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from zoomqa.core.cleanup import removed_afterwards
from zoomqa.core.errors import ZoomQAError
from zoomqa.core.files import read_text
from zoomqa.core.machine import environment
from zoomqa.core.tables import parse_json
from zoomqa.core.versions import write_versioned
from zoomqa.pretrained import hub, int8
from zoomqa.pretrained.copies import copies_of
from zoomqa.pretrained.relevance import CROSS_ENCODER, RETRIEVAL_ENCODER, classifier_file
from zoomqa.pretrained.vectors import word_vectors
from zoomqa.pretrained.writers import onnx_copy
from zoomqa.readers import class_of, is_large, is_saved_model, large, load_reader, locate_reader
from zoomqa.readers.local import LocalReader
from zoomqa.readers.seq2seq import Seq2SeqReader
from zoomqa.settings.saved import SavedModel
from zoomqa.settings.selector import ENGLISH_ENCODER, MULTILINGUAL_ENCODER

logger = logging.getLogger(__name__)

_PARTIAL = ".partial"


def gather_models(folder: Path, readers: Sequence[str]) -> None:
    """It adds to what the folder has. Each model is there as it was published, and converted."""
    with environment(**{hub.MODELS_VARIABLE: ""}):
        for name in dict.fromkeys(_prepared(readers)):
            logger.info("copying %s", name)
            if not Path(name).is_dir():
                _copy(hub.fetch(name), hub.published_in(folder, name))
            for kind, copy in copies_of(name).items():
                _copy(copy, folder / kind / copy.name)
    write_versioned(folder / hub.MODELS_MANIFEST, hub.MODELS_VERSION, {})


def _prepared(readers: Sequence[str]) -> Iterator[str]:
    """The names of the models, each once it has been converted."""
    trained = (SavedModel.load(name).settings for name in readers if is_saved_model(name))
    own_encoders = [getattr(settings, "encoder", ENGLISH_ENCODER) for settings in trained]
    word_vectors(ENGLISH_ENCODER)
    classifier_file()
    judges = (RETRIEVAL_ENCODER, CROSS_ENCODER)
    for encoder in (ENGLISH_ENCODER, MULTILINGUAL_ENCODER, *judges, *own_encoders):
        int8.converted(encoder)
        yield encoder
    for name in map(locate_reader, readers):
        if not issubclass(class_of(name), LocalReader | Seq2SeqReader):
            continue  # No other kind has a model on the hub.
        reader, model = load_reader(name, threads=1), large.MODEL if is_large(name) else name
        if isinstance(reader, Seq2SeqReader):  # Answering and training use different engines.
            int8.converted(model)
            onnx_copy(model)
        yield model
        if (adapter := Path(model, hub.ADAPTER_CONFIG)).exists():
            yield parse_json(read_text(adapter), str(adapter))["base_model_name_or_path"]


def _copy(source: Path, target: Path) -> None:
    if target.exists():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with removed_afterwards(target.parent, _PARTIAL):
        try:
            # Without their permissions, so that another user can read them.
            shutil.copytree(
                source, target.parent / _PARTIAL, copy_function=shutil.copyfile, dirs_exist_ok=True
            )
        except shutil.Error as error:
            raise ZoomQAError(f"{target}: can't be written ({error.args[0][0][2]})") from error
        (target.parent / _PARTIAL).rename(target)
