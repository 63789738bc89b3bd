"""Cutting work into batches."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


def batched(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    """Like Python 3.12's `itertools.batched`, but a list, so that progress can be shown."""
    return [items[start : start + size] for start in range(0, len(items), size)]
