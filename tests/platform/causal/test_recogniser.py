"""The sentences here are model-written, and none is among the recogniser's training texts."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from zoomqa import Recogniser, ZoomQAError
from zoomqa.causal.corpus import PROSE, read_marked
from zoomqa.causal.recogniser import DEFAULT_RECOGNISER

PIECES = [
    "He ran",
    " because ",
    ", so ",
    "it rained",
    ". ",
    "Therefore ",
    "\n",
    " to ",
    "ため、",
    "雨",
    "。",
    "からだ",
    "’",
]


@pytest.fixture(scope="module")
def recogniser():
    return Recogniser.load()


@pytest.mark.parametrize(
    ("text", "cause", "effect"),
    [
        (
            "The farmer sold his horse because he\nneeded money.",
            "he\nneeded money",
            "The farmer sold his horse",
        ),
        (
            "Because the valve was stuck, the tank overflowed.",
            "the valve was stuck",
            "the tank overflowed",
        ),
        ("The goat ran away, for she was frightened.", "she was frightened", "The goat ran away"),
        (
            "The lift was broken, so we took the stairs.",
            "The lift was broken",
            "we took the stairs",
        ),
        (
            "Since the server is busy, requests are queued.",
            "the server is busy",
            "requests are queued",
        ),
        ("The game was postponed due to snow.", "snow", "The game was postponed"),
        ("The fire was caused by a faulty heater.", "a faulty heater", "The fire"),
        ("Moisture causes corrosion.", "Moisture", "corrosion"),
        ("The giant was so tall that he hit the roof.", "The giant was so tall", "he hit the roof"),
        (
            "The belt had slipped. As a result, the drum stopped.",
            "The belt had slipped",
            "the drum stopped",
        ),
        (
            "Ice floats. This is because it is lighter than water.",
            "it is lighter than water",
            "Ice floats",
        ),
        ("大雨が降ったため、試合は中止された。", "大雨が降った", "試合は中止された"),
        ("寒いので窓を閉めた。", "寒い", "窓を閉めた"),
        ("地震により津波が起きた。", "地震", "津波が起きた"),
        ("電車が止まった。そのため、会議に遅れた。", "電車が止まった", "会議に遅れた"),
        ("彼が泣いたのは、犬が死んだからだ。", "犬が死んだ", "彼が泣いた"),
        ("店が閉まった理由は、客が減ったことだ。", "客が減ったことだ", "店が閉まった"),
    ],
)
def test_it_marks_the_cause_and_the_effect(recogniser, text, cause, effect):
    assert [(r.cause, r.effect) for r in recogniser.find(text)] == [(cause, effect)]


@pytest.mark.parametrize(
    "text",
    [
        "The shop sells bread since 1990.",
        "Since 1990, prices rose.",
        "We have not spoken since she moved away.",
        "The tree was so tall.",
        "So tall was the tower, and so old.",
        "She wanted to sing.",
        "He is as old as the hills.",
        "これは子供のための本である。",
        "それは古いものである。",
    ],
)
def test_it_rejects_clue_words_in_other_senses(recogniser, text):
    assert recogniser.find(text) == []


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_offsets_are_exact(recogniser, text):
    for relation in recogniser.find(text):
        assert text[slice(*relation.cause_span)] == relation.cause != ""
        assert text[slice(*relation.effect_span)] == relation.effect != ""


def test_a_user_trains_a_recogniser_and_indexes_with_it(zoomqa, tmp_path):
    """In this user's texts "over" is always causal, and "because" never."""
    rows = [
        f"<ARG1>Unit {n} halts</ARG1> <SIG0>over</SIG0> <ARG0>fault {n}</ARG0> ." for n in range(30)
    ]
    rows += [f"Unit {n} hums because it can ." for n in range(30)]
    marked = tmp_path / "marked.csv"
    marked.write_text("\n".join(["text_w_pairs", *rows]))
    out = tmp_path / "mine"
    status, table, _ = zoomqa(
        "train",
        "causal",
        "--train",
        marked,
        "--val",
        marked,
        "--out",
        out,
        "--set",
        "prose=0",
        "epochs=50",
    )
    assert status == 0
    assert table.splitlines()[1].split()[:2] == ["crf", "100.0"]
    text = "Pump A halts over fault 99. Pump C hums because it can."
    assert [(r.cause, r.effect) for r in Recogniser.load(out).find(text)] == [
        ("fault 99", "Pump A halts")
    ]

    (tmp_path / "a.txt").write_text("Pump C hums because it can.")
    index = ["index", tmp_path / "a.txt", "--to", tmp_path / "index"]
    assert "1 causal relations" in zoomqa(*index)[1]
    assert "0 causal relations" in zoomqa(*index, "--recogniser", out)[1]


def test_marks_become_offsets_and_bad_marks_are_refused(tmp_path):
    marked = read_marked(PROSE)[0]
    cause, effect = (marked.text[slice(*span)] for span in marked.relations[0].spans)
    assert (cause, effect) == ("the wind was howling in the chimney", "The miller could not sleep")
    (tmp_path / "bad.csv").write_text("text_w_pairs\n<ARG0>Rain caused <ARG1>floods</ARG1>")
    with pytest.raises(ZoomQAError, match="row 2: <ARG0> is never closed"):
        read_marked(tmp_path / "bad.csv")


def test_damaged_weights_are_refused(tmp_path):
    folder = shutil.copytree(DEFAULT_RECOGNISER, tmp_path / "copy")
    (folder / "recogniser.crfsuite").write_bytes(b"lCRF cut short")
    with pytest.raises(ZoomQAError, match="damaged"):
        Recogniser.load(folder)
