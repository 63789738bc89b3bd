"""Pretrained models, converted once for CTranslate2 and cached."""

import ctypes
import hashlib
import logging
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from filelock import FileLock
from tokenizers import Tokenizer

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.machine import available_cores, cache_folder
from zoomqa.pretrained.engine import ctranslate2
from zoomqa.pretrained.hub import ADAPTER_CONFIG, fetch

logger = logging.getLogger(__name__)

_MAX_SHARING_THREADS = 4
_CUBLAS = "libcublas.so.12"


def converted(name: str) -> Path:
    """The folder of the model's int8 copy. Once that exists, the hub is not asked again."""
    folder = cache_folder() / "int8-v1" / _fingerprint(name)
    if not folder.exists():
        source = fetch(name)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):  # Ray's workers may all arrive at once.
            if not folder.exists():
                _convert(name, source, folder)
    return folder


def load(
    name: str, runtime: Any, threads: int | None, *, unfit: str, lone: bool = False
) -> tuple[Tokenizer, Any]:
    """The tokenizer, and the model in a CTranslate2 class. `unfit` explains one of another kind.

    A `lone` model is for one input at a time, which its threads share.
    """
    folder = converted(name)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_truncation()
    tokenizer.no_padding()
    options: dict[str, int | str] = {"device": "cuda", "compute_type": "auto"}
    if not gpu_is_usable():
        # One batch to a core is about twice as fast as all cores on each batch in turn.
        threads = threads or available_cores()
        inter, intra = (1, min(threads, _MAX_SHARING_THREADS)) if lone else (threads, 1)
        options = {"inter_threads": inter, "intra_threads": intra}
    try:
        # It sets the OpenMP threads of the thread that loads it, which would leave torch with one.
        with ThreadPoolExecutor(1) as elsewhere:
            return tokenizer, elsewhere.submit(runtime, str(folder), **options).result()
    except RuntimeError as error:
        raise ZoomQAError(f"{name}: {unfit} ({first_line(error)})") from error


@cache
def gpu_is_usable() -> bool:
    """CTranslate2 loads cuBLAS 12 at its first product, and torch may have brought another."""
    if not ctranslate2.get_cuda_device_count():
        return False
    try:
        ctypes.CDLL(_CUBLAS)
    except OSError:
        logger.warning("reading on the CPU: the GPU needs %s on the library path", _CUBLAS)
        return False
    return True


def _fingerprint(name: str) -> str:
    """Changes with a folder's weights, so that new ones are converted anew."""
    path = Path(name)
    files = sorted(filter(Path.is_file, path.resolve().iterdir())) if path.is_dir() else []
    if (path / ADAPTER_CONFIG).exists():  # Small enough to read, so every copy shares one.
        stamp = b"".join(file.read_bytes() for file in files)
    else:
        stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        stamp = repr(stamps or name).encode()
    return f"{path.name}-{hashlib.sha256(stamp).hexdigest()[:12]}"


def _convert(name: str, source: Path, folder: Path) -> None:
    from safetensors import SafetensorError

    from zoomqa.pretrained.seq2seq import Seq2Seq, transformers

    if not any(source.glob("*.safetensors")):
        raise ZoomQAError(f"{name}: holds no safetensors weights")
    logger.info("preparing %s, once", name)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        model = Path(scratch) / "model"
        try:
            if (source / ADAPTER_CONFIG).exists():
                source = Seq2Seq.load(str(source)).merged().save(Path(scratch) / "merged")
            converter = ctranslate2.converters.TransformersConverter(str(source))
            converter.convert(str(model), quantization="int8")
            tokenizer = transformers.AutoTokenizer.from_pretrained(source)
            tokenizer.backend_tokenizer.save(str(model / "tokenizer.json"))
        except (ValueError, KeyError, AttributeError, OSError, SafetensorError) as error:
            raise ZoomQAError(f"{name}: can't be loaded ({first_line(error)[:200]})") from error
        model.rename(folder)
