"""What `ask` keeps on disk for the next command."""

import os
import stat

import pytest
from fpdf import FPDF

from support import ROOT, SMALL_READER, STORY
from zoomqa import EvidenceSelector, read_documents
from zoomqa.core import disk_cache
from zoomqa.documents.reading import cached
from zoomqa.pipeline import retrieve
from zoomqa.selectors.encoder import TokenEncoder

QUESTION = "Why did the first train arrive late?"


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    monkeypatch.setattr(disk_cache, "cache_folder", lambda: tmp_path)
    monkeypatch.delenv(disk_cache.SIZE_VARIABLE, raising=False)
    return tmp_path / "encrypted"


@pytest.fixture
def ask(zoomqa):
    return lambda *more: zoomqa("ask", QUESTION, *more, "--json", "--reader", SMALL_READER)


def forget_relations():
    retrieve._relations.cache_clear()
    retrieve._relation_table.cache_clear()


def test_the_next_command_reads_and_encodes_nothing_again(ask, kept, monkeypatch):
    forget_relations()
    cold, encoded, encode = ask(STORY), [], TokenEncoder._encode
    monkeypatch.setattr(TokenEncoder, "_encode", lambda s, t: encoded.append(t) or encode(s, t))
    monkeypatch.delattr(cached, "read_file_bytes")
    monkeypatch.delattr(retrieve, "relation_records")
    forget_relations()
    assert ask(STORY) == cold
    assert encoded == [QUESTION]
    assert stat.S_IMODE(kept.stat().st_mode) == 0o700


@pytest.mark.parametrize("name", ["borg-prune.html", "bzip2-manual.pdf", "flask-config.rst"])
def test_a_document_comes_back_whole(name):
    with disk_cache.opened():
        (first,), (again,) = (read_documents(ROOT / "data/manuals/files" / name) for _ in "12")
    assert vars(again) == vars(first)


def test_an_edited_file_is_read_again(tmp_path):
    path = tmp_path / "note.txt"
    with disk_cache.opened():
        for text in ("Red.", "Tan."):
            path.write_text(text)
            os.utime(path, (0, 0))
            assert read_documents(path)[0].text == text


def test_a_warning_is_given_each_time(tmp_path, caplog):
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica")
    pdf.cell(text="The train was late.")
    pdf.add_page()
    pdf.output(tmp_path / "scan.pdf")
    with disk_cache.opened():
        read_documents(tmp_path / "scan.pdf")
        read_documents(tmp_path / "scan.pdf")
    assert caplog.text.count("no text on page 2") == 2


def test_nothing_that_is_kept_can_be_read_without_the_document(ask, kept, tmp_path):
    (earlier := tmp_path / "documents").mkdir()
    (earlier / "cache.db").write_text("The marzipan train was late.")
    (note := tmp_path / "note.txt").write_text("The marzipan train was late because it snowed.")
    assert ask(note)[0] == 0
    note.unlink()
    stored = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert stored
    assert b"marzipan" not in stored

    with disk_cache.opened("One document."):
        disk_cache.put(b"vectors", "A sentence.")
    for text, recalled in (("One document.", b"vectors"), ("A guess.", None)):
        with disk_cache.opened(text):
            assert disk_cache.get("A sentence.") == recalled


def test_it_can_be_turned_off_and_python_keeps_nothing(ask, kept, monkeypatch):
    EvidenceSelector().select(QUESTION, STORY)
    assert ask(STORY, "--no-cache")[0] == 0
    monkeypatch.setenv(disk_cache.SIZE_VARIABLE, "0")
    assert ask(STORY)[0] == 0
    assert not kept.exists()


def test_the_least_recently_used_go_once_it_is_full(kept, monkeypatch):
    monkeypatch.setenv(disk_cache.SIZE_VARIABLE, "2")
    with disk_cache.opened():
        for number in range(100):
            disk_cache.put(bytes(50_000), str(number))
            assert disk_cache.get("0")
        assert disk_cache.get("1") is None
    assert sum(file.stat().st_size for file in kept.rglob("*") if file.is_file()) < 2.2 * 2**20


def test_a_damaged_cache_costs_a_warning_and_not_the_answer(ask, kept):
    kept.mkdir()
    (kept / "cache.db").write_bytes(b"not a database" * 100)
    status, out, err = ask(STORY)
    assert (status, out) == ask(STORY, "--no-cache")[:2]
    assert "without the cache" in err
