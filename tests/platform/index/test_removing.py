"""Listing an index, removing from it, and bringing one folder up to date."""

import shutil
import sqlite3
from pathlib import Path

import pytest

from support import write_lines
from zoomqa import Document, Index
from zoomqa.index.changes import Changes


def ids(location):
    return [entry.id for entry in Index(location).entries()]


def answering(location):
    return sorted(p.document_id for p in Index(location).passages(["boat"], limit=20)[0])


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def files(*names):
        for path in map(Path, names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"The {path.stem} boat sank because it leaked.")

    return files


def test_listing_and_removing(write, zoomqa, refusal, location, tmp_path):
    write("docs/a.txt", "docs/old/b.txt", "docs2/c.txt")
    Path("p.csv").write_text("cause,effect\nrock,wreck")
    Index(location).update("docs", "docs2", Document("x\ty", "A boat."), relations=["p.csv"])
    lines = zoomqa("index", "--to", location, "--list")[1].splitlines()
    assert lines[0] == f"docs/a.txt\tdocument\t{tmp_path}/docs/a.txt"
    assert lines[3:] == ["x\ufffdy\tdocument\t", f"p.csv\tpairs\t{tmp_path}/p.csv"]

    shutil.rmtree("docs")
    remove = ["index", "--to", location, "--remove"]
    assert 'nothing called "doc"' in refusal(*remove, "docs2", "doc")
    assert 'nothing called ""' in refusal(*remove, "")
    assert "Would remove docs/old/b.txt" in zoomqa(*remove, "docs", "--dry-run")[1]
    assert len(ids(location)) == 5
    removed = zoomqa(*remove, "docs", "p.csv")[1].splitlines()[1:]
    assert removed == ["Removed docs/a.txt", "Removed docs/old/b.txt", "Removed p.csv"]
    assert ids(location) == answering(location) == ["docs2/c.txt", "x\ty"]
    assert len(list(Index(location).relations())) == 1

    assert Index(location).remove("x\ty", tmp_path / "docs2" / "c.txt").removed == 2
    assert ids(location) == answering(location) == []


def test_syncing_a_folder_touches_no_other(write, location, tmp_path, monkeypatch):
    write("docs/same.txt", "docs/changed.txt", "docs/deleted.txt", "docs/moved.txt", "docs/.h.txt")
    write("docs/garbled.txt", "docs2/deleted.txt", "elsewhere/docs/deleted-too.txt")
    rows = [{"id": name, "text": "A boat."} for name in ("kept", "cut")]
    write_lines(Path("docs/rows.jsonl"), rows)
    index = Index(location)
    index.update("docs", "docs2", "docs/.h.txt")
    with monkeypatch.context() as patch:
        patch.chdir("elsewhere")
        index.update("docs")

    write("docs/new.txt")
    Path("docs/changed.txt").write_text("Another boat.")
    Path("docs/garbled.txt").write_bytes(bytes(range(256)))
    Path("docs/moved.txt").rename("docs/renamed.txt")
    for path in tmp_path.rglob("deleted*.txt"):
        path.unlink()
    write_lines(Path("docs/rows.jsonl"), rows[:1])
    before = ids(location)
    planned = index.update("docs", sync=True, dry_run=True)
    assert ids(location) == before
    for changes in (planned, index.update("docs", sync=True)):
        assert (changes.added, changes.replaced, changes.unchanged) == (2, 1, 2)
        assert changes.removed_ids == ["cut", "docs/deleted.txt", "docs/moved.txt"]
    expected = {*before, "docs/new.txt", "docs/renamed.txt"} - {*planned.removed_ids}
    assert ids(location) == answering(location) == sorted(expected)


def test_a_renamed_file_of_lines_keeps_its_ids(write, tmp_path):
    index, rows = Index("index"), write_lines(Path("docs/a.jsonl"), [{"id": 1, "text": "A boat."}])
    index.update("docs")
    rows.rename("docs/b.jsonl")
    assert index.update("docs", sync=True).replaced == 1
    assert index.entries()[0].origin == str(tmp_path / "docs" / "b.jsonl")


