"""Cutting work into batches and groups."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key")


def batched(items: Sequence[Item], size: int) -> list[Sequence[Item]]:
    """Like Python 3.12's `itertools.batched`, but a list, so that progress can be shown."""
    return [items[start : start + size] for start in range(0, len(items), size)]


def batched_by_size(
    items: Iterable[Item], size: int, size_of: Callable[[Item], int]
) -> Iterator[list[Item]]:
    """A batch ends with the item that brings it to `size`."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size_of(item)
        if total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """Like `itertools.groupby`, but the items need not be sorted. Their order is kept."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
