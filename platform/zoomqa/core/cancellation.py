"""Cancelling work that nobody waits for. A thread can't be killed, so its long loops check."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)


class Cancelled(BaseException):
    """Not an `Exception`, so that no handler of faults takes it for one."""


@contextmanager
def cancelled_on_exit() -> Iterator[None]:
    """Work that the block gives to `asyncio.to_thread` stops once the block is cancelled."""
    token = _cancelled.set(cancelled := Event())
    try:
        yield
    finally:
        cancelled.set()
        _cancelled.reset(token)


def until_cancelled(items: Iterable[Item]) -> Iterator[Item]:
    cancelled = _cancelled.get()
    for item in items:
        if cancelled and cancelled.is_set():
            raise Cancelled
        yield item


def on_threads(work: Callable[[Item], Result], items: Iterable[Item], threads: int) -> list[Result]:
    pool = ThreadPoolExecutor(threads)
    try:
        return list(until_cancelled(pool.map(work, items)))
    finally:
        pool.shutdown(cancel_futures=True)
