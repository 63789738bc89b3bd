"""Pretrained models, in int8 on CTranslate2."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.core.machine import available_cores
from zoomqa.pretrained.copies import copy_of, tokenizer_in
from zoomqa.pretrained.engine import ctranslate2
from zoomqa.pretrained.gpu import gpu_is_usable, precision

MAX_SHARING_THREADS = 4


def converted(name: str) -> Path:
    return copy_of(name, "int8-v1", _convert)


def load(
    name: str, runtime: Any, threads: int | None, *, unfit: str, lone: bool = False
) -> tuple[Tokenizer, Any]:
    """The tokenizer, and the model in a CTranslate2 class. `unfit` explains one of another kind.

    A `lone` model is for one input at a time, which its threads share.
    """
    folder = converted(name)
    tokenizer = tokenizer_in(folder)
    options: dict[str, int | str]
    if gpu_is_usable():
        options = {"device": "cuda", "compute_type": precision()}
    else:
        # One batch to a core is about twice as fast as all cores on each batch in turn.
        threads = threads or available_cores()
        inter, intra = (1, min(threads, MAX_SHARING_THREADS)) if lone else (threads, 1)
        options = {"inter_threads": inter, "intra_threads": intra}
    try:
        # It sets the OpenMP threads of the thread that loads it, which would leave torch with one.
        with ThreadPoolExecutor(1) as elsewhere:
            return tokenizer, elsewhere.submit(runtime, str(folder), **options).result()
    except RuntimeError as error:
        raise ZoomQAError(f"{name}: {unfit} ({first_line(error)})") from error


def as_numpy(values: "ctranslate2.StorageView") -> np.ndarray:
    return np.array(values.to(ctranslate2.DataType.float32).to_device(ctranslate2.Device.cpu))


def _convert(source: Path, folder: Path) -> None:
    converter = ctranslate2.converters.TransformersConverter(str(source))
    converter.convert(str(folder), quantization="int8")
