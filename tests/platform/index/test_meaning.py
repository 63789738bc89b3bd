"""A passage is found in other words than the question's, and through a typing error."""

import pytest

from zoomqa import Document, Index, Query
from zoomqa.documents.scope import Scope
from zoomqa.index.embedded import tables

TEXTS = {
    "staff/leave": "Annual leave is 25 days.",
    "staff/clinic": "The physician comes on Mondays.",
    "staff/expenses": "Sourcegraph repays a motel within a month.",
    "staff/german": "Die Kündigungsfrist beträgt drei Monate.",
    "staff/codes": "Model QXAB weighs a ton. Dawn is at six.",
}


def index_of(location, texts):
    Index(location).update(*(Document(id_, text) for id_, text in texts.items()))
    return Index(location)


def found(index, question, limit=20):
    return [passage.document_id for passage in index.passages([question], limit=limit)[0]]


def test_other_words_and_typing_errors_find_the_passage(location):
    index = index_of(location, TEXTS)
    expected = {
        "anual leeve": ["staff/leave"],
        "doctor": ["staff/clinic"],
        "hotel": ["staff/expenses"],
        "Sourcegrpah": ["staff/expenses"],
        "Wie lang ist unsere Kündigungsfirst?": ["staff/german"],
        # An acronym and an English word are no typing errors.
        "QXAC": [],
        "drawn": [],
    }
    assert {question: found(index, question) for question in expected} == expected


def test_the_word_that_was_asked_beats_many_and_rarer_ones_like_it(location, monkeypatch):
    monkeypatch.setattr(tables, "RANGE", 4)
    texts = {f"exact{n}": f"Doctor {n} came." for n in range(5)}
    index = index_of(location, texts | {"like": "Physician, surgeon, psychiatrist."})
    assert found(index, "doctor")[5:] == ["like"]


def test_a_word_that_the_index_holds_is_not_corrected(location):
    assert found(index_of(location, {"a": "Mendozo left.", "b": "Mendozi."}), "Mendozo") == ["a"]


def test_what_may_not_be_read_corrects_nothing(location, tmp_path):
    hidden = {"hr/typed": "An anual thing.", **{f"hr/{n}": "The levee broke." for n in range(3)}}
    part = index_of(location, TEXTS | hidden).restricted_to(Scope.of_folders(["staff"]))
    queries = [Query(question, ()) for question in ("anual", "leeve", "anual doctor")]
    results = part.search("passage", queries, 20)
    assert all(results)
    assert results == index_of(tmp_path / "part", TEXTS).search("passage", queries, 20)


@pytest.mark.parametrize("whole", [False, True])
def test_a_name_chooses_the_file_of_that_name_over_one_that_mentions_it(tmp_path, whole):
    texts = {
        "heron.md": "Its warranty lasts for two years from the day of delivery.",
        "tern.md": "Unlike the Heron, no warranty.",
    }
    query = Query("How long is the Heron's warranty?", ())
    (passages,) = index_of(tmp_path, texts).find_passages([query], 1, whole=whole)
    assert [passage.document_id for passage in passages] == ["heron.md"]
