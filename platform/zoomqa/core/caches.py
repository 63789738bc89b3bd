"""Caches whose memory is bounded."""

from collections.abc import Callable
from typing import Any

from cachetools import LRUCache

CACHE_MB = 1024  # For encoded documents, which take about 200 bytes a character.
# For caches of analysed text, which take up to about 50 bytes a character.
CACHED_CHARACTERS = 2_000_000
ENTRY_CHARACTERS = 200  # What an entry costs besides its text.


def bounded_cache(capacity: int, size: Callable[[Any], int]) -> LRUCache:
    """A value over the capacity is still kept, alone: it is the dearest to compute again."""
    return LRUCache(capacity, getsizeof=lambda value: min(size(value), capacity))
