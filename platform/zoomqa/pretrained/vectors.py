"""An encoder's input vectors, kept beside its int8 copy."""

import numpy as np
from safetensors import safe_open

from zoomqa.core.files import replacing
from zoomqa.pretrained import hub, int8

_TABLE = "embeddings.word_embeddings.weight"


def word_vectors(name: str) -> np.ndarray:
    """Centred, and of length one. Shape: (vocabulary, dimensions). Only rows in use are read."""
    path = int8.converted(name) / "words.npy"
    if not path.exists():
        with safe_open(hub.fetch(name) / "model.safetensors", "numpy") as weights:
            table = weights.get_tensor(_TABLE).astype(np.float32)
        table -= table.mean(axis=0)
        with replacing(path) as scratch:
            np.save(scratch, table / np.linalg.norm(table, axis=1, keepdims=True))
    return np.load(path, mmap_mode="r")
