import json

import numpy as np
import pytest

from support import EXAMPLES, SMALL_READER, STORY, EchoReader, Says
from zoomqa import Document, ZoomQA
from zoomqa.data.datasets import write_dataset
from zoomqa.data.examples import Example
from zoomqa.metrics.confidence import auroc, calibration_error, is_right
from zoomqa.pipeline.confidence import Scorer, load_calibration
from zoomqa.readers.chat import ChatReader
from zoomqa.recipes.gain import JournalledReader
from zoomqa.reviews.journal import Journal
from zoomqa.settings.saved import SavedModel
from zoomqa.training.calibration import Outcomes, adapted, fit_scorers

UNRELATED = "Why does yeast make bread dough rise?"
NOTE = Document("note", "The hall opens at nine. Parking costs 4 euros. Dogs must be on a lead.")


class Verifies(Says, ChatReader):
    def __init__(self, text, log_odds):
        super().__init__(text, 0.9, 0.01, (-0.1, -0.1), 1.0)
        self.log_odds, self.claims = log_odds, []

    def verify(self, *claim):
        self.claims.append(claim)
        return self.log_odds


def test_the_measures_by_hand():
    assert auroc(np.array([0.9, 0.5]), np.array([0.5, 0.1])).value == 87.5
    # One bin is 0.4 too sure over two answers, and the other 0.9 too doubtful over one.
    error = calibration_error(np.array([0.9, 0.9, 0.1]), np.array([1, 0, 1]))
    assert error.value == pytest.approx(100 * (0.8 + 0.9) / 3, abs=0.01)


@pytest.mark.parametrize(
    ("answer", "references", "expected"),
    [
        ("10 days", ["30 days"], False),
        ("Yes, staff may park there on weekdays", ["Yes"], True),
        ("No, staff may not park there", ["Yes", "Yes, staff may park there"], False),
        ("It stopped on Monday because the oil line was blocked", ["a blocked line"], True),
        ("the fan", ["a blocked line"], False),
    ],
)
def test_what_counts_as_right(answer, references, expected):
    assert is_right(answer, references) == expected


@pytest.mark.slow
def test_a_question_that_the_document_does_not_answer_gets_none(zoomqa):
    command = ["ask", UNRELATED, STORY, "--reader", "fast"]
    assert "don't seem to answer" in zoomqa(*command)[1]
    answer = json.loads(zoomqa(*command, "--json")[1])
    assert (answer["answer"], answer["causes"]) == (None, [])
    assert answer["evidence"]
    assert json.loads(zoomqa(*command, "--json", "--min-confidence", 0)[1])["answer"]


@pytest.mark.slow
def test_another_selector_or_language_does_not_turn_refusal_off(tmp_path):
    shipped = SavedModel.load(None)
    SavedModel(tmp_path, shipped.settings, shipped.features).write(shipped.weights())
    for qa in (ZoomQA(selector="bm25", reader="fast"), ZoomQA(tmp_path, reader="fast")):
        assert qa.ask(UNRELATED, STORY).answer is None
        assert "pheasants" in qa.ask("Why did Lord Aldermere refuse to sell?", STORY).answer
    note = Document("d", "Der Markt ist klein. Der Zug fiel wegen Schnee aus.")
    qa = ZoomQA(reader="fast")
    assert qa.ask("Wer hat das Gemälde im Rathaus gemalt?", note).answer is None
    assert "Schnee" in qa.ask("Warum fiel der Zug aus?", note).answer


def test_a_reader_that_cannot_refuse_is_refused_for(small_reader):
    answer = ZoomQA(reader=small_reader).ask("Who signed invoice KX-4419?", STORY)
    assert answer.answer is None
    assert answer.withheld


@pytest.mark.slow
def test_a_question_in_other_words_is_still_answered():
    note = Document("note", "The launch was postponed owing to strong winds. Fans went home.")
    assert "wind" in ZoomQA(reader="fast").ask("Why was the liftoff delayed?", note).answer


def test_another_reader_keeps_its_own_confidence():
    assert ZoomQA(reader=EchoReader()).ask(UNRELATED, STORY).confidence == 1


def test_an_answer_is_verified_against_its_support_alone_and_a_refusal_is_not():
    question = "How much is parking?"
    yes, no, silent = Verifies("4 euros", 6), Verifies("4 euros", -12), Verifies("", 6)
    believed, doubted, _ = (ZoomQA(reader=r).ask(question, NOTE) for r in (yes, no, silent))
    assert (believed.answer, doubted.answer, doubted.withheld) == ("4 euros", None, "4 euros")
    assert [(*claim[:2], claim[2].strip()) for claim in yes.claims] == [
        (question, "4 euros", "Parking costs 4 euros.")
    ]
    assert silent.claims == []


