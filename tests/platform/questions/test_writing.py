"""`zoomqa questions`, with a stand-in for the chat model."""

import json
import logging
import stat
import subprocess
import threading

import docx
import pytest

from support import SMALL_CHAT_MODEL, ZOOMQA, write_lines
from writer import FILLER, Writer, good_questions, write_documents
from zoomqa import Document, ZoomQA, load_dataset
from zoomqa.data.examples import Example
from zoomqa.data.written import save_written
from zoomqa.documents.reading.sources import read_documents
from zoomqa.documents.splitting.passage import Passage
from zoomqa.questions.passages import spread_passages
from zoomqa.questions.prompt import pairs_in
from zoomqa.questions.tally import Tally
from zoomqa.questions.writing import Job, Question, Written, fault_of, write_about


@pytest.fixture
def folder(tmp_path):
    return write_documents(tmp_path / "documents", 2)


def written(out):
    return [(e.question, e.answers) for e in load_dataset(out, unanswerable=True)]


def test_it_gives_a_data_set_that_a_person_edits_and_eval_marks(zoomqa, refusal, folder):
    out, writer = folder / "set", Writer()
    with writer.served() as reader:
        command = ["questions", folder, "--out", out, "--reader", reader, "--count", 10]
        status, printed, logged = zoomqa(*command)
        assert (status, printed, len(writer.passages)) == (0, "", 4)
        assert "3 of 10 questions; at" in logged.splitlines()[1]
        assert "every one has an answer" not in logged
        examples = load_dataset(out, unanswerable=True)
        assert [bool(example.answers) for example in examples] == [True] * 8 + [False] * 2
        assert len({example.document for example in examples}) == 2
        first = examples[0]
        assert first.answers[0] == f"so {first.answers[1]}"  # The reader's is taught.
        assert first.document.text[slice(*first.evidence[0])].endswith(" kg.")
        assert stat.S_IMODE(out.stat().st_mode) == 0o700

        own = {"question": "Who signs?", "answers": ["staff"], "document_id": first.document.id}
        rows = [*map(json.loads, (out / "questions.jsonl").read_text().splitlines())]
        write_lines(out / "questions.jsonl", [own, *rows[:2]])
        assert "someone's edits" in refusal(*command)
        scoring = ["--reader", reader, "--selector", "bm25", "--min-confidence", 0]
        report = json.loads(zoomqa("eval", out, *scoring, "--json")[1])
        assert report["metrics"]["rougeL"]["value"] == pytest.approx(66.67)
        assert reader in report["model_written"]
        assert "model-written" in zoomqa("eval", out / "questions.jsonl", *scoring)[1]


def test_it_keeps_only_what_the_reader_bears_out(zoomqa, tmp_path):
    def questions(machine, weight, place):
        other = machine.replace("pump", "boiler") if "pump" in machine else "Tern pump"
        return [
            (f"How heavy is the {other}?", "Not stated"),  # Another passage has it.
            (f"How heavy is the {machine}?", weight),
            (f"And how heavy is that {machine}?", weight),
            (f"What does the {machine} weigh?", "5 kg"),
            (f"Where is the {machine} whose faults are reported at the front desk?", place),
            (f"Who made the {machine}?", "Orla Fleet"),
        ]

    folder = write_documents(tmp_path / "documents", 1, {"pump": "cellar", "boiler": "attic"})
    with Writer(questions).served() as reader:
        logged = zoomqa("questions", folder, "--out", tmp_path / "set", "--reader", reader)[2]
    assert sorted(written(tmp_path / "set")) == [
        ("How heavy is the Tern boiler?", ("so the book says 101 kg", "101 kg")),
        ("How heavy is the Tern pump?", ("so the book says 100 kg", "100 kg")),
    ]
    for cause in ("otherwise 4", "repeated 2", "copies the text 2", "after all 1", "fewer than"):
        assert cause in logged
    assert "every one has an answer" in logged


@pytest.mark.parametrize(
    ("question", "fault"),
    [
        ("When do the vans get checked?", ""),
        ("What does the passage say about vans?", "points at the text"),
        ("Are vans serviced in June?", "holds its answer"),
        ("When are vans leased from Orla Fleet serviced?", "copies the text"),
        ("What is it?", "no subject"),
    ],
)
def test_a_question_is_one_that_someone_without_the_passage_could_ask(question, fault):
    excerpt = "Vans leased from Orla Fleet are serviced in June."
    assert fault_of(question, "in June", excerpt) == fault


def test_replies_are_taken_as_models_write_them():
    reply = "Sure!\n1. **Q:** Who?\r\n**A:** Q: Ann\n\nQuestion 2: Lost?\nQ3: Why?\nAnswer: rain"
    assert pairs_in(reply) == [("Who?", "Q: Ann"), ("Why?", "rain")]
    reply = "**Unanswered:** Who paid?\nQ: Who?\nA: Ann"
    assert pairs_in(reply) == [("Who paid?", "Not stated"), ("Who?", "Ann")]


