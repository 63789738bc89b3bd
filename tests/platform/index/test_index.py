"""One suite for both back ends."""

import json
import math
import sqlite3
import subprocess
import sys

import pytest

from support import EXAMPLES, SMALL_READER, STORY, EchoReader, write_lines
from zoomqa import (
    Document,
    EvidenceSelector,
    Index,
    Query,
    ZoomQA,
    ZoomQAError,
    load_dataset,
    read_documents,
)
from zoomqa.index import extraction
from zoomqa.pipeline.retrieve import Retriever
from zoomqa.settings import SelectorSettings

PAIRS = [
    {"cause": "frost", "effect": "The pipe burst"},
    {"cause": "age", "effect": "The old pipe leaked, pipe after pipe"},
    {"cause": "wind", "effect": "The tree fell"},
    {"cause": "nothing", "effect": "It was so"},
]


def causes(location, question, theta=0, limit=10):
    return Index(location).causes([question], theta=theta, limit=limit)[0]


def texts(location, question):
    return [passage.text for passage in Index(location).passages([question], limit=10)[0]]


@pytest.fixture
def with_pairs(location, tmp_path):
    Index(location).update(relations=[write_lines(tmp_path / "pairs.jsonl", PAIRS + PAIRS[:1])])
    return location


def test_scores_are_lucenes_tf_idf(with_pairs):
    # Three relations have terms in their effect. "pipe" is in two, and "burst" in one.
    pipe, burst = math.log(4 / 3) + 1, math.log(4 / 2) + 1
    found = causes(with_pairs, "Why did the pipes burst?")
    assert [cause.cause for cause in found] == ["frost", "age"]
    assert [cause.score for cause in found] == pytest.approx(
        [(pipe + burst) / math.sqrt(2), pipe * math.sqrt(3 / 5)], abs=1e-5
    )
    assert causes(with_pairs, "Why did the pipes burst?", limit=1) == found[:1]


def test_theta_means_the_same_in_a_small_index_and_a_large_one(location, tmp_path):
    # The cosines with the question are 1, 2/√8, 1/2 and 1/√10.
    effects = ["pipe burst", "old lead pipe burst", "pipe froze", "new red copper pipe leaked"]
    pairs = [{"cause": str(number), "effect": effect} for number, effect in enumerate(effects)]
    others = [{"cause": "wind", "effect": f"tree {number} fell"} for number in range(500)]
    question, index = "Why did the pipe burst?", Index(location)

    def used(theta):
        retriever = Retriever(SelectorSettings(theta=theta), index)
        (query,) = retriever.retrieve([Query.about(question, [Document("d", "It is wet.")])])
        assert theta is None or list(query.causes) == causes(location, question, theta)
        return "".join(cause.cause for cause in query.causes)

    # With no θ, the bound is on tf-idf, which grows with the index.
    for name, rows, by_default in (("few", pairs, "01"), ("many", others, "0123")):
        index.update(relations=[write_lines(tmp_path / f"{name}.jsonl", rows)])
        assert [used(theta) for theta in (0, 0.4, 0.5, 0.8)] == ["0123", "012", "01", "0"]
        assert used(None) == by_default


def test_a_theta_that_is_no_cosine_is_refused(tmp_path, refusal):
    with pytest.raises(ZoomQAError, match="below 1"):
        causes(tmp_path, "Why?", theta=1)
    assert "less than 1" in refusal("ask", "Why?", STORY, "--theta", 6)


def test_only_the_effect_is_searched(with_pairs):
    assert causes(with_pairs, "Why frost?") == causes(with_pairs, "Why?") == []


@pytest.mark.parametrize(
    "question",
    [
        'tree AND NOT (x:* OR "y"~2) -z^3 /[/ \\ {',
        "tree " + " ".join(f"w{n}" for n in range(5000)),
        "tree " + "x" * 999,
    ],
    ids=["syntax", "many terms", "long term"],
)
def test_any_question_is_plain_text(with_pairs, question):
    assert [cause.cause for cause in causes(with_pairs, question)] == ["wind"]


