"""What holds users' text is for its owner alone, and keeps the permissions that it is given."""

import ntpath
import sqlite3
import stat
from pathlib import PureWindowsPath
from unittest.mock import Mock

import pytest

from support import EXAMPLES, SMALL_READER
from zoomqa import Document, Index, cluster
from zoomqa.index import embedded
from zoomqa.settings import SelectorSettings
from zoomqa.training.run import Run


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_an_index_is_private_until_its_owner_shares_it(tmp_path, monkeypatch):
    folder, file = tmp_path / "index", tmp_path / "index" / "index.sqlite"
    Index(folder).update(Document("a", "A boat."))
    assert (mode(folder), mode(file)) == (0o700, 0o600)
    folder.chmod(0o750)
    file.chmod(0o640)
    monkeypatch.setattr(embedded, "_MOST_IN_PLACE", 1)
    before = file.stat().st_ino
    Index(folder).update(Document("b", "A car."))
    assert file.stat().st_ino != before
    assert (mode(folder), mode(file)) == (0o750, 0o640)


def test_a_run_is_private_even_in_a_folder_that_was_made_for_it(tmp_path):
    (out := tmp_path / "run").mkdir(0o755)
    with Run.open(out, SelectorSettings(), "data", resume=False):
        assert mode(out) == 0o700


def test_predictions_are_private_and_never_take_another_formats_name(zoomqa, refusal, tmp_path):
    predict = ["predict", EXAMPLES / "val.csv", "--limit", 1, "--reader", SMALL_READER, "--out"]
    assert zoomqa(*predict, tmp_path / "a.jsonl", "--selector", "bm25")[0] == 0
    assert mode(tmp_path / "a.jsonl") == 0o600
    (sheet := tmp_path / "a.XLSX").write_text("mine")
    for path in (sheet, tmp_path / "b.csv"):
        assert "name a .jsonl file" in refusal(*predict, path)
    assert sheet.read_text() == "mine"


def test_on_windows_too_ray_finds_the_file_that_stops_its_metadata_requests(monkeypatch):
    monkeypatch.setenv("USERPROFILE", r"C:\Users\ann")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    homes = []
    cluster._start(Mock(init=lambda **options: homes.append(ntpath.expanduser("~"))))
    assert homes == [str(cluster.cache_folder() / "ray-home")]


def test_sqlite_takes_the_path_of_a_windows_share(tmp_path):
    share = PureWindowsPath(r"\\server\share\my index\index.sqlite")
    assert embedded.sqlite_uri(share) == "file:////server/share/my%20index/index.sqlite"
    with pytest.raises(sqlite3.OperationalError, match="authority"):
        sqlite3.connect(share.as_uri(), uri=True)
    # Here a path that begins with two slashes is a local one.
    sqlite3.connect(embedded.sqlite_uri(PureWindowsPath(f"/{tmp_path}/a")), uri=True).close()
    assert (tmp_path / "a").exists()
