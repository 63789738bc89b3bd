"""English terms of like meaning, from a shipped table, so that a search needs no model."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors import safe_open

TABLE = Path(__file__).with_name("kin.safetensors")

_LEAST_COSINE = 0.25
_WORTH_OF_COSINE, _MOST_WORTH = 1.4, 0.8


class _Table(NamedTuple):
    terms: list[str]
    rows: dict[str, int]
    neighbours: np.ndarray  # Shape: (terms, neighbours), the nearest first.
    cosines: np.ndarray


def is_english(term: str) -> bool:
    """The table has only the commoner words."""
    return term in _table().rows


def kin_of(term: str) -> dict[str, float]:
    """The nearest first, each with what it is worth where the term itself is worth 1."""
    table = _table()
    if (row := table.rows.get(term)) is None:
        return {}
    nearest = zip(table.neighbours[row].tolist(), table.cosines[row].tolist(), strict=True)
    return {
        table.terms[other]: min(_WORTH_OF_COSINE * cosine, _MOST_WORTH)
        for other, cosine in nearest
        if cosine >= _LEAST_COSINE
    }


@cache
def _table() -> _Table:
    with safe_open(TABLE, "numpy") as file:
        terms = file.metadata()["terms"].split()
        rows = {term: row for row, term in enumerate(terms)}
        return _Table(terms, rows, file.get_tensor("neighbours"), file.get_tensor("cosines"))