def test_passages_have_exact_offsets_and_do_not_overlap(location):
    Index(location).update(STORY)
    (passages,) = Index(location).passages(["Wren marsh bridge"], limit=12)
    offsets = [offset for passage in passages for offset in (passage.start, passage.end)]
    assert len(passages) > 1
    assert offsets == sorted(set(offsets))
    assert all(STORY.read_text()[p.start : p.end] == p.text for p in passages)


@pytest.mark.parametrize("count", range(1, 10))
def test_every_sentence_is_in_a_window(tmp_path, count):
    text = " ".join(f"Item w{n} is here." for n in range(count))
    Index(tmp_path).update(Document("d", text))
    assert texts(tmp_path, "item") == [text]


def test_indexing_again_adds_replaces_and_duplicates_nothing(location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = tmp_path / "docs"
    folder.mkdir()
    (folder / "a.txt").write_text("The boat sank because it hit a rock.")
    (folder / "b.txt").write_text("The boat was red.")
    index = Index(location)
    assert index.update("docs").added == 2
    assert index.update("docs").unchanged == 2

    (folder / "a.txt").write_text("The boat sank because it was overloaded.")
    changes = index.update("docs/a.txt", Document("c", "A boat came."))
    assert (changes.added, changes.replaced) == (1, 1)
    assert index.update(folder).unchanged == 2  # The same files, by their absolute path.
    assert sorted(texts(location, "boat")) == [
        "A boat came.",
        "The boat sank because it was overloaded.",
        "The boat was red.",
    ]
    assert [cause.cause for cause in causes(location, "Why did the boat sink?")] == [
        "it was overloaded"
    ]

    assert index.update(folder / "b.txt", prune=True).removed == 2
    assert texts(location, "boat") == ["The boat was red."]


def test_another_spelling_of_a_path_duplicates_nothing(location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notes = write_lines(tmp_path / "notes.jsonl", [{"text": "A boat came."}])
    pairs = write_lines(tmp_path / "pairs.jsonl", PAIRS)
    assert Index(location).update(notes, relations=[pairs, pairs.name]).relations == 4
    assert Index(location).update(notes.name, relations=[pairs]).added == 0
    assert texts(location, "boat") == ["A boat came."]


@pytest.mark.slow
def test_a_kill_halfway_leaves_the_previous_index_answering(with_pairs, tmp_path):
    script = """
import os, signal, sys
from zoomqa import Index
from zoomqa.index import update
from zoomqa.index.opensearch import requests

def dying(path, source, real=update.pair_records):
    for number, record in enumerate(real(path, source)):
        if number == 45:
            os.kill(os.getpid(), signal.SIGKILL)
        yield record

update.pair_records = dying
requests._RECORDS_PER_REQUEST = 20  # So that some have been sent.
Index(sys.argv[1]).update(relations=[sys.argv[2]])
"""
    more = write_lines(tmp_path / "more.jsonl", [{"cause": n, "effect": "tree"} for n in range(50)])
    before = causes(with_pairs, "tree")
    assert subprocess.run([sys.executable, "-c", script, with_pairs, more]).returncode == -9
    assert causes(with_pairs, "tree") == before
    assert Index(with_pairs).update(relations=[more]).relations == 50
    assert len(causes(with_pairs, "tree")) == 10
    assert not list(tmp_path.glob("index/.*.sqlite"))


def test_a_bad_row_leaves_the_previous_index_answering(with_pairs, tmp_path):
    bad = write_lines(tmp_path / "bad.jsonl", [{"cause": "axe", "effect": "tree"}, {"cause": "x"}])
    with pytest.raises(ZoomQAError, match='line 2: "effect" is missing'):
        Index(with_pairs).update(relations=[bad])
    assert [cause.cause for cause in causes(with_pairs, "tree")] == ["wind"]


def test_a_missing_index_is_an_error(location, refusal):
    assert "zoomqa index" in refusal("ask", "Why?", "--index", location)
    with pytest.raises(ZoomQAError, match="zoomqa index"):
        causes(location, "Why did it fall?")


def test_ask_answers_from_a_collection_and_shows_its_causes(location, zoomqa, tmp_path):
    (tmp_path / "other.txt").write_text("Bees dance because they have found flowers.")
    assert zoomqa("index", STORY, tmp_path / "other.txt", "--to", location)[0] == 0
    ask = [
        "ask",
        "Why did Lord Aldermere refuse to sell?",
        "--index",
        location,
        "--reader",
        SMALL_READER,
    ]
    out = zoomqa(*ask)[1]
    assert "pheasants" in out.splitlines()[0]
    assert f"{STORY}:" in out
    assert "frighten his pheasants →" in " ".join(out.split())
    answer = json.loads(zoomqa(*ask, "--json", "--theta", 0.99)[1])
    assert answer["causes"] == []
    assert all(STORY.read_text()[e["start"] : e["end"]] == e["text"] for e in answer["evidence"])


def test_a_question_that_matches_nothing_has_no_answer(with_pairs):
    answer = ZoomQA(reader=EchoReader(), index=with_pairs).ask("Why do zebras yawn?")
    assert (answer.answer, answer.evidence) == (None, [])


def test_eval_takes_questions_that_name_no_document(zoomqa, tmp_path):
    Index(tmp_path / "index").update(STORY)
    table = tmp_path / "questions.csv"
    table.write_text("question,answer\nHow long did the strike last?,nineteen months\n")
    options = ["--index", tmp_path / "index", "--reader", SMALL_READER, "--json"]
    assert json.loads(zoomqa("eval", table, *options)[1])["metrics"]["rougeL"]["value"] == 100

    table.write_text(
        "question,context,answer\nHow long did the strike last?,A day.,nineteen months\n"
    )
    scores = [
        json.loads(zoomqa("eval", table, *options, *more)[1])["metrics"]["rougeL"]["value"]
        for more in ([], ["--retrieve"])
    ]
    assert scores == [0, 100]


def test_without_an_index_the_documents_give_the_same_causes(tmp_path):
    Index(tmp_path).update(STORY)
    examples = load_dataset(EXAMPLES / "train.csv")
    alone, indexed = (
        [a.causes for a in ZoomQA(selector="bm25", reader=EchoReader(), index=i).predict(examples)]
        for i in (None, tmp_path)
    )
    assert any(alone)
    assert alone == indexed


def test_ray_data_extracts_the_same_records(ray_cluster, tmp_path, monkeypatch, caplog):
    paragraphs = read_documents(STORY)[0].text.split("\n\n")
    documents = [Document(str(number), text) for number, text in enumerate(paragraphs)]
    with caplog.at_level("INFO", "zoomqa"):
        Index(tmp_path / "local").update(*documents)
        assert "Ray Data" not in caplog.text
        monkeypatch.setattr(extraction, "RAY_FROM_CHARACTERS", 1)
        monkeypatch.setattr(extraction, "_BLOCK_CHARACTERS", 3000)
        Index(tmp_path / "ray").update(*documents)
        assert "Ray Data" in caplog.text
    local, on_ray = (
        sqlite3.connect(tmp_path / name / "index.sqlite")
        .execute("SELECT kind, source, key, terms, body, tags FROM records ORDER BY key")
        .fetchall()
        for name in ("local", "ray")
    )
    assert local == on_ray


def test_an_embedded_index_from_a_later_release_or_a_damaged_one_is_refused(tmp_path):
    Index(tmp_path).update(Document("d", "Text."))
    sqlite3.connect(tmp_path / "index.sqlite").execute("PRAGMA user_version = 99")
    with pytest.raises(ZoomQAError, match="format version 99"):
        Index(tmp_path).update(Document("e", "More."))
    (tmp_path / "index.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(ZoomQAError, match="can't use the index"):
        Index(tmp_path).check()


def test_the_likeliest_document_is_searched_whole_for_an_answer_in_other_words(location):
    lines = [f"The Heron pump has part {number}." for number in range(90)]
    others = [f"Rule {number} is about forms." for number in range(30)]
    text = " ".join([*lines, *others, "It weighs 7 kilograms.", *others])
    Index(location).update(Document("heron", text), Document("other", "Snow fell."))
    selector, question = EvidenceSelector(index=location), "Can I lift the Heron pump?"
    (found,) = selector._retriever.retrieve([Query(question, ())])
    assert [passage.text for passage in found.passages] == [text]
    assert "kilograms" not in "".join(texts(location, question))

    Index(location).update(Document("heron", "The Heron pump weighs 9 kilograms."))
    assert [each.text for each in selector.select(question)] == [
        "The Heron pump weighs 9 kilograms."
    ]
