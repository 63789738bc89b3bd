"""What a release saved must open, and mean the same, in every later one. Never remake a sample."""

import json
import shutil
from pathlib import Path

import pytest

from support import EchoReader
from zoomqa import Document, EvidenceSelector, Index, Reading, Recogniser, ZoomQA, load_dataset
from zoomqa.core.errors import ZoomQAError
from zoomqa.data.written import caveat_of
from zoomqa.pipeline.confidence import load_calibration, scorer_for
from zoomqa.pipeline.features import reader_features, text_features
from zoomqa.readers.prompts import Prompts
from zoomqa.reviews.grid import Cell, Quotation
from zoomqa.reviews.journal import read_entries
from zoomqa.settings import AllSettings, SelectorSettings
from zoomqa.settings.saved import SavedModel
from zoomqa.training.run import Run, saved_settings
from zoomqa_tuning.ranking import ranked
from zoomqa_tuning.record import Sweep

V1 = Path(__file__).with_name("v1")
V2 = Path(__file__).with_name("v2")
V3 = Path(__file__).with_name("v3")


@pytest.mark.parametrize("version", [V1, V2], ids=["1", "2, with its features in reverse"])
def test_a_model_gives_the_same_scores(version):
    document = Document("d", "Rain fell. The pump stopped. Its filter was blocked. Nobody noticed.")
    answer = ZoomQA(version / "model", reader=EchoReader()).ask("Why did the pump stop?", document)
    # Processors round the int8 encoder differently.
    assert [e.score for e in answer.evidence] == pytest.approx([0.253, 0.34, 0.35, 0.057], abs=0.04)


@pytest.mark.parametrize(
    ("model", "picks"),
    [
        (V2 / "picker", ["Rain fell.", "The pump stopped.", "Its filter was blocked."]),
        (V3 / "model", ["The pump stopped."]),
    ],
    ids="23",
)
def test_a_picker_gives_the_same_picks(model, picks):
    document = Document("d", "Rain fell. The pump stopped. Its filter was blocked. Nobody noticed.")
    evidence = EvidenceSelector(model).select("Why did the pump stop?", document)
    assert [each.text for each in evidence] == picks


def test_a_run_with_settings_that_are_retired_can_be_resumed(tmp_path):
    saved = json.loads((V2 / "picker" / "model.json").read_text())["settings"]
    record = {"format_version": 1, "settings": saved, "data": "", "history": []}
    (tmp_path / "run.json").write_text(json.dumps(record))
    settings = SelectorSettings.as_saved(saved)
    with Run.open(tmp_path, settings, "", resume=True):
        assert (saved["algorithm"], settings.algorithm) == ("replay", "reinforce")
        assert (settings.reward, settings.may_stop) == ("rouge", True)


def test_the_settings_of_a_runs_steps_are_upgraded_too():
    reader = {"own_picks": True, "self_critical": 0.5, "epochs": 1}
    saved = {"selector": {"entropy": 0.1, "reader": "default"}, "reader": reader}
    settings = AllSettings.as_saved(saved)
    assert settings.selector == {"reader": "fast", "metric": "val_rougeL", "word_price": 0.0005}
    assert settings.reader == {"sample_size": 0, "epochs": 1}


def test_only_what_was_saved_is_upgraded():
    assert SelectorSettings.as_saved({}, {"reader": "default"}).reader == "chat"
    with pytest.raises(ZoomQAError, match='unknown setting "entropy"'):
        SelectorSettings.as_saved({}, {"entropy": 0.1})


@pytest.mark.parametrize(("own_picks", "picks"), [(True, 1), (False, 2)])
def test_a_reader_keeps_the_number_of_picks_that_it_learned_from(tmp_path, own_picks, picks):
    shutil.copytree(V3 / "model", tmp_path / "selector")
    settings = {"sample_size": 2, "own_picks": own_picks, "self_critical": 0.5, "draws": 4}
    manifest = {"format_version": 3, "recipe": "reader", "settings": settings}
    (tmp_path / "model.json").write_text(json.dumps(manifest))
    document = Document("d", "Rain fell. The pump stopped. Its filter was blocked. Nobody noticed.")
    assert len(EvidenceSelector(tmp_path).select("Why did the pump stop?", document)) == picks
    assert EvidenceSelector(tmp_path, selector="bm25").select("Why did the pump stop?", document)


