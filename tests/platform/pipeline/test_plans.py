"""Requests other than a look-up, with a reader whose choices the test gives."""

import io
import json
import random

import pytest

from support import SMALL_READER, STORY
from zoomqa import Document, Index, Reading, ZoomQA
from zoomqa.documents.scope import Scope
from zoomqa.pipeline.plans.choosing import intent_of
from zoomqa.pipeline.plans.formulas import CHOOSING
from zoomqa.readers.chat import ChatReader

SPEND = Document(
    "spend.md",
    "| Vendor | Team | Amount |\n|-|-|-|\n| Kestrel | IT | 12400 |\n| Marlow | Events | 3100 |\n"
    "| Nimbus | IT | 15800 |\n| Sable | IT | 600 |\n",
)
SHELF = [
    Document("legal/acme.md", "# Acme contract\n\nNotice is 30 days.\n\nWe pay through Stripe."),
    Document("legal/globex.md", "# Globex contract\n\nNotice is 90 days. Staff wear striped hats."),
    Document("hr/cards.md", "# Cards\n\nAsk first.\n\n## Refunds\n\nStripe's fees are kept."),
]


class Scripted(ChatReader):
    """Does any task with `reply`, and answers with the last line that it is shown."""

    calibrations = ()

    def __init__(self, reply=None):
        self.reply, self.tasks, self.questions = reply, [], []

    def perform(self, task, text):
        self.tasks.append(text)
        return self.reply and Reading(self.reply, 0.9)

    def read(self, questions, contexts):
        self.questions += questions
        lines = [[x for x in each.splitlines() if any(map(str.isdigit, x))] for each in contexts]
        return [Reading(own[-1] if own else "") for own in lines]


def asker(reply=None, **options):
    reader = Scripted(reply)
    return ZoomQA(selector="bm25", reader=reader, **options), reader


@pytest.mark.parametrize(
    ("question", "intent", "marked"),
    [
        ("What is the total of Q3 expenses?", "calculation", ["total"]),
        ("Which documents mention Stripe?", "mentions", ["Stripe"]),
        ("what files refer to the data retention rules", "mentions", ["data retention rules"]),
        ("Compare the notice period in Acme and Globex", "comparison", ["Acme", "Globex"]),
        ("Summarise this document", "writing", []),
        ("And for part-time staff?", "follow-up", []),
        ("Which documents do I have to bring to an interview?", "look-up", []),
        ("Why did the first train arrive late?", "look-up", []),
        ("Wie hoch ist die Summe der Ausgaben?", "look-up", []),
    ],
)
def test_the_intent_of_a_request(question, intent, marked):
    found = intent_of(question, in_conversation=True)
    assert (found.name, found.marked(question)) == (intent, marked)


def test_a_total_cites_its_rows_and_says_what_it_did():
    qa, reader = asker("SELECT SUM(amount) FROM t WHERE team = 'IT'")
    answer = qa.ask("How much did IT spend altogether?", SPEND)
    assert answer.answer == "28,800"
    assert answer.explanation == "sum of Amount where Team is IT: 3 rows"
    assert [(e.line, e.supports) for e in answer.evidence] == [(3, True), (5, True), (6, True)]
    assert all(SPEND.text[e.start : e.end] == e.text for e in answer.evidence)
    assert "team: 'IT', 'Events'" in reader.tasks[0]
    assert asker(reader.reply, min_confidence=0.95)[0].ask(answer.question, SPEND).answer is None


@pytest.mark.parametrize("reply", [None, "NONE", "SELECT SUM(amount) / 3 FROM t"])
def test_one_rows_figure_is_never_given_for_a_total(reply):
    answer = asker(reply)[0].ask("What is the total amount?", SPEND)
    assert answer.answer is None
    assert "can't be worked out" in answer.explanation


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What is the total amount?", "31,900"),
        ("What is the total mileage?", None),
        ("Which team has the highest total amount?", None),
        ("What percentage of the total amount is each team's?", None),
    ],
)
def test_a_reader_that_says_no_is_asked_again_if_the_table_has_those_words(question, expected):
    qa, reader = asker()
    reader.perform = lambda task, _: Reading("NONE" if task is CHOOSING else "SUM(amount)")
    assert qa.ask(question, SPEND).answer == expected


@pytest.mark.parametrize(
    ("question", "formula", "expected"),
    [
        ("Which supplier got the largest amount?", "MAX(amount)", "15800 (Nimbus)"),
        ("Which supplier has the largest mileage in the spend sheet?", "MAX(amount)", None),
    ],
)
def test_a_row_may_be_called_by_another_word(question, formula, expected):
    qa, reader = asker()
    reader.perform = lambda task, _: Reading("NONE" if task is CHOOSING else formula)
    assert qa.ask(question, SPEND).answer == expected


