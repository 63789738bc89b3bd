"""Giving up work that nobody waits for. A thread can't be killed, so its long loops ask."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_left: ContextVar[Event | None] = ContextVar("left", default=None)


class Unwanted(BaseException):
    """Not an `Exception`, so that no handler of faults takes it for one."""


@contextmanager
def wanted() -> Iterator[None]:
    """Work that the block gives to `asyncio.to_thread` stops once the block is left."""
    token = _left.set(left := Event())
    try:
        yield
    finally:
        left.set()
        _left.reset(token)


def while_wanted(items: Iterable[Item]) -> Iterator[Item]:
    left = _left.get()
    for item in items:
        if left and left.is_set():
            raise Unwanted
        yield item


def on_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    pool = ThreadPoolExecutor(threads)
    try:
        return list(while_wanted(pool.map(work, items)))
    finally:
        pool.shutdown(cancel_futures=True)