@pytest.mark.parametrize(
    ("version", "confidence", "threshold"), [(V1, 0.3913, 0.02), (V2, 0.2680, 0.372)], ids="12"
)
def test_a_calibration_gives_the_same_confidence(version, confidence, threshold):
    matches = ["match", "match_around", "cosine", "coverage_around", "bigrams", "score"]
    support = {f"best_{name}": 0.4 for name in matches}
    context, reading = (
        "The pump failed. Its filter was blocked.",
        Reading("a blocked pump", 0.8, 0.1),
    )
    features = text_features("Why did the pump stop?", reading.text, context, context)
    features |= reader_features(reading) | support
    (calibration,) = load_calibration(version / "confidence")
    assert calibration.confidence(features | {"invented": 1}) < 0.1  # As a rule had it then.
    assert calibration.confidence(features) == pytest.approx(confidence, abs=1e-4)
    assert calibration.threshold == threshold


def test_a_calibration_of_version_3_has_a_scorer_for_the_signs_at_hand():
    context = "The pump failed. Its filter was blocked."
    features = text_features("Why did the pump stop?", "a blocked filter", context, context)
    features |= reader_features(Reading("a blocked filter", 0.8, 0.001, (-0.1, -0.3), 1.0))
    scorer = scorer_for(features, load_calibration(V3 / "confidence"))
    assert (scorer.confidence(features), scorer.threshold) == (
        pytest.approx(0.6113, abs=1e-4),
        0.513,
    )


def test_a_model_that_named_the_default_reader_keeps_the_one_that_it_had(tmp_path):
    manifest = shutil.copytree(V2 / "model", tmp_path / "model") / "model.json"
    manifest.write_text(manifest.read_text().replace("google/flan-t5-base", "default"))
    assert SavedModel.load(manifest.parent).reader == "fast"


def test_a_reader_is_asked_in_the_words_that_it_was_saved_with():
    prompt = Prompts.of(str(V2 / "reader")).text("Who ran?", "Tom ran.")
    assert prompt == 'Tom ran. Who ran? (If the question is unanswerable, say "unanswerable")'


def test_a_run_of_version_1_keeps_its_settings():
    assert SelectorSettings.as_saved(saved_settings(V1 / "model")).warm_start == 6


@pytest.mark.parametrize("bound", [0, 0.5, 1, 6])
def test_an_earlier_theta_is_still_a_bound_on_tf_idf(bound):
    settings = SelectorSettings.as_saved(saved_settings(V1 / "model") | {"theta": bound})
    assert (settings.theta, settings.min_tf_idf) == (None, bound)
    today = settings.with_changes(theta=0.5)
    assert SelectorSettings.as_saved(today.model_dump()) == today


def test_an_earlier_run_of_all_goes_on_with_its_split_and_its_reader(tmp_path):
    saved = {"selector": {"epochs": "1"}, "reader": {}, "confidence": {}, "val_share": 0.2}
    record = {"format_version": 1, "settings": saved, "data": "", "history": []}
    (tmp_path / "run.json").write_text(json.dumps(record))
    with Run.open(tmp_path, settings := AllSettings.as_saved(saved), "", resume=True):
        assert (settings.test_share, settings.selector["reader"]) == (0, "fast")


@pytest.mark.parametrize(
    ("given", "kept"),
    [({"theta": "0.5"}, {"min_tf_idf": "0.5"}), ({"epochs": "1"}, {"epochs": "1"})],
)
def test_an_earlier_run_of_all_resumes_with_its_steps_settings(tmp_path, given, kept):
    saved = {"selector": given, "reader": {}, "confidence": {}, "val_share": 0.2}
    record = {"format_version": 1, "settings": saved, "data": "", "history": []}
    (tmp_path / "run.json").write_text(json.dumps(record))
    settings = AllSettings.as_saved(saved, {"selector": kept})
    with Run.open(tmp_path, settings, "", resume=True):
        assert settings.selector.items() > kept.items()


