"""A long document is narrowed to parts, and only its likeliest regions are encoded."""

import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import EXAMPLES, STORY
from zoomqa import Document, EvidenceSelector, Query, load_dataset, read_documents
from zoomqa.data.examples import queries_of
from zoomqa.documents.splitting.parts import Parts
from zoomqa.documents.splitting.passage import Passage
from zoomqa.documents.structure import Block, Structure
from zoomqa.selectors.encoder import TokenEncoder
from zoomqa.selectors.narrowing import NARROWED_FROM_CHARACTERS, narrowed

NOUNS = ["mill", "barn", "cart", "field", "gate", "horse", "road", "roof", "wall", "well"]


def filler(paragraphs):
    chance = random.Random(0)
    line = "The {} stood by the {}, and the {} was number {}."
    return "\n\n".join(
        " ".join(line.format(*chance.choices(NOUNS, k=3), chance.random()) for _ in range(4))
        for _ in range(paragraphs)
    )


@pytest.fixture
def encoded(monkeypatch):
    texts, encode = [], TokenEncoder._encode
    monkeypatch.setattr(TokenEncoder, "_encode", lambda s, t: texts.append(t) or encode(s, t))
    return texts


def test_a_sentence_that_shares_no_word_with_the_question_is_still_found(encoded):
    text = f"{filler(60)}\n\nThe physician arrived at dawn.\n\n{filler(61)}"
    evidence = EvidenceSelector().select("When did the doctor come?", Document("d", text))
    assert max(evidence, key=lambda each: each.score).text == "The physician arrived at dawn."
    assert len(encoded) < 70


def test_the_best_region_is_that_of_encoding_everything():
    selector = EvidenceSelector()._selector
    (observer,) = selector._observers.values()
    queries = queries_of(load_dataset(EXAMPLES / "train.csv"))
    in_full = [selector._probabilities(seen).argmax() for seen in observer.observe(queries)]
    picks = map(selector.picks, selector.rank(queries))
    assert all(best in own for best, own in zip(in_full, picks, strict=True))


def test_a_score_does_not_depend_on_what_was_asked_before():
    questions = [example.question for example in load_dataset(EXAMPLES / "val.csv")][:6]
    one, other = EvidenceSelector(), EvidenceSelector()
    forwards = [one.select(question, STORY) for question in questions]
    assert [other.select(question, STORY) for question in questions[::-1]] == forwards[::-1]


def test_a_book_is_answered_from_its_parts_with_the_same_places(tmp_path):
    fact = "The lighthouse closed because its lens had cracked."
    text = f"# Farms\n\n{filler(900)}\n\n## Coast\n\n{filler(30)} {fact}\n\n{filler(200)}"
    (book := tmp_path / "book.md").write_text(text)
    query = Query.about("Why did the lighthouse close?", read_documents(book))
    assert sum(len(part.text) for part in narrowed(query).passages) < NARROWED_FROM_CHARACTERS / 2
    (selection,) = EvidenceSelector()._select([query])
    best = max(selection.evidence, key=lambda each: each.score)
    assert text[best.start : best.end] == best.text == fact
    assert (best.line, best.headings) == (text[: best.start].count("\n") + 1, ("Farms", "Coast"))
    assert selection.causes[0].cause == "its lens had cracked"


@pytest.mark.parametrize("question", ["When did the doctor come?", "Who was the phyiscian?"])
def test_a_book_keeps_the_part_in_other_words_or_another_spelling(question):
    fact = "The physician arrived at dawn."
    query = Query.about(question, [Document("book", f"{filler(900)}\n\n{fact}\n\n{filler(9)}")])
    parts = narrowed(query).passages
    assert len(parts) > 1
    assert any(fact in part.text for part in parts)


def test_many_short_documents_are_narrowed_too_but_not_across_languages():
    documents = [Document(str(n), f"{filler(4)} It was at Farm{n}.") for n in range(300)]
    query = Query.about("What was at Farm299?", documents)
    assert "299" in [part.document_id for part in narrowed(query).passages]
    assert len(narrowed(query).passages) < 30
    german = replace(query, question="Warum wurde die alte Mühle im Winter geschlossen?")
    assert narrowed(german) == german


@given(st.lists(st.sampled_from(["word", " ", ". ", "\n", "\n\n", "\n# H\n", "\n- "]), max_size=90))
def test_parts_hold_every_letter_once(pieces):
    text = "".join(pieces)
    parts = Parts(Passage.whole(Document("d", text)), 12)
    passages = [parts.passage(number) for number in range(len(parts))]
    assert all(text[passage.start : passage.end] == passage.text for passage in passages)
    letters = [letter for passage in passages for letter in passage.text if letter.isalpha()]
    assert letters == [letter for letter in text if letter.isalpha()]


def test_a_table_of_contents_is_no_part():
    text = "Contents of the mill. The mill stood."
    structure = Structure((Block("matter", 0, 21), Block("paragraph", 22, len(text))))
    parts = Parts(Passage("d", 0, text, structure=structure), 20)
    assert [parts.passage(number).text for number in range(len(parts))] == ["The mill stood."]