@pytest.mark.parametrize("log_odds", [-2.0, None])
def test_a_journalled_reader_verifies_once_and_is_as_confident(log_odds):
    reader = Verifies("4 euros", log_odds)
    journalled = JournalledReader(reader, Journal())
    answers = [ZoomQA(reader=r).ask("Parking?", NOTE) for r in (reader, journalled, journalled)]
    assert len({answer.confidence for answer in answers}) == 1
    assert len(reader.claims) == 2


@pytest.mark.parametrize("sign", ["invented", "asked_code_missing", "cause_unstated"])
@pytest.mark.parametrize("lucky", [True, False])
def test_a_warning_sign_lowers_confidence_or_is_ignored(sign, lucky):
    plain = {"bias": 1.0, "question_in_support": 0.5, sign: 0.0}
    warned = plain | {sign: 1.0}
    right = np.array([1.0, 0.0] * 20 + [lucky] * 3)
    scorer = fit_scorers(Outcomes([plain] * 40 + [warned] * 3, right, [], [plain] * 4), 0)[0]
    assert scorer.confidence(warned) <= scorer.confidence(plain)
    assert (scorer.confidence(warned) == scorer.confidence(plain)) == lucky


@pytest.mark.slow
def test_calibrating_tells_a_models_own_documents_from_others(tmp_path, zoomqa, refusal):
    shipped = SavedModel.load(None)
    settings = shipped.settings.with_changes(reader=SMALL_READER)
    SavedModel(tmp_path / "small", settings, shipped.features).write(shipped.weights())
    things = [
        "pump",
        "bridge",
        "clock",
        "engine",
        "kettle",
        "mill",
        "lamp",
        "radio",
        "door",
        "oven",
    ]
    documents = [Document(thing, f"Tom repaired the {thing}.") for thing in things]
    table = tmp_path / "table.jsonl"
    write_dataset(
        table, [Example(d.id, f"Who repaired the {d.id}?", d, ("Tom",)) for d in documents]
    )
    command = ["train", "confidence", "--out", tmp_path / "out", "--set", f"model={tmp_path}/small"]
    assert "two documents or more" in refusal(
        *command, "--train", EXAMPLES / "val.csv", "--val", table
    )
    assert "calibrated" in zoomqa(*command, "--train", table, "--val", table)[1]
    qa, note = ZoomQA(tmp_path / "out"), Document("d", "Tom repaired the boat.")
    own, other = (qa.ask(f"Who repaired the {thing}?", note) for thing in ("boat", "piano"))
    assert own.confidence > 0.8 > other.confidence

    # Unanswerable questions set the threshold, and the model can be given another reader.
    asked = [Example(d.id, f"Who repaired the {d.id}?", d, ("Tom",)) for d in documents]
    open_ = [Example(f"{d.id}?", "Who sold the piano?", d, ()) for d in documents]
    write_dataset(table, [*asked, *open_])
    command = ["train", "confidence", "--out", tmp_path / "wary", "--set", f"reader={SMALL_READER}"]
    figures = zoomqa(*command, "--train", table, "--val", table, "--unanswerable")[1]
    assert "unanswerable" in figures
    assert SavedModel.load(tmp_path / "wary").reader == SMALL_READER
    assert load_calibration(tmp_path / "wary")[0].threshold > 0.5
    assert ZoomQA(tmp_path / "wary").ask("Who sold the piano?", note).answer is None


def test_a_fit_moves_a_calibration_by_as_much_as_its_questions_are_worth():
    priors = [
        Scorer({"bias": 9, "best_score": 9}, {"bias": 9}, 0.9),
        Scorer({"bias": 4, "doubt": -4}, {"bias": 0, "cause_unstated": -4}, 0.3),
    ]
    fitted = [
        Scorer({"bias": 7, "best_score": 7}, {"bias": 7}, 0.7),
        Scorer({"bias": 0, "doubt": -8, "invented": -4}, {"bias": 4}, 0.5),
    ]
    assert adapted(priors, fitted, 180) == [
        Scorer({"bias": 1, "doubt": -7, "invented": -3}, {"bias": 3, "cause_unstated": -1}, 0.3)
    ]