def test_a_run_of_all_from_this_release_resumes_as_it_began(tmp_path):
    settings = AllSettings(selector={"theta": "0.3", "reader": "default"})
    with Run.open(tmp_path, settings, "", resume=False) as run:
        run.begin()
    with Run.open(tmp_path, settings, "", resume=True):
        assert AllSettings.as_saved(saved_settings(tmp_path)) == settings


def test_written_questions_of_version_1_keep_their_mark_and_their_structure():
    weight, insurer = load_dataset(V1 / "written", unanswerable=True)
    assert (weight.answers, insurer.answers) == (("2 kg",), ())
    assert weight.document.structure.blocks[-1].columns == ("Pump", "Weight")
    assert "model-written, by a-model" in caveat_of(V1 / "written")


def test_a_recogniser_of_version_1_finds_the_same():
    (relation,) = Recogniser.load(V1 / "recogniser").find("The cat hid because the dog barked.")
    assert (relation.cause, relation.effect) == ("the dog barked", "The cat hid")


def test_an_index_of_version_1_answers_and_can_be_added_to(tmp_path):
    index = Index(shutil.copytree(V1 / "index", tmp_path / "index"))
    found = index.causes(["Why did the pump stop?", "なぜ試合は中止された"], theta=0, limit=5)
    assert [(c.cause, c.score) for (c,) in found] == [
        ("the filter was blocked", 1.987628),
        ("大雨が降った", 1.987628),
    ]
    assert "pump" in ZoomQA(reader=EchoReader(), index=index).ask("Why did the pump stop?").answer
    index.update(Document("other", "A new pump came."))
    assert {p.document_id for p in index.passages(["pump"], limit=5)[0]} == {"note", "other"}


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.parametrize("version", [V2, V3], ids="23")
def test_an_index_keeps_its_structure(tmp_path, version, upgraded):
    index = Index(shutil.copytree(version / "index", tmp_path / "index"))
    if upgraded:
        index.update(Document("other", "Snow fell."))
    qa = ZoomQA(selector="bm25", reader=EchoReader(), sentences=1, index=index)
    answer = qa.ask("What does the Tern weigh?")
    assert answer.answer == "Pumps: Tern in Power is 25 W. Tern in Weight is 2 kg."
    assert answer.evidence[0].location == "pumps.md:5"


def test_an_index_of_version_3_keeps_its_tags():
    (found,) = Index(V3 / "index").passages(
        ["Tern"], limit=5, within="pumps.md", meta={"year": 2020}
    )
    assert [passage.document_id for passage in found] == ["pumps.md"]


@pytest.mark.parametrize("recipe", ["why", "conznet"])
def test_a_network_of_version_1_gives_the_same_answer(recipe):
    document = Document("d", "The hen slept. The fox hid because of zvrklm.")
    answer = ZoomQA(V1 / recipe).ask("Why was the fox hidden?", document)
    assert (answer.answer, answer.confidence) == ("of zvrklm", pytest.approx(1, abs=0.01))


def test_a_sweep_of_version_1_finds_its_trials():
    standings = ranked(Sweep.load(V1 / "sweep"))
    assert [each.trial.choice["learning_rate"] for each in standings] == [0.02, 1e-5]
    assert [len(each.history) for each in standings] == [2, 2]


def test_a_journal_of_version_1_gives_its_cells():
    notice, law = read_entries(V1 / "journal" / "cells.jsonl").values()
    quotation = Quotation("The notice is 30 days.", "page 2 (Term)")
    assert notice.cell == Cell("30 days", 0.91, (quotation,))
    assert notice.warnings == ("page 3 is a scan",)
    assert law.cell == Cell(None, 0.2, withheld="Ohio")


def test_feedback_of_version_1_finds_its_passages_again():
    table = "| Pump | Weight |\n| - | - |\n| Tern | 2 kg |\n"
    text = f"# Pumps\n\n{table}\nThe filter was blocked.\n"
    examples = load_dataset(V1 / "feedback", holder=lambda name: Document(name, text))
    assert {(e.kind, e.answers, text[slice(*e.evidence[0])]) for e in examples} == {
        ("marked right", ("the filter",), "The filter was blocked."),
        ("corrected", ("2 kg",), "Tern | 2 kg"),
    }
