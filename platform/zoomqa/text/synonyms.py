"""Near-synonyms of English terms, from a shipped table, so that a search needs no model."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

TABLE = Path(__file__).with_name("synonyms.safetensors")

_MIN_COSINE = 0.25
_WEIGHT_PER_COSINE, _MAX_WEIGHT = 1.4, 0.8


class _Table(NamedTuple):
    terms: list[str]
    rows: dict[str, int]
    neighbours: np.ndarray  # Shape: (terms, neighbours), the nearest first.
    cosines: np.ndarray


def is_english(term: str) -> bool:
    """The table has only the commoner words."""
    return term in _table().rows


def synonyms_of(term: str) -> dict[str, float]:
    """The nearest first, each with its weight. The term itself has a weight of 1."""
    table = _table()
    if (row := table.rows.get(term)) is None:
        return {}
    nearest = zip(table.neighbours[row].tolist(), table.cosines[row].tolist(), strict=True)
    return {
        table.terms[other]: min(_WEIGHT_PER_COSINE * cosine, _MAX_WEIGHT)
        for other, cosine in nearest
        if cosine >= _MIN_COSINE
    }


@cache
def _table() -> _Table:
    with safe_open(TABLE, "numpy") as file:
        terms = file.metadata()["terms"].split()
        rows = {term: row for row, term in enumerate(terms)}
        return _Table(terms, rows, file.get_tensor("neighbours"), file.get_tensor("cosines"))