def test_a_folder_that_is_suddenly_empty_stops_no_other(write, zoomqa):
    write("disk/a.txt", "disk/pay.txt", "staff/b.txt", "staff/c.txt", "hr/d.txt")
    Index("index").update("disk", "staff", "hr")
    Path("disk/a.txt").unlink()
    Path("disk/pay.txt").rename("hr/pay.txt")
    Path("staff/b.txt").rename("b.txt")
    status, out, err = zoomqa("index", "disk", "gone", "staff", "hr", "--to", "index", "--sync")
    assert (status, "1 added" in out) == (1, True)
    assert "disk: holds no readable" in err
    assert "gone: No such file" in err
    assert ids("index") == ["disk/a.txt", "hr/d.txt", "hr/pay.txt", "staff/c.txt"]


def test_a_file_that_was_cleared_or_is_now_excluded_leaves(write):
    write("docs/a.txt", "docs/cleared.txt", "docs/HR/pay.txt", "docs/x/b.csv", "docs/x/old/c.txt")
    Index("index").update("docs")
    Path("docs/cleared.txt").write_text("\n")
    Index("index").update("docs", "docs/HR", sync=True, exclude=["hr/", "*.CSV", "./docs/x/old"])
    assert ids("index") == ["docs/a.txt"]


def test_another_spelling_of_a_folder_changes_nothing(write, location, tmp_path):
    write("docs/a.txt", "docs/b.html")
    write_lines(Path("docs/rows.jsonl"), [{"id": "r", "text": "A boat."}, {"text": "A boat."}])
    Path("alias").symlink_to("docs")
    index = Index(location)
    index.update("docs")
    before = ids(location)
    for spelling in (tmp_path / "docs", "docs/../docs", "alias"):
        assert index.update(spelling, sync=True) == Changes(unchanged=4)
    Path("docs/b.html").write_text("<p>A new ferry boat.")
    assert index.update(tmp_path / "docs", sync=True).replaced == 1
    assert ids(location) == answering(location) == before
    assert index.text_of("docs/b.html")[0].landmarks == ((0, "docs/b.html:1"),)


def test_a_link_that_leads_outside_is_followed_only_if_it_is_named(write, caplog):
    write("docs/a.txt", "docs/.store/b.txt", "hr/pay.txt", "hr/bonus.txt")
    links = {"pay.txt": "../hr/pay.txt", "hr": "../hr", "0.txt": "a.txt", "b.txt": ".store/b.txt"}
    for name, target in links.items():
        Path("docs", name).symlink_to(target)
    index, inside = Index("index"), ["docs/a.txt", "docs/b.txt"]
    index.update("docs")
    assert ids("index") == inside
    assert caplog.text.count("a link that leads outside") == 2

    index.update("hr/bonus.txt")
    index.update("docs/pay.txt")
    assert index.update("docs", sync=True).removed_ids == ["docs/pay.txt"]
    index.update("docs/pay.txt")
    Path("docs/pay.txt").unlink()
    assert index.remove("docs").removed_ids == [*inside, "docs/pay.txt"]


@pytest.mark.parametrize("how", [["docs", "--sync"], ["--remove", "docs"]])
def test_what_an_earlier_release_took_through_a_link_goes_too(write, zoomqa, how):
    write("docs/a.txt", "hr/pay.txt")
    Path("docs/link.txt").symlink_to("../hr/pay.txt")
    Index("index").update("docs", "docs/link.txt")
    with sqlite3.connect("index/index.sqlite") as database:
        database.execute("UPDATE records SET body = json_remove(body, '$.route')")
    assert "Removed docs/link.txt" in zoomqa("index", "--to", "index", *how)[1]


def test_only_a_real_update_makes_an_index(write, zoomqa, refusal):
    write("a.txt")
    assert "1 added" in zoomqa("index", "a.txt", "--to", "index", "--dry-run")[1]
    assert "no index here" in refusal("index", "--to", "index", "--list")
    assert "no index here" in refusal("index", "--to", "index", "--remove", "a.txt")
    assert "by themselves" in refusal("index", "a.txt", "--to", "index", "--list")
    assert not Path("index").exists()


def test_an_index_of_version_1_can_be_listed_and_removed_from(tmp_path):
    old = shutil.copytree(Path(__file__).parents[2] / "formats" / "v1" / "index", tmp_path / "i")
    before = ids(old)
    assert Index(old).remove("note").removed_ids == ["note"]
    assert sorted([*ids(old), "note"]) == sorted(before)
    assert Index(old).passages(["pump"], limit=5) == [[]]
