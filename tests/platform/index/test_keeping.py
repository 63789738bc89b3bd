"""An update never loses what the user did not ask to lose."""

import io
import json
import shutil
import sqlite3
import sys
from pathlib import Path

import pytest

from support import EchoReader, write_lines
from zoomqa import Document, Index, ZoomQA, ZoomQAError


def held(location):
    return sorted(p.text for p in Index(location).passages(["boat"], limit=20)[0])


@pytest.fixture
def index_in(tmp_path, zoomqa, monkeypatch, location):
    """Writes a file in a folder, and from there runs `zoomqa index`."""

    def run(folder, name, text, *arguments):
        path = tmp_path / folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        monkeypatch.chdir(tmp_path / folder)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return zoomqa("index", *arguments, "--to", location)

    return run


@pytest.mark.parametrize(
    ("name", "form", "source", "clash"),
    [
        ("notes/report.md", "A {} boat.", ".", "notes/report.md"),
        ("unused.txt", "A {} boat.", "-", "stdin"),
        ("rows.jsonl", '{{"id": 1, "text": "A {} boat."}}', "rows.jsonl", "1"),
        ("rows.jsonl", '{{"text": "A {} boat."}}', "rows.jsonl", "rows.jsonl, line 1"),
    ],
)
def test_another_document_with_the_same_id_is_refused(
    index_in, location, name, form, source, clash
):
    assert index_in("a", name, form.format("red"), source)[0] == 0
    status, _, err = index_in("b", name, form.format("blue"), source)
    assert status == 1
    assert f'holds another "{clash}"' in err
    assert held(location) == ["A red boat."]
    assert "1 replaced" in index_in("b", name, form.format("blue"), source, "--replace")[1]
    assert held(location) == ["A blue boat."]


def test_another_file_of_pairs_with_the_same_name_is_refused(index_in, location):
    index_in("a", "p.csv", "cause,effect\nrock,sank", "--relations", "p.csv")
    assert index_in("b", "p.csv", "cause,effect\nleak,sank", "--relations", "p.csv")[0] == 1
    assert list(Index(location).relations()) == [("rock", "sank")]


def test_a_document_is_still_updated_on_purpose_or_moved(index_in, location):
    index_in("a", "rows.jsonl", '{"id": 1, "text": "A red boat."}', ".")
    assert index_in("a", "rows.jsonl", '{"id": 1, "text": "A blue boat."}', ".")[0] == 0
    assert index_in("moved", "rows.jsonl", '{"id": 1, "text": "A blue boat."}', ".")[0] == 0
    index = Index(location)
    with pytest.raises(ZoomQAError, match=r'holds another "1", from .*rows.jsonl'):
        index.update(Document("1", "A green boat."))
    assert held(location) == ["A blue boat."]
    assert index.update(Document("1", "A green boat."), replace=True).replaced == 1
    assert index.update(Document("1", "A pink boat.")).replaced == 1  # The program's own.
    assert held(location) == ["A pink boat."]


def test_an_index_of_version_1_knows_where_its_lines_came_from(tmp_path, refusal):
    index, rows = tmp_path / "index", tmp_path / "rows.jsonl"
    shutil.copytree(Path(__file__).parents[2] / "formats" / "v1" / "index", index)
    # As version 1 wrote a line of a file: no origin, and its place in the passage alone.
    passage = {"document_id": "1", "start": 0, "text": "A", "landmarks": [[0, f"{rows}, line 1"]]}
    with sqlite3.connect(index / "index.sqlite") as database:
        for kind, body in {"passage": passage, "source": {"digest": "", "file": ""}}.items():
            values = [kind, 99, "document:1", len(kind), "", json.dumps(body)]
            database.execute("INSERT INTO records VALUES (?, ?, ?, ?, ?, ?)", values)
    other = write_lines(tmp_path / "other.jsonl", [{"id": 1, "text": "A blue boat."}])
    assert f"from {rows};" in refusal("index", other, "--to", index)
    assert Index(index).update(write_lines(rows, [{"id": 1, "text": "A boat."}])).replaced == 1


def test_pruning_keeps_what_is_there_but_can_not_be_read(location, tmp_path, monkeypatch, caplog):
    folder = tmp_path / "docs"
    write_lines(folder / "rows.jsonl", [{"id": "row", "text": "A row boat."}])
    (folder / "locked").mkdir()
    for name in ("garbled", "deleted", "fine", "locked/inner"):
        (folder / f"{name}.txt").write_text(f"A {Path(name).name} boat.")
    Index(location).update(folder)

    (folder / "garbled.txt").write_bytes(bytes(range(256)))
    (folder / "rows.jsonl").write_text('{"id": "row", "text": ')
    (folder / "deleted.txt").unlink()
    iterdir = Path.iterdir

    def without_permission(path):  # Root, as in a container, may read any folder.
        if path.name == "locked":
            raise PermissionError(13, "Permission denied")
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", without_permission)
    assert Index(location).update(folder, prune=True).removed == 1
    assert held(location) == [f"A {w} boat." for w in ("fine", "garbled", "inner", "row")]
    assert "locked: Permission denied" in caplog.text
    assert "kept the old version of 3 " in caplog.text


@pytest.mark.parametrize("selector", ["policy", "bm25"])
def test_a_sentence_that_moves_to_another_line_is_located_there(tmp_path, selector):
    qa, page = ZoomQA(selector=selector, reader=EchoReader()), tmp_path / "page.html"
    for line in (1, 4):
        page.write_text("\n" * (line - 1) + "<p>Tom ran.</p>")
        assert qa.ask("Who ran?", page).evidence[0].location == f"{page}:{line}"
