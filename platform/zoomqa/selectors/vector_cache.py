"""Keeps what an encoder made of each text, in memory and in the disk cache."""

from collections.abc import Callable, Iterable, Sequence
from threading import Lock

import numpy as np
from cachetools import Cache

from zoomqa.core import disk_cache


class VectorCache:
    def __init__(self, memory: Cache, key: tuple[str, str], dtype: type) -> None:
        self._memory, self._key, self._dtype, self._lock = memory, key, dtype, Lock()

    def get(
        self, texts: Sequence[str], encode: Callable[[list[str]], Iterable[np.ndarray]]
    ) -> list[np.ndarray]:
        """A flat array for each text. `encode` is called once, for those that are in no cache."""
        with self._lock:
            found = {text: self._memory[text] for text in texts if text in self._memory}
        for text in texts:
            if text not in found and (kept := disk_cache.get(*self._key, text)):
                found[text] = np.frombuffer(kept, self._dtype)
        if missing := [text for text in dict.fromkeys(texts) if text not in found]:
            for text, vector in zip(missing, encode(missing), strict=True):
                found[text] = vector
                disk_cache.put(vector.tobytes(), *self._key, text)
        with self._lock:
            self._memory.update(found)
        return [found[text] for text in texts]
