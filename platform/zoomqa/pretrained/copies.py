"""Converted copies of pretrained models, each made once and cached."""

import glob
import hashlib
import logging
import tempfile
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock
from tokenizers import Tokenizer

from zoomqa.core.cleanup import remove, removed_afterwards
from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.machine import cache_folder
from zoomqa.pretrained.hub import ADAPTER_CONFIG, REVISIONS, fetch, models_folder

logger = logging.getLogger(__name__)

_TOKENIZER = "tokenizer.json"

Converter = Callable[[Path, Path], None]  # From a model's folder, it makes the second folder.


def copy_of(name: str, kind: str, convert: Converter) -> Path:
    """Once it exists, the hub is not asked again."""
    if made := copies_of(name).get(kind):
        return made
    folder = cache_folder() / kind / _fingerprint(name)
    source = fetch(name)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):  # Ray's workers may all arrive at once.
        if not folder.exists():
            _make(name, source, folder, convert)
    return folder


def copies_of(name: str) -> dict[str, Path]:
    """By their kind."""
    pattern, places = f"*/{glob.escape(_fingerprint(name))}", (cache_folder(), models_folder())
    return {copy.parent.name: copy for place in places if place for copy in place.glob(pattern)}


def tokenizer_in(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _fingerprint(name: str) -> str:
    """Changes with a folder's weights, so that new ones are converted anew."""
    path = Path(name)
    files = sorted(filter(Path.is_file, path.resolve().iterdir())) if path.is_dir() else []
    if (path / ADAPTER_CONFIG).exists():  # Small enough to read, so every copy shares one.
        stamp = b"".join(file.read_bytes() for file in files)
    else:
        stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        stamp = repr(stamps or name + REVISIONS.get(name, "")).encode()
    return f"{path.name}-{hashlib.sha256(stamp).hexdigest()[:12]}"


def _make(name: str, source: Path, folder: Path, convert: Converter) -> None:
    from safetensors import SafetensorError

    from zoomqa.pretrained.seq2seq import Seq2Seq, transformers

    if not any(source.glob("*.safetensors")):
        raise ZoomQAError(f"{name}: holds no safetensors weights")
    logger.info("converting %s, once", name)
    partial = f"{folder.name}.partial-"
    remove(folder.parent, f"{glob.escape(partial)}*")  # What a power cut left.
    scratch = Path(tempfile.mkdtemp(prefix=partial, dir=folder.parent))
    with removed_afterwards(folder.parent, glob.escape(scratch.name)):
        model = scratch / "model"
        try:
            if (source / ADAPTER_CONFIG).exists():
                source = Seq2Seq.load(str(source)).merged().save(scratch / "merged")
            convert(source, model)
            tokenizer = transformers.AutoTokenizer.from_pretrained(source)
            tokenizer.backend_tokenizer.save(str(model / _TOKENIZER))
        except (ValueError, KeyError, AttributeError, OSError, SafetensorError) as error:
            raise ZoomQAError(f"{name}: can't be loaded ({first_line(error)[:200]})") from error
        model.rename(folder)
