"""An index that follows its folders."""

import os
import shutil
import subprocess
from pathlib import Path
from threading import Event, Thread

import pytest

from serving import wait_until
from support import ZOOMQA
from zoomqa import Index
from zoomqa.core.files import exclusive
from zoomqa.documents.reading import sources
from zoomqa.index import watching
from zoomqa.index.watching import Watcher


@pytest.fixture(autouse=True)
def drive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "b", "hr/pay"):
        save(name, f"The {Path(name).name} boat.")


def save(name, text):
    (path := Path(f"drive/{name}.txt")).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def held(location="index"):
    return {p.document_id: p.text for p in Index(location).passages(["boat"], limit=20)[0]}


def test_only_what_changed_is_read_and_each_fault_is_told_once(location, monkeypatch, caplog):
    Path("drive/film.mov").touch()
    watcher = Watcher(Index(location), [Path("drive")], ["HR"])
    watcher.refresh()
    read, read_bytes = [], sources.read_bytes
    monkeypatch.setattr(sources, "read_bytes", lambda p: read.append(p.name) or read_bytes(p))
    save("c", "A new boat.")
    Path("drive/b.txt").rename("drive/hr/b.txt")
    watcher.refresh()
    assert held(location) == {"drive/a.txt": "The a boat.", "drive/c.txt": "A new boat."}
    assert read == ["c.txt"]

    before = Path("drive/c.txt").stat()
    save("c", "A red boat.")
    os.utime("drive/c.txt", ns=(before.st_atime_ns, before.st_mtime_ns))  # As a copying tool does.
    Path("drive/a.txt").write_bytes(bytes(range(256)))
    watcher.refresh()
    assert held(location) == {"drive/c.txt": "A red boat."}
    assert (caplog.text.count("film.mov"), len(watcher.skipped)) == (1, 2)


def test_a_backlog_is_committed_in_steps(monkeypatch):
    monkeypatch.setattr(watching, "_STEP_SECONDS", 0)
    monkeypatch.setattr(watching, "_WORK_PER_LOOK", 0)
    steps = Watcher(Index("index"), [Path("drive")])._steps()
    assert [len(held()) for _ in steps] == [1, 2, 3]


@pytest.mark.parametrize(("is_unmounted", "left"), [(False, 0), (True, 3)])
def test_an_emptied_folder_leaves_but_an_unmounted_one_stays(monkeypatch, is_unmounted, left):
    watcher = Watcher(Index("index"), [Path("drive")])
    watcher.refresh()
    shutil.rmtree("drive")
    Path("drive").mkdir()
    if is_unmounted:
        monkeypatch.setattr(watching, "_disk_of", lambda path: -2)
    watcher.refresh()
    assert len(held()) == left


def test_a_file_that_was_locked_is_tried_again(monkeypatch):
    def locked(path):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(watching, "_RETRY_SECONDS", 0)
    watcher = Watcher(Index("index"), [Path("drive")])
    watcher.refresh()
    save("a", "A new boat.")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "read_bytes", locked)
        watcher.refresh()
    assert held()["drive/a.txt"] == "The a boat."
    watcher.refresh()
    assert held()["drive/a.txt"] == "A new boat."


def test_it_waits_for_another_writer(monkeypatch, caplog):
    monkeypatch.setattr(watching, "_PAUSE_SECONDS", 0.01)
    watcher, stop = Watcher(Index("index"), [Path("drive")]), Event()
    watcher.refresh()
    (thread := Thread(target=watcher.follow, args=[stop])).start()
    try:
        with exclusive(Path("index")):
            Path("drive/a.txt").unlink()
            wait_until(lambda: "trying again" in caplog.text, 20)
        wait_until(lambda: "drive/a.txt" not in held(), 20)
    finally:
        stop.set()
        thread.join()


@pytest.mark.slow
def test_the_command_watches_until_it_is_stopped():
    command = [*ZOOMQA, "index", "drive", "--to", "index", "--watch", "--exclude", "hr"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert any("watching" in line for line in process.stderr)
            Path("drive/a.txt").unlink()
            wait_until(lambda: list(held()) == ["drive/b.txt"], 60)
        finally:
            process.terminate()
