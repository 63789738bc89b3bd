import logging
import signal

import pytest
from hypothesis import settings

from support import SMALL_READER
from zoomqa.cli import main
from zoomqa.cluster import ray_session
from zoomqa.readers import load_reader

settings.register_profile("quick", max_examples=150, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def small_reader():
    return load_reader(SMALL_READER)


@pytest.fixture(scope="module")
def ray_cluster():
    with ray_session("local"):
        yield


@pytest.fixture
def zoomqa(capsys):
    """Runs the command line in this process, and gives its status, stdout and stderr."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    on_terminate = signal.getsignal(signal.SIGTERM)
    yield run
    signal.signal(signal.SIGTERM, on_terminate)
    logger = logging.getLogger("zoomqa")
    logger.handlers, logger.propagate = [], True


@pytest.fixture
def refusal(zoomqa):
    """The one line with which a command fails."""

    def run(*arguments):
        status, out, err = zoomqa(*arguments)
        assert status != 0
        assert out == ""
        (line,) = err.splitlines()
        return line

    return run
