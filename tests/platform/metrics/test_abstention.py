import json

import pytest

from support import write_lines

REFERENCES = {"a": "Tom", "b": "Ann", "c": "Eve", "d": None, "e": None}
PREDICTIONS = [
    {"id": "a", "answer": "Tom", "confidence": 0.9},
    {"id": "b", "answer": None, "withheld": "Ann", "confidence": 0.2},
    {"id": "c", "answer": None, "withheld": "Bob", "confidence": 0.15},
    {"id": "d", "answer": None, "withheld": "Tom", "confidence": 0.1},
    {"id": "e", "answer": "Tom", "confidence": 0.5},
]


@pytest.fixture
def evaluated(tmp_path, zoomqa):
    def run(predictions, *options):
        rows = [
            {"id": id_, "question": "Who?", "context": "Tom ran.", "answer": answer}
            for id_, answer in REFERENCES.items()
        ]
        table = write_lines(tmp_path / "table.jsonl", rows)
        given = write_lines(tmp_path / "predictions.jsonl", predictions)
        return zoomqa("eval", table, "--predictions", given, *options)[1]

    return run


def test_the_figures_by_hand(evaluated):
    report = json.loads(evaluated(PREDICTIONS, "--unanswerable", "--json"))
    figures = report["abstention"]
    assert figures.pop("auroc")["value"] == pytest.approx(100 * 4 / 6, abs=0.01)
    assert {name: (figure["count"], figure["of"]) for name, figure in figures.items()} == {
        "unanswerable_refused": (1, 2),
        "answerable_refused": (2, 3),
        "right_withheld": (1, 2),
    }
    assert report["metrics"] == json.loads(evaluated(PREDICTIONS, "--json"))["metrics"]
    assert "1 of 2" in evaluated(PREDICTIONS, "--unanswerable")


def test_what_another_system_withheld_is_not_guessed(evaluated):
    bare = [{"id": row["id"], "answer": row["answer"]} for row in PREDICTIONS]
    figures = json.loads(evaluated(bare, "--unanswerable", "--json"))["abstention"]
    assert figures.keys() == {"unanswerable_refused", "answerable_refused", "auroc"}
