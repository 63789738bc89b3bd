"""Gathering the warnings that a piece of work logs, to give them again elsewhere."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager


class _Recorder(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []
        self._thread = threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self.messages.append(record.getMessage())


@contextmanager
def recording_warnings() -> Iterator[list[str]]:
    """Those of this thread. They are still logged."""
    logger, recorder = logging.getLogger("zoomqa"), _Recorder()
    logger.addHandler(recorder)
    try:
        yield recorder.messages
    finally:
        logger.removeHandler(recorder)
