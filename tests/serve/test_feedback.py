"""Recording, feedback and corrections over HTTP, and who may see which."""

import stat
import time
from pathlib import Path

import pytest

from in_process import client_of, grant
from serving import KEY
from support import SMALL_READER
from zoomqa import Document, Index, Reading, ZoomQAError, load_dataset
from zoomqa.data.feedback import store
from zoomqa.readers.seq2seq import Seq2SeqReader
from zoomqa_serve.app import build

QUESTION = "How many days of leave do full-time staff get?"
PASSAGE = "Full-time staff get 25 days."
LEAVE = f"# Handbook\n\n## 1. Leave\n\n{PASSAGE} Part-time staff get 12 days.\n"
PAY = "# Pay\n\nThe severance of Bob is 9,000 marzipan.\n"
TOTAL = "What is the total amount?"
SPEND = "The costs are below.\n\n| Vendor | Amount |\n|-|-|\n| Kestrel | 12 |\n| Marlow | 3 |\n"


class Office:
    """Ann reads the handbook, and Bob HR's folder too. Hal owns the first, and Hera the second."""

    def __init__(self, index="index", **settings):
        self.call = client_of(index, access="access.yaml", **settings)

    def ask(self, key="ann", question=QUESTION, **fields):
        return self.call(key, "POST", "answer", {"question": question, **fields}).json()

    def mark(self, key, given, verdict="wrong", **fields):
        return self.call(key, "POST", "feedback", {"id": given["id"], "verdict": verdict} | fields)

    def accept(self, key="hal", question=QUESTION, evidence=None, **fields):
        body = {"question": question, "answer": "25 days, with bank holidays on top"} | fields
        return self.call(key, "POST", "corrections", body | {"evidence": evidence or place()})

    def listed(self, key, name="asked"):
        return self.call(key, "GET", "feedback", list=name).json()["records"]

    def questions(self, key, name="asked"):
        return [record["question"] for record in self.listed(key, name)]


def place(name="handbook/leave.md", text="25 days"):
    start = Path(name).read_text().index(text)
    return {"document_id": name, "start": start, "end": start + len(text)}


def save(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text)
    Index("index").update(name)


def stored():
    return "".join(path.read_text() for path in Path("feedback").rglob("*") if path.is_file())


