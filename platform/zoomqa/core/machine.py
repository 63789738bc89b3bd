"""What ZoomQA may use of this machine."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("ZOOMQA_CACHE") or user_cache_path("zoomqa"))


def available_cores() -> int:
    """The fewest of the machine's cores, this process's affinity and its container's quota."""
    import joblib

    return joblib.cpu_count()


@contextmanager
def environment(**variables: str) -> Iterator[None]:
    """Sets variables for the block. Afterwards, what a library set inside it is undone too."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
