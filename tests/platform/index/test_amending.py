"""An index that is changed in place answers as one that was built afresh."""

import math
import random
import sqlite3
import subprocess
import sys

import pytest

from support import write_lines
from zoomqa import Document, Index, Query
from zoomqa.index import embedded
from zoomqa.index.embedded import tables

WORDS = ["boat", "rock", "storm", "harbour", "sail", "mast", "crew", "tide", "rope", "anchor"]


def found(location):
    index = Index(location)
    causes = index.causes(WORDS, theta=0, limit=4)
    return index.entries(), index.passages(WORDS, limit=3), causes, list(index.relations())


@pytest.mark.parametrize("most_in_place", [10, 30_000], ids=["in a copy", "in place"])
def test_any_history_of_changes_leaves_the_index_of_what_remains(
    location, tmp_path, monkeypatch, most_in_place
):
    monkeypatch.setattr(tables, "RANGE", 7)
    monkeypatch.setattr(embedded, "_MOST_IN_PLACE", most_in_place)
    chance, held = random.Random(0), {}

    def sentence():
        return "The {} broke because the {} hit the {}.".format(*chance.choices(WORDS, k=3))

    for step in range(8):
        if step % 3 == 2:
            Index(location).remove(held.pop(chance.choice(sorted(held))).id)
            continue
        for name in (names := chance.sample("abcdef", 3)):
            held[name] = Document(name, " ".join(sentence() for _ in range(chance.randint(1, 9))))
        Index(location).update(*(held[name] for name in names))
    Index(tmp_path / "fresh").update(*held.values())
    assert found(location) == found(tmp_path / "fresh")


def test_adding_a_document_neither_reads_nor_rewrites_the_others(location, monkeypatch):
    Index(location).update(*(Document(str(n), f"Boat {n} sank.") for n in range(150)))
    index, read = Index(location), []
    records = index._store.records
    monkeypatch.setattr(index._store, "records", lambda *a: read.extend(r := [*records(*a)]) or r)
    monkeypatch.delattr(type(index._store), "rebuild")
    changes = index.update(Document("7", "Boat seven floats."), Document("new", "A raft."))
    assert (changes.replaced, changes.added) == (1, 1)
    assert index.remove("8").unchanged == 150
    assert [record.source for record in read] == ["document:7", "document:8"]


def test_passages_are_ranked_by_bm25(location):
    Index(location).update(Document("a", "Boat, boat, rock."), Document("b", "Rock."))
    (hits,) = Index(location).search("passage", [Query("boat", ())], 5)
    damping = 1.2 * (0.25 + 0.75 * 3 / 70)
    assert [hit.score for hit in hits] == pytest.approx([math.log(2) * 2 * 2.2 / (2 + damping)])


@pytest.mark.parametrize(
    "document",
    [
        Document("manuals/heron-pump.md", "The warranty is two years."),
        Document("7", "The warranty is two years.", meta={"title": "Heron pump"}),
        Document("7.md", "# Heron\n\n## Terms\n\n### Cover\n\nThe warranty is two years."),
    ],
    ids=["name", "title", "heading"],
)
def test_a_passage_is_found_by_what_its_document_is_called(tmp_path, document):
    Index(tmp_path).update(Document("other", "The warranty is void."), document)
    (passages,) = Index(tmp_path).passages(["How long is the Heron's warranty?"], limit=1)
    assert [passage.document_id for passage in passages] == [document.id]


def test_a_removed_text_leaves_the_file(tmp_path):
    Index(tmp_path).update(Document("a", "A boat."), Document("b", "The password is xyzzy."))
    Index(tmp_path).remove("b")
    assert b"xyzz" not in (tmp_path / "index.sqlite").read_bytes()


@pytest.mark.slow
def test_a_kill_while_the_file_is_being_written_is_undone(tmp_path):
    script = """
import os, signal, sys
from zoomqa import Document, Index
from zoomqa.index.embedded.tables import Tables

def spilling(self, numbers, real=Tables.remove):
    self._execute("PRAGMA cache_size = 1")
    self._execute("PRAGMA cache_spill = ON")
    real(self, numbers)

def dying(self, records, real=Tables.add):
    real(self, records)
    os.kill(os.getpid(), signal.SIGKILL)

Tables.remove, Tables.add = spilling, dying
Index(sys.argv[1]).update(Document("a", "The mast fell."), relations=[sys.argv[2]])
"""
    index, pairs = tmp_path / "index", [{"cause": n, "effect": "boat"} for n in range(3000)]
    Index(index).update(Document("a", "The boat sank because it hit a rock."))
    before, size = found(index), (index / "index.sqlite").stat().st_size
    command = [sys.executable, "-c", script, index, write_lines(tmp_path / "p.jsonl", pairs)]
    assert subprocess.run(command).returncode == -9
    assert (index / "index.sqlite").stat().st_size > size
    assert found(index) == before
    check = sqlite3.connect(index / "index.sqlite").execute("PRAGMA integrity_check")
    assert check.fetchall() == [("ok",)]
