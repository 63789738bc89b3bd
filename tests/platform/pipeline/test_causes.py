"""The relations that an answer shows, and the chain behind them."""

import pytest

from support import SMALL_READER, STORY, EchoReader, Says, write_lines
from zoomqa import Document, Index, ZoomQA, ZoomQAError

REPORT = """# Report

The shop went offline because the **database** ran out of space. Sales were lost.

The database ran out of space because old logs were never deleted. The office is painted blue.

Old logs were never deleted because the cleaning job was disabled. The cleaning job was disabled
because the shop went offline. The canteen closed because the shop next door was noisy.
"""
WHY = "Why did the shop go offline?"


def ask(question, *documents, says=None, index=None, **options):
    reader = Says(says) if says else EchoReader()
    qa = ZoomQA(selector="bm25", sentences=2, reader=reader, index=index, theta=0)
    return qa.ask(question, *documents, **options)


def test_only_a_relation_whose_effect_was_asked_about_is_shown_and_it_has_its_place():
    (cause,) = ask(WHY, Document("r.md", REPORT), says="it was full").causes
    assert (cause.cause, cause.elsewhere) == ("the database ran out of space", False)
    assert (cause.document_id, cause.location) == ("r.md", "r.md:3")
    assert REPORT[cause.start : cause.end] == cause.text
    assert cause.text == "The shop went offline because the **database** ran out of space."


@pytest.mark.parametrize("question", ["When did the shop go offline?", "Why is the office blue?"])
def test_other_questions_show_none(question):
    assert ask(question, Document("r.md", REPORT), says="it is").causes == []


def test_the_documents_name_does_not_decide_between_equal_relations():
    text = " ".join(f"The shop closed because {n} pipes burst." for n in range(2, 12))
    for name in ("a.md", "b.md", "c.md"):
        causes = ask("Why did the shop close?", Document(name, text), says="it is").causes
        assert [cause.cause for cause in causes] == [f"{n} pipes burst" for n in (2, 3, 4)]


def test_two_shared_words_outside_the_evidence_are_no_sign():
    text = (
        "Zed is named Zed after its authors. The name Zed is short.\n\n"
        "The prompt of Zed shows a user name because many people share one terminal."
    )
    answer = ask("Why is Zed named Zed?", Document("faq", text), says="after its authors")
    assert ["prompt" in each.text for each in answer.evidence] == [False, False]
    assert answer.causes == []


def test_bats_in_a_tunnel_are_not_explained_by_a_flood():
    question = "Why do no trains use the Millbeck tunnel on summer nights?"
    assert all("bat" in c.text for c in ask(question, STORY, says="bats roost there").causes)


def test_a_long_effect_does_not_explain_a_short_question_whose_words_it_happens_to_hold():
    text = "The long column names of every data frame in R stay valid because scripts use them."
    assert ask("Why is R named R?", Document("d", text), says="its authors").causes == []
    assert ask("Why do column names in R stay valid?", Document("d", text), says="x").causes


def test_an_effect_in_other_words_is_shown_only_if_its_cause_is_the_answer():
    document, question = Document("r.md", REPORT), "Why was the online shop unreachable all day?"
    assert ask(question, document, says="a storm").causes == []
    (cause,) = ask(question, document, says="the database was out of space").causes
    assert cause.effect == "The shop went offline"


@pytest.mark.parametrize("indexed", [REPORT, "Rain fell."])
def test_a_named_document_has_its_own_causes_whatever_the_index_holds(tmp_path, indexed):
    Index(tmp_path).update(Document("copy.md", indexed))
    question, says = "Why was the online shop unreachable all day?", "the database was out of space"
    (cause,) = ask(question, Document("r.md", REPORT), says=says, index=tmp_path).causes
    assert (cause.document_id, cause.elsewhere) == ("r.md", False)


def test_a_chain_is_followed_to_its_root_and_not_round_in_a_circle(location):
    document = Document("r.md", REPORT)
    Index(location).update(document)
    links = [
        "the database ran out of space",
        "old logs were never deleted",
        "the cleaning job was disabled",
    ]
    for depth in (1, 2, 9):
        alone, indexed = ask(WHY, document, depth=depth), ask(WHY, index=location, depth=depth)
        assert [link.cause for link in alone.chain] == links[:depth]
        assert alone.to_dict()["chain"] == indexed.to_dict()["chain"]
    assert all(REPORT[link.start : link.end] == link.text for link in alone.chain)
    with pytest.raises(ZoomQAError, match="depth must be"):
        ask(WHY, document, depth=11)


def test_a_relation_from_another_source_says_so_and_code_is_not_shown(tmp_path, zoomqa):
    pairs = [
        {"cause": "the power failed", "effect": "the shop went offline"},
        {"cause": "lm(y ~ x + a", "effect": "shop(offline[1"},
    ]
    Index(tmp_path / "i").update(relations=[path := write_lines(tmp_path / "p.jsonl", pairs)])
    (note := tmp_path / "note.txt").write_text("The shop went offline at noon.")
    (cause,) = ask(WHY, note, index=tmp_path / "i").causes
    assert (cause.elsewhere, cause.document_id, cause.start) == (True, str(path), None)
    assert len(Index(tmp_path / "i").causes([WHY], theta=0, limit=5)[0]) == 2
    options = ["--index", tmp_path / "i", "--reader", SMALL_READER, "--depth", 2]
    assert "another source" not in zoomqa("ask", WHY, note, *options, "--min-confidence", 1)[1]
    options += ["--min-confidence", 0]
    assert f"from another source: {path}" in zoomqa("ask", WHY, note, *options)[1]