def test_a_long_document_does_not_crowd_out_the_rest_and_a_copy_adds_nothing():
    long = Document("long", "\n\n".join(f"Part {n}. {FILLER} {FILLER}" for n in range(30)))
    short = [Document(name, f"{name[0]} is here. {FILLER}") for name in ("A", "B", "A copy")]
    order = [passage.document.id[0] for passage in spread_passages([long, *short])]
    assert (sorted(order[:3]), order[3:]) == (["A", "B", "l"], ["l"] * 29)


def test_the_time_is_told_from_the_pace_the_yield_and_the_workers(caplog):
    tally = Tally(count=100, most_passages=200, workers=2)
    with caplog.at_level(logging.INFO, "zoomqa"):
        for number in range(4):
            tally.add(Written("", (Question(f"Who is {number}?"),), 60), Document("d", "Text."))
            tally.report(passages_done_before=4)
    # With the prior, 10 questions come of 8 passages. So 96 take 77 passages, at 30 s each.
    assert caplog.messages == [
        "4 of 100 questions; at 30.0 s a passage, the rest will take about 39 min"
    ]


def test_documents_keep_their_structure_until_they_are_edited(tmp_path):
    word = docx.Document()
    word.add_heading("Pumps")
    table = word.add_table(2, 2)
    for number, text in enumerate(["Pump", "Weight", "Tern", "2 kg"]):
        table.cell(*divmod(number, 2)).text = text
    word.save(tmp_path / "pumps.docx")
    (document,), out = read_documents(tmp_path / "pumps.docx"), tmp_path / "set"
    save_written(out, [Example("1", "How heavy?", document, ("2 kg",))], "m", {})
    loaded = load_dataset(out)[0].document
    assert (loaded, loaded.landmarks) == (document, document.landmarks)
    assert loaded.structure == document.structure is not None
    file = out / "documents.jsonl"
    file.write_text(file.read_text().replace("Tern", "Arctic tern"))
    assert load_dataset(out)[0].document.structure is None


@pytest.mark.slow
def test_a_killed_run_goes_on_and_asks_nothing_twice(zoomqa, folder, tmp_path):
    reached, killed = threading.Event(), threading.Event()

    def hang_on_the_third():
        if len(writer.passages) == 2 and not killed.is_set():
            reached.set()
            killed.wait()
            return 500, {}
        return None

    writer = Writer(before=hang_on_the_third)
    with writer.served() as reader:
        command = ["questions", folder, "--reader", reader, "--count", "12", "--out"]
        with subprocess.Popen([*ZOOMQA, *command, tmp_path / "set"]) as run:
            reached.wait(120)
            run.kill()
        killed.set()
        assert "earlier run, which read 2 passages" in zoomqa(*command, tmp_path / "set")[2]
        assert len(set(writer.passages)) == len(writer.passages) == 5
        zoomqa(*command, tmp_path / "whole")
    assert written(tmp_path / "set") == written(tmp_path / "whole")
    assert not list((tmp_path / "set").glob(".*"))


@pytest.mark.slow
def test_a_passage_that_is_too_long_costs_those_beside_it_nothing():
    qa = ZoomQA(reader=SMALL_CHAT_MODEL, selector="bm25")
    short = Passage.whole(Document("note", FILLER)).regions()
    jobs = [Job("first", short, None), Job("long", short * 200, None), Job("last", short[1:], None)]
    refused = {
        each.key: each.questions[0].fault == "passage refused" for each in write_about(qa, jobs)
    }
    assert refused == {"first": False, "long": True, "last": False}


def test_ray_data_writes_the_same_questions(ray_cluster, zoomqa, folder, tmp_path):
    with Writer(lambda *facts: good_questions(*facts)[:2]).served() as reader:
        command = ["questions", folder, "--reader", reader, "--count", 5, "--out"]
        assert zoomqa(*command, tmp_path / "ray", "--workers", 1)[0] == 0
        zoomqa(*command, tmp_path / "here")
    assert written(tmp_path / "ray") == written(tmp_path / "here")


def test_a_writer_that_is_no_good_is_given_up_and_may_try_again(zoomqa, tmp_path):
    folder, writer = write_documents(tmp_path / "documents", 5), Writer(lambda *facts: [])
    with writer.served() as reader:
        command = ["questions", folder, "--out", tmp_path / "set", "--reader", reader]
        status, _, logged = zoomqa(*command)
        assert (status, len(writer.passages)) == (1, 12)
        assert "no question worth keeping" in logged.splitlines()[-1]
        writer.questions = good_questions
        assert zoomqa(*command, "--count", 2)[0] == 0


def test_bad_input_gets_one_line(refusal, folder, tmp_path):
    out = ["--out", tmp_path / "set"]
    assert "can only answer" in refusal("questions", folder, *out, "--reader", "fast")
    assert "zoomqa questions" in refusal("eval", folder)
    (note := tmp_path / "note.txt").write_text("Too short.")
    assert "no passage" in refusal("questions", note, *out)
    (folder / ".sheet.xlsx.journal").mkdir()  # A review's, and no sign that the folder is ours.
    assert "is in use" in refusal("questions", note, "--out", folder)