@pytest.fixture
def office(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("handbook/leave.md", LEAVE)
    save("hr/pay.md", PAY)
    both = ["handbook", "hr"]
    people = {"ann": {"read": "handbook"}, "bob": {"read": both}, "cy": {"read": "hr"}}
    grant(**people, hal={"change": "handbook"}, hera={"change": "hr"}, boss={"change": both})
    return Office(feedback="feedback")


def test_nothing_is_recorded_without_a_folder_nor_about_a_persons_own_documents(office):
    plain = Office()
    assert "id" not in plain.ask()
    assert plain.call("boss", "GET", "feedback").status_code == 404
    assert "id" not in office.ask(documents=[{"text": "Staff get 3 days."}])
    assert "staff" not in stored()
    with pytest.raises(ZoomQAError, match="feedback needs an index"):
        build({"feedback": "feedback", "allow_anonymous": True})


def test_from_a_wrong_answer_to_a_correction_and_a_data_set(office):
    answer = office.ask()
    marked = office.mark("ann", answer, answer="25 days", evidence=place()).json()
    assert marked["evidence"]["text"] == PASSAGE
    assert "correction" not in office.ask()  # No owner has accepted it.
    (record,) = office.listed("hal", "wrong")
    assert (record["ids"], record["mark"]) == ([answer["id"]], marked)
    assert office.accept(id=answer["id"], answer="25 days").status_code == 200
    assert office.listed("hal", "wrong") == []

    corrected = office.ask("bob", "how many days of leave do the full time staff get")
    assert (corrected["answer"], corrected["correction"]["question"]) == ("25 days", QUESTION)
    (evidence,), span = corrected["evidence"], corrected["span"]
    assert LEAVE[evidence["start"] : evidence["end"]] == evidence["text"] == PASSAGE
    assert (evidence["supports"], LEAVE[span["start"] : span["end"]]) == (True, "25 days")
    other = office.ask(question="How many days of leave do part-time staff get?")
    assert "correction" not in other
    assert office.mark("ann", other, "right").status_code == 200
    assert [len(record["ids"]) for record in office.listed("boss")] == [2, 1, 1]

    for holder in (None, Index("index").document):
        examples = {each.kind: each for each in load_dataset("feedback", holder=holder)}
        assert examples["marked right"].answers == (other["answer"],)
        example = examples["corrected"]
        ((start, end),) = example.evidence
        assert (example.answers, example.document.text[start:end]) == (("25 days",), PASSAGE)


def test_on_opensearch_a_correction_is_made_hidden_trained_on_and_lapses(
    office, opensearch_location
):
    (index := Index(opensearch_location)).update("handbook", "hr")
    office = Office(opensearch_location, feedback="feedback")
    answer = office.ask()
    assert office.mark("ann", answer, evidence=place()).json()["evidence"]["text"] == PASSAGE
    assert (office.questions("hal", "wrong"), office.questions("hera")) == ([QUESTION], [])
    assert office.accept(id=answer["id"], answer="25 days").status_code == 200
    assert ["correction" in office.ask(key) for key in ("bob", "cy")] == [True, False]
    (example,) = load_dataset("feedback", holder=index.document)
    assert [example.document.text[start:end] for start, end in example.evidence] == [PASSAGE]
    Path("handbook/leave.md").write_text(LEAVE.replace("25", "28"))
    index.update("handbook")
    assert "correction" not in office.ask()


def test_a_doubtful_rewording_gets_the_correction_only_if_the_reader_agrees(office, reply):
    office.accept()
    reworded = "What's the leave allowance for full-time staff?"
    assert "correction" not in office.ask(question=reworded)  # This reader can't say.
    for text in ("Same", "Different"):
        reply(text)
        assert ("correction" in office.ask(question=reworded)) == (text == "Same")


def test_feedback_is_for_ones_own_answers_and_with_evidence_that_one_may_read(office):
    answer = office.ask()
    assert {office.mark(key, answer).status_code for key in ("bob", "hal", KEY)} == {404}
    assert office.mark("ann", {"id": "../feedback"}).status_code == 404
    hidden = office.mark("ann", answer, evidence=place("hr/pay.md", "9,000"))
    Index("index").remove("hr/pay.md")
    assert hidden.json() == office.mark("ann", answer, evidence=place("hr/pay.md", "9,000")).json()
    for fields in (
        {"answer": " "},
        {"verdict": "right", "answer": "25"},
        {"evidence": place(text="Leave")},
        {"evidence": place() | {"text": "26 days"}},
    ):
        assert office.mark("ann", answer, **fields).status_code == 422


def test_a_record_is_shown_only_to_the_owners_of_all_that_it_is_about(office):
    answer = office.ask()
    office.ask("bob", mixed := "What are the severance of Bob and the leave of staff?")
    refused = office.ask("bob", unknown := "Xylophones?")
    assert refused["answer"] is None
    office.ask(KEY, "Zithers?")  # That key reads more than anyone owns.
    assert (office.questions("hal"), office.questions("hera")) == ([QUESTION], [])
    assert office.questions("boss") == [unknown, mixed, QUESTION]
    assert office.questions("boss", "refused") == [unknown]
    for route in ("feedback", "corrections"):
        assert {office.call(key, "GET", route).status_code for key in ("bob", KEY)} == {403}
    assert len(Office(feedback="feedback", allow_corrections=True).listed(KEY)) == 4

    office.mark("bob", refused, evidence=place())
    assert office.questions("hal", "wrong") == [unknown]
    office.mark("ann", answer, answer="Ask HR")
    assert office.call("hera", "DELETE", "feedback", id=answer["id"]).json() == {"deleted": 0}
    pay = place("hr/pay.md", "9,000")
    assert office.accept("hera", evidence=pay, id=answer["id"]).status_code == 404


def test_accepting_needs_the_folder_and_no_one_else_can_tell(office):
    question, pay = "What is the severance of Bob?", place("hr/pay.md", "9,000")
    grant(ann={"read": "handbook"}, hal={"read": "hr", "change": "handbook"}, hera={"change": "hr"})
    assert {office.accept(key, question, pay).status_code for key in ("ann", "hal")} == {403}
    before = office.ask("ann", question)
    id_ = office.accept("hera", question, pay).json()["id"]
    assert office.ask("ann", question) | {"id": ""} == before | {"id": ""}
    assert "correction" in office.ask("hal", question)
    assert office.call("hal", "GET", "corrections").json() == {"total": 0, "corrections": []}
    assert office.call("hal", "DELETE", "corrections", id=id_).json() == {"deleted": 0}
    assert office.call("hera", "DELETE", "corrections", id=id_).json() == {"deleted": 1}
    assert "correction" not in office.ask("hal", question)


def test_a_correction_keeps_to_the_filters(office):
    Index("index").update(Document("handbook/note", "Staff get leave.", meta={"kind": "note"}))
    office.accept()
    assert "correction" in office.ask("bob", within=["handbook"])
    assert "correction" not in office.ask("bob", within=["hr"])
    assert "correction" not in office.ask("bob", meta={"kind": "note"})


def test_a_correction_follows_its_passage_and_lapses_with_it(office):
    office.accept()
    edited = LEAVE.replace("## 1.", "## 1. Hours\n\nWe open at nine.\n\n## 2.").replace("12", "13")
    save("handbook/leave.md", edited)
    assert office.ask()["evidence"][0]["start"] == edited.index(PASSAGE)
    assert "correction" in office.ask()
    for lapsing in (LEAVE.replace("25", "28"), LEAVE.replace("Leave", "Sick leave")):
        save("handbook/leave.md", lapsing)
        assert "correction" not in office.ask()
    assert office.call("hal", "GET", "corrections").json()["corrections"][0]["evidence"] is None
    with pytest.raises(ZoomQAError, match="holds no correction"):
        load_dataset("feedback")
    Index("index").update(Document("handbook/leave.md", LEAVE), replace=True)  # Not that file.
    assert "correction" not in office.ask()
    Index("index").remove("handbook/leave.md")
    assert "correction" not in office.ask("bob")


def test_a_correction_of_an_old_version_gives_way_to_the_new_one(office):
    def edition(year):
        return f"# Travel policy {year}\n\nEffective 1 January {year}.\n\nThe meal limit is {year}."

    question = "What is the meal limit?"
    save(old := "handbook/travel-2023.md", edition(2023))
    office.accept(question=question, evidence=place(old, "meal limit"))
    assert "correction" in office.ask(question=question)
    save("handbook/travel-2024.md", edition(2024))
    assert "correction" not in office.ask(question=question)


@pytest.fixture
def reply(monkeypatch):
    """Sets what the reader says to any task."""
    return lambda text: monkeypatch.setattr(Seq2SeqReader, "perform", lambda *_: Reading(text))


@pytest.mark.parametrize("evidence", ["Kestrel", "The costs"])
def test_a_correction_of_a_total_lapses_with_any_row(office, evidence):
    save(name := "handbook/spend.md", SPEND)
    office.accept(question=TOTAL, answer="15", evidence=place(name, evidence))
    for text, stands in (
        (SPEND + "| Sable | 6 |\n", False),
        (SPEND.replace("| 3 |", "| 4 |"), False),
        (SPEND + "\nAsk Ida about them.\n", True),
    ):
        save(name, text)
        assert ("correction" in office.ask(question=TOTAL)) == stands


def test_a_total_is_recorded_with_how_it_was_made_and_is_not_trained_on(office, reply):
    save(name := "handbook/spend.md", SPEND + "".join(f"| V{n} | 1 |\n" for n in range(250)))
    reply("SELECT SUM(amount) FROM t")
    office.mark("ann", office.ask(question=TOTAL), "right")
    (record,) = office.listed("hal", "right")
    assert (record["answer"], record["explanation"][:13]) == ("265", "sum of Amount")
    last = {key: record["evidence"][199][key] for key in ("document_id", "start", "end", "text")}
    office.accept(question=TOTAL, answer="266", evidence=last)
    office.mark("ann", corrected := office.ask(question=TOTAL), "right")
    assert corrected["answer"] == "266"
    reply("Same")
    assert "correction" not in office.ask(question="What is the average amount?")
    office.accept(question="How much was Marlow paid?", answer="3", evidence=place(name, "Marlow"))
    assert [example.answers for example in load_dataset("feedback")] == [("3",)]


@pytest.mark.parametrize(
    ("question", "owners"),
    [
        ("Which documents mention days?", ["boss"]),
        ("Compare the notice in the Acme and Globex contracts", ["hal", "boss"]),
    ],
)
def test_an_answer_from_many_documents_is_not_corrected_or_trained_on(
    office, reply, question, owners
):
    for name, days in (("Acme", 30), ("Globex", 90)):
        save(f"handbook/{name}.md", f"# {name} contract\n\nNotice is {days} days.")
    reply("How long is the notice?")
    answer = office.ask("bob", question)
    assert answer["answer"].count(".md") > 1
    assert office.mark("bob", answer, "right").status_code == 200
    assert [key for key in ("hal", "hera", "boss") if office.listed(key)] == owners
    assert "can't be corrected" in office.accept("boss", question, id=answer["id"]).text
    with pytest.raises(ZoomQAError, match="holds no correction"):
        load_dataset("feedback")


def test_a_bare_follow_up_neither_takes_nor_gets_a_correction(office, reply):
    bare, whole = "And for part-time staff?", "What is the leave for part-time staff?"
    assert "write it out in full" in office.accept(question=bare).text
    office.mark("ann", office.ask(question=bare), "right")
    office.accept(question=whole)
    assert [example.question for example in load_dataset("feedback")] == [whole]
    earlier = [{"question": QUESTION}]
    assert "in full" in office.ask(question=bare, earlier=earlier)["explanation"]
    reply("Same")
    assert "correction" not in office.ask(question=bare)
    reply(whole)
    assert "correction" in office.ask(question=bare, earlier=earlier)


def test_deleting_and_expiry_leave_no_text_and_spare_a_correction(office, monkeypatch):
    first, second, third = (office.ask(question=f"What leave does {n} get?") for n in "XYZ")
    office.mark("ann", first, answer="quokka")
    office.mark("ann", second, answer="numbat")
    office.accept(id=second["id"], answer="numbat")
    Path("feedback/marks", f".0a.{first['id']}.json").write_text("quokka")  # As a kill leaves it.
    for key, answer in (("ann", first), ("hal", second)):
        assert office.call(key, "DELETE", "feedback", id=answer["id"]).json() == {"deleted": 1}
    assert not any(word in stored() for word in ("does X", "does Y", "quokka", "numbat", "ann"))

    office.mark("ann", third, answer="axolotl")
    office.accept(id=third["id"])
    modes = {stat.S_IMODE(path.stat().st_mode) for path in Path("feedback").glob("*/*")}
    assert (modes, stat.S_IMODE(Path("feedback").stat().st_mode)) == ({0o600}, 0o700)
    later = time.time() + (store.KEPT_DAYS + 1) * 24 * 3600
    monkeypatch.setattr(store.time, "time", lambda: later)
    assert (office.listed("hal"), office.mark("ann", third).status_code) == ([], 404)
    store.FeedbackStore(Path("feedback")).sweep()
    assert not any(word in stored() for word in ("does Z", "axolotl"))
    assert "correction" in office.ask()


def test_replicas_share_the_folder_and_a_fault_in_it_costs_no_answer(office):
    other = Office(feedback="feedback")
    answer = office.ask()
    assert other.mark("ann", answer).status_code == other.accept().status_code == 200
    Path("feedback/corrections", f"{store.new_id()}.json").write_text("{")
    assert "correction" in office.ask()
    Path("feedback/questions").rename("moved")
    Path("feedback/questions").touch()
    unrecorded = office.ask()
    assert ("id" in unrecorded, "correction" in unrecorded) == (False, True)
    assert "could not be recorded" in unrecorded["warnings"][0]
    with pytest.raises(ZoomQAError, match="holds something else"):
        Office(feedback="handbook")


def test_eval_takes_the_folder(office, zoomqa):
    office.accept(answer="25 days")
    options = ["--reader", SMALL_READER, "--selector", "bm25", "--min-confidence", 0, "--json"]
    for more in ([], ["--index", "index", "--retrieve"]):
        status, out, _ = zoomqa("eval", "feedback", *options, *more)
        assert (status, '"questions": 1' in out) == (0, True)