@pytest.mark.parametrize(("column", "expected"), [("amount", "IT (28,800)"), ("mileage", None)])
def test_an_unsure_query_counts_only_if_the_table_has_the_questions_words(column, expected):
    qa, reader = asker()
    sql = "SELECT team FROM t GROUP BY team ORDER BY SUM(amount) DESC LIMIT 1"
    reader.perform = lambda *_: Reading(sql, 0.2)
    assert (
        qa.ask(f"Which team has the highest total {column} in the spend?", SPEND).answer == expected
    )


def test_a_cell_is_not_given_for_an_average_that_the_tagger_overlooked():
    rows = (
        "| Factor | Kite | Tern |\n|-|-|-|\n| Speed | 2 | 1 |\n| Help | yes | 3 |\n| Cost | 1 | 2 |"
    )
    question = "What is Kite's average score on the factors that are rated with a number?"
    assert not intent_of(question).spans
    assert asker("NONE")[0].ask(question, Document("a.md", rows)).answer is None


def test_a_question_that_singles_out_one_row_is_looked_up():
    qa, reader = asker(sentences=1)
    assert "3100" in qa.ask("How much was Marlow's amount?", SPEND).answer
    assert not reader.tasks


def test_a_total_that_a_row_or_a_sentence_states_is_looked_up():
    rows = "| Item | 2024 |\n|-|-|\n| Cash | 5 |\n| Stock | 6 |\n| Total assets | 11 |\n"
    qa, reader = asker("SELECT SUM(c_2024) FROM t")
    assert "11" in qa.ask("What is the total of assets?", Document("a.md", rows)).answer
    assert "90" in qa.ask("What is the total fee?", Document("a.md", "It is 90 in all.")).answer
    assert not reader.tasks


@pytest.mark.slow
def test_a_total_over_100000_rows_is_exact(tmp_path):
    cents = random.Random(0).choices(range(10**9), k=100_000)
    rows = (f"V{n},{'AB'[n % 2]},{c // 100}.{c % 100:02}\n" for n, c in enumerate(cents))
    (path := tmp_path / "ledger.csv").write_text("Vendor,Team,Amount\n" + "".join(rows))
    qa = ZoomQA(reader=Scripted("SELECT SUM(amount) FROM t"))
    answer = qa.ask("What is the total amount?", path)
    assert answer.answer == f"{sum(cents) // 100:,}.{sum(cents) % 100:02}"
    assert answer.explanation == "sum of Amount: 100,000 rows; the first 200 are cited"


def test_an_index_is_totalled_and_listed_whole_and_only_where_it_may_be_read(location):
    rows = "".join(f"| V{n} | {n} |\n" for n in range(1, 3001))
    ledger = Document("books/ledger.md", f"| Vendor | Amount |\n|-|-|\n{rows}")
    (index := Index(location)).update(ledger, *SHELF)
    qa, _ = asker("SELECT SUM(amount) FROM t", index=index)
    assert qa.ask("What is the total amount?").answer == "4,501,500"
    question = "Which documents mention Stripe?"
    assert qa.ask(question).answer == "2 documents: hr/cards.md; legal/acme.md"
    assert qa.ask(question, within="legal").answer == "1 document: legal/acme.md"
    qa, _ = asker(index=index.restricted_to(Scope.of_folders(["legal"])))
    assert qa.ask(question).answer == "1 document: legal/acme.md"


def test_each_document_that_mentions_something_is_listed_with_its_place():
    qa, reader = asker()
    answer = qa.ask("Which documents mention Stripe?", *SHELF)
    assert [e.location for e in answer.evidence if e.supports] == [
        "hr/cards.md:7",
        "legal/acme.md:5",
    ]
    assert qa.ask("Which files mention Stripe and refunds?", *SHELF).answer.startswith("1 doc")
    assert qa.ask("Which files mention hats or refunds?", *SHELF).answer.startswith("2 doc")
    missing = qa.ask("Which documents mention PayPal?", *SHELF)
    assert (missing.answer, missing.explanation[:24]) == (None, 'No document has "PayPal"')
    assert not reader.questions


@pytest.mark.parametrize("documents", [SHELF[:2], SHELF, []])
def test_a_comparison_has_evidence_from_each_document(documents, tmp_path):
    Index(tmp_path).update(*SHELF)
    reader = Scripted("How long is the notice?")
    qa = ZoomQA(reader=reader, index=tmp_path, sentences=3)
    answer = qa.ask("Compare the notice in the Acme and Globex contracts", *documents)
    acme, globex = answer.answer.split("; ")
    assert acme.startswith("legal/acme.md: Notice is 30 days")
    assert globex.startswith("legal/globex.md: Notice is 90 days")
    assert {e.document_id for e in answer.evidence if e.supports} == {d.id for d in SHELF[:2]}
    assert reader.questions == ["How long is the notice?"] * 2


