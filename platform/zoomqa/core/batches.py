"""Cutting work into batches and groups."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key")


def batched(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    """Like Python 3.12's `itertools.batched`, but a list, so that progress can be shown."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Like `itertools.groupby`, but the items need not be sorted. Their order is kept."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
