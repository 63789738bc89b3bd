import builtins
import io
import os

from zoomqa.core.machine import available_cores, environment

QUOTA = "/sys/fs/cgroup/cpu.max"


def test_a_containers_quota_counts_as_its_cores(monkeypatch):
    exists, real_open = os.path.exists, open

    def open_in_container(path, *rest, **more):
        return io.StringIO("300000 100000") if path == QUOTA else real_open(path, *rest, **more)

    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os.path, "exists", lambda path: path == QUOTA or exists(path))
    monkeypatch.setattr(builtins, "open", open_in_container)
    assert available_cores() == 3


def test_the_environment_is_put_back():
    before = dict(os.environ)
    with environment(HOME="elsewhere"):
        os.environ["SET_BY_A_LIBRARY"] = os.environ["HOME"]
        assert os.environ["SET_BY_A_LIBRARY"] == "elsewhere"
    assert dict(os.environ) == before
