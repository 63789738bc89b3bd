"""One odd file never stops a folder, and no input costs more than its size."""

import io
import os
import sys
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from files import regions_of, saved
from zoomqa import Index, read_documents
from zoomqa.core import files


@given(st.text(st.characters(exclude_characters="\0\r\ufeff", codec="utf-8")))
def test_utf_8_is_never_taken_for_anything_else(text):
    assert files.decode(f"It is ≥{text}".encode(), "a") == f"It is ≥{text}"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_text_as_windows_saves_it(tmp_path, encoding):
    path = saved(tmp_path / "a.txt", "Renée’s café – £5.\r\nOpen daily.".encode(encoding))
    assert read_documents(path)[0].text == "Renée’s café – £5.\nOpen daily."


def test_odd_names_and_links_stop_no_folder(tmp_path, zoomqa):
    folder = tmp_path / "docs"
    (tmp_path / "elsewhere").mkdir()
    folder.mkdir()
    saved(tmp_path / "elsewhere" / "far.txt", "A far boat.")
    (folder / "linked").symlink_to(tmp_path / "elsewhere")
    (folder / "loop").symlink_to(folder)
    (folder / "up").symlink_to(tmp_path)
    saved(folder / os.fsdecode(b"caf\xe9.txt"), "A near boat.")
    saved(folder / "\x1b[2J.png", "x")
    saved(folder / "deep.jsonl", "[" * 100_000)
    saved(folder / "deep.rst", "".join(" " * n + "x\n\n" for n in range(400)))
    status, out, err = zoomqa("index", folder, "--to", tmp_path / "index")
    assert (status, out[:7]) == (0, "2 added")
    assert "\x1b" not in err
    for name in ("[2J.png", "deep.jsonl", "up:", "linked:"):
        assert name in err
    found = {p.document_id for p in Index(tmp_path / "index").passages(["boat"], limit=5)[0]}
    assert found == {f"{folder}/caf\\xe9.txt"}


@pytest.mark.parametrize(
    "text", ["seed: 2024-13-45", "seed: " + "[" * 1000], ids=["date", "nested"]
)
def test_odd_yaml_gets_one_line(tmp_path, refusal, text):
    data = ["--train", "t", "--val", "v", "--out", tmp_path]
    settings = saved(tmp_path / "s.yaml", text)
    assert "not valid YAML" in refusal("train", "causal", *data, "--settings", settings)


def test_standard_input_has_a_limit(refusal, monkeypatch):
    monkeypatch.setattr(files, "MAX_STREAM_BYTES", 1 << 20)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"a " * (1 << 20))))
    assert "stdin: over the limit of 1 MiB" in refusal("ask", "Why?")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.html", lambda n: "<pre>" + "a <b " * n),
        ("a.html", lambda n: "<p>a" + "<!-- <" * n),
        ("a.csv", lambda n: ",".join(f"c{i}" for i in range(n)) + "\n" + "1," * n),
        ("a.md", lambda n: "A *b* [c](d). " * n),
        ("a.txt", lambda n: "```a\n| b \n" * n),
    ],
)
def test_time_is_linear(tmp_path, name, make):
    def seconds(size):
        path, began = saved(tmp_path / name, make(size)), time.process_time()
        regions_of(path)
        return time.process_time() - began

    assert seconds(5000) < 30 * max(seconds(500), 0.02)  # Quadratic would be a hundred times.


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
def test_a_digit_to_a_line_does_not_make_a_region_of_each(tmp_path, name):
    assert len(regions_of(saved(tmp_path / name, "7\n" * 3000))) < 15