@pytest.mark.parametrize(
    ("question", "instead"),
    [
        ("Please summarise these contracts", "Ask for a fact"),
        ("What is the notice period in each contract?", "zoomqa review"),
        ("Compare the notice in Acme, Globex and Cards", "zoomqa review"),
        ("Which documents don't mention Stripe?", "which ones do mention"),
        ("Which documents mention Stripe but not refunds?", "which ones do mention"),
    ],
)
def test_what_is_not_served_is_declined_with_what_can_be_asked(question, instead):
    qa, reader = asker()
    answer = qa.ask(question, *SHELF)
    assert answer.answer is None
    assert instead in answer.explanation
    assert not reader.questions


def test_a_follow_up_is_answered_as_it_was_understood_and_a_new_subject_left_alone():
    qa, reader = asker("How long is the notice at Globex?")
    first = qa.ask("How long is the notice at Acme?", *SHELF)
    second = qa.ask("And at Globex?", *SHELF, earlier=[first])
    assert (second.question, second.understood) == ("And at Globex?", reader.reply)
    assert reader.questions[-1] == reader.reply
    assert first.question in reader.tasks[0]
    other = qa.ask("Who keeps the fees when a card is refunded?", *SHELF, earlier=[first, second])
    assert (other.understood, len(reader.tasks)) == (None, 1)


def test_a_reader_that_can_only_answer_declines_a_follow_up():
    answer = asker()[0].ask("And at Globex?", *SHELF, earlier=["How long is Acme's notice?"])
    assert answer.answer is None
    assert "in full" in answer.explanation


def test_an_interactive_ask_remembers_the_conversation(zoomqa, monkeypatch):
    lines = "Who refused to sell his land?\r\n\nAnd why?\nexit\nWho else?\n"
    monkeypatch.setattr("sys.stdin", io.StringIO(lines))
    status, out, _ = zoomqa("ask", "-i", STORY, "--json", "--reader", SMALL_READER)
    first, second = map(json.loads, out.splitlines())
    assert (status, first["explanation"]) == (0, None)
    assert "follow-up" in second["explanation"]


@pytest.mark.parametrize("name", ["C", "C++", "C#"])
def test_a_mention_of_a_name_keeps_its_sign(name, tmp_path):
    names = {"C": "a.md", "C++": "b.md", "C#": "c.md"}
    Index(tmp_path).update(*(Document(id_, f"We write {own}.") for own, id_ in names.items()))
    answer = asker(index=tmp_path)[0].ask(f"Which documents mention {name}?")
    assert answer.answer == f"1 document: {names[name]}"


MONTHS = (
    "| Item | Jan | Feb | Mar |\n|-|-|-|-|\n| Rent | 500 | 500 | 620 |\n| Fuel | 90 | 140 | 70 |\n"
    "| Total | 590 | 640 | 690 |\n"
)
RATINGS = (
    "| Factor | Weight | Orla | Tern | Kite | Total |\n|-|-|-|-|-|-|\n"
    "| Comfort | 5 | 1 | 3 | 2 | 6 |\n| Safety | 4 | 2 | 2 | 3 | 7 |\n"
)


@pytest.mark.parametrize(
    ("rows", "question", "sql", "expected"),
    [
        (MONTHS, "What does rent add up to?", "SUM(value) WHERE item = 'Rent'", "1,620"),
        (MONTHS, "What does it all add up to?", "SUM(value)", "1,920"),
        (
            MONTHS,
            "Which month had the highest fuel bill?",
            "section WHERE item = 'Fuel' ORDER BY value DESC LIMIT 1",
            "Feb (140)",
        ),
        (RATINGS, "What is the average for comfort?", "AVG(value) WHERE factor = 'Comfort'", "2"),
        (MONTHS, "What is the highest fuel bill?", "MAX(value) WHERE item = 'Fuel'", "140 (Feb)"),
        (MONTHS, "What does rent add up to?", "SUM(value)", None),
        (MONTHS, "What does rent add up to?", "SUM(jan) WHERE item = 'Rent'", None),
        (MONTHS, "What is the highest bill?", "MAX(jan)", None),
        (MONTHS, "What is the average monthly spend?", "AVG(value)", None),
        (MONTHS, "What does January add up to?", "SUM(value)", None),
    ],
)
def test_a_calculation_may_go_across_columns(rows, question, sql, expected):
    answer = asker(f"SELECT {sql}")[0].ask(question, Document("a.md", rows))
    assert answer.answer == expected
    assert len({each.start for each in answer.evidence}) == len(answer.evidence)


def test_a_row_that_the_question_leaves_out_is_not_looked_up():
    qa, _ = asker("SELECT SUM(amount) FROM t WHERE vendor != 'Marlow'")
    assert qa.ask("What is the total amount without Marlow?", SPEND).answer == "28,800"
