"""Whether, and in what precision, CTranslate2 can use a GPU."""

import ctypes
import logging
import sys
from functools import cache
from pathlib import Path

from zoomqa.cluster.resources import Share, may_use_gpu, worker_share
from zoomqa.pretrained.engine import ctranslate2

logger = logging.getLogger(__name__)

_CUBLAS = "libcublas.so.12"
# Not "auto", which has float16 activations. Flan-T5's reach five times the largest of those.
_PRECISIONS = ("int8_float32", "float32")


@cache
def gpu_is_usable() -> bool:
    return may_use_gpu() and ctranslate2.get_cuda_device_count() > 0 and has_cublas()


@cache
def has_cublas() -> bool:
    """CTranslate2 asks for it by name at its first product, and so finds the one loaded here."""
    in_packages = (Path(folder, "nvidia", "cublas", "lib", _CUBLAS) for folder in sys.path)
    try:
        ctypes.CDLL(str(next(filter(Path.exists, in_packages), _CUBLAS)), ctypes.RTLD_GLOBAL)
    except OSError:
        logger.warning("reading on the CPU: a GPU needs cuBLAS 12, from ZoomQA's extra `gpu`")
        return False
    return True


def precision() -> str:
    supported = ctranslate2.get_supported_compute_types("cuda")
    return next(each for each in _PRECISIONS if each in supported)


def reading_share(purpose: str, workers: int, cpus: float | None = None) -> Share:
    """For workers that run the reader. They reserve no GPU that they could not use."""
    import ray

    can_read = ray.cluster_resources().get("GPU") and has_cublas()
    return worker_share(purpose, workers, cpus=cpus, gpus=None if can_read else 0, split_gpus=True)
