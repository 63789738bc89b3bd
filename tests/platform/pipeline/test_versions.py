"""Which of several versions is read, and what is said where documents disagree."""

import os
import re

import pytest

from files import saved
from support import EchoReader
from zoomqa import Document, EvidenceSelector, Index, Reading, ZoomQA
from zoomqa.cli.display import show_answer
from zoomqa.documents.scope import Scope
from zoomqa.documents.showing.excerpts import excerpts_of

QUESTION = "What is the meal allowance?"


class FirstAmount(EchoReader):
    """It is shown what a chat model is, and answers with the first amount."""

    def context(self, regions, question):
        return excerpts_of(regions)

    def read(self, questions, contexts):
        super().read(questions, contexts)
        return [Reading("".join(re.findall(r"\$\d+", context)[:1])) for context in contexts]


def document(description, amount):
    """From "path: title / first line / ...". The nth has an allowance of $n."""
    path, _, opening = description.partition(": ")
    title = opening.replace(" / ", "\n\n") or "Travel policy"
    return Document(path, f"# {title}\n\n## Meals\n\nThe meal allowance is ${amount} a day.")


def documents(*descriptions):
    return [document(each, number) for number, each in enumerate(descriptions, start=1)]


def read(question, *sources, **options):
    evidence = EvidenceSelector(selector="all", **options).select(question, *sources)
    return sorted(int(amount) for e in evidence for amount in re.findall(r"\$(\d+)", e.text))


def ask(question, *sources, **options):
    reader = FirstAmount()
    return ZoomQA(selector="all", reader=reader, **options).ask(question, *sources), reader.calls


@pytest.mark.parametrize(
    ("other", "current"),
    [
        ("a.md: Travel policy 2022 (superseded)", "b.md: Travel policy 2025"),
        ("a.md: Travel policy / This policy has been withdrawn.", "b.md"),
        ("a.md: Old travel policy", "b.md"),
        ("travel_old.md", "travel.md"),
        ("archive/travel.md", "hr/travel.md"),
        ("hr/z_archive/travel.md", "hr/travel.md"),
        ("a.md: Expenses (valid until 31 May 2022)", "b.md: Expenses (valid from 1 June 2022)"),
        ("a.md: Expenses / Document HR-12, issue 1", "b.md: Expenses / Document HR-12, issue 2"),
        (
            "a.md: Travel policy / Approved by the Board on 1 April 2022.",
            "b.md: Travel policy / The policy came into force on 1 April 2025.",
        ),
        ("2021/travel.md", "2024/travel.md"),
        ("travel-policy-2021.md", "travel-policy-2024.md"),
        ("a.md: Expenses, version 2.9", "b.md: Expenses, version 2.10"),
        ("travel-v1.md", "travel-v2.md: Travel and expenses policy"),
        ("a.md: Expenses / Effective 3 May 2021", "b.md: Expenses / Effective 01/09/2024"),
        (
            "a.md: Travel policy / Updated May 2021 / Owner: Jo Park",
            "b.md: Travel policy / Updated June 2021 / Owner: Al Reyes",
        ),
        ("a.md: Travel policy v3 (draft)", "b.md: Travel policy v2"),
        ("a.md: Travel policy v3 / Effective 1 July 2099", "b.md: Travel policy v2"),
        ("a.md: Travel policy 2021 (current)", "b.md: Travel policy 2024"),
        ("a.md: Travel policy 2021", "b.md: Expenses rules / This replaces the Travel policy."),
        ("a.md", "b.md: Travel policy / This policy supersedes all previous versions."),
        ("a.md: Annual report 2023 (draft)", "b.md: Annual report 2023"),
        (
            "a.md: Services agreement v1 / This agreement is between Orla and Acme Ltd.",
            "b.md: Services agreement v2 / This agreement is between Orla and Acme Ltd.",
        ),
    ],
)
def test_the_current_version_is_read_whichever_comes_first(other, current):
    both = documents(other, current)
    assert read(QUESTION, *both) == read(QUESTION, *both[::-1]) == [2]


@pytest.mark.parametrize(
    "pair",
    [
        ("acme.md: Services agreement v1", "globex.md: Services agreement v2"),
        (
            "1.md: Services agreement v1 (archived) / This is made between Orla and Acme Ltd.",
            "2.md: Services agreement v2 / This is made between Orla and Globex Inc.",
        ),
        ("1.md: Lease / Effective 1 May 2021", "2.md: Lease / Effective 1 May 2024"),
        ("archive/1.md: Board minutes, May 2024", "2.md: Board minutes, June 2024 (final)"),
        ("1.md: Policy committee minutes 2023", "2.md: Policy committee minutes 2024"),
        ("1.md: Invoice / Date: 1 May 2024", "2.md: Invoice / Date: 1 June 2024"),
        ("archive/1.md: Annual report 2022", "2.md: Annual report 2023"),
        ("archive/1.md: Offsite 2022", "2.md: Offsite 2023"),
        ("uk/travel.md: Travel policy 2021", "de/travel.md: Travel policy 2024"),
        ("travel.md: Travel policy 2021", "germany/travel.md: Travel policy 2024"),
        ("1.md: US travel policy v1", "2.md: Travel policy v2"),
        (
            "1.md: Travel policy v1 / It applies to staff in France.",
            "2.md: Travel policy v2 / It applies to staff in Spain.",
        ),
        ("1.md: Travel policy", "2.md: Update / This replaces section 4 of the Travel policy."),
        ("1.md: Memo (draft) / Subject: Lisbon", "2.md: Memo / Subject: Oslo"),
        ("1.md: Travel policy v2 / Effective 2021", "2.md: Travel policy v1 / Effective 2024"),
        ("1.md: Travel policy v1 / Acme Ltd", "2.md: Travel policy v2 / Globex Inc"),
        ("1.md: Supply contract v1 / Acme sells.", "2.md: Supply contract v2 / Globex sells."),
        ("1.md: Invoice (draft) / Invoice no: 17", "2.md: Invoice / Invoice no: 18"),
        ("1.md: Release notes v1.0", "2.md: Release notes v2.0"),
        ("site-1/rules.md: Site rules 2022", "site-2/rules.md: Site rules 2024"),
        ("1.md", "2.md"),
    ],
)
def test_lookalikes_and_versions_in_no_plain_order_are_all_read(pair):
    assert read(QUESTION, *documents(*pair)) == [1, 2]


HISTORY = documents(
    "a.md: Travel policy / Version 1, effective 1 January 2019",
    "b.md: Travel policy / Version 2, effective 1 July 2022",
    "c.md: Travel policy / Version 3, effective 1 March 2025",
    "d.md: Travel policy / Version 4, effective 1 January 2099",
    "e.md: Travel policy / Version 5 (draft)",
)


@pytest.mark.parametrize(
    ("question", "amounts"),
    [
        ("What is the current meal allowance?", [3]),
        ("What is the meal allowance under v1?", [1]),
        ("What does the 2022 policy allow for meals?", [2]),
        ("What was the meal allowance in 2023?", [2]),
        ("What was the meal allowance on 3 May 2022?", [1]),
        ("What was the meal allowance before 2025?", [2]),
        ("What did the old policy allow for meals?", [2]),
        ("What was the previous meal allowance?", [2]),
        ("What did the meal allowance use to be?", [2]),
        ("What was the meal allowance originally?", [1]),
        ("What will the meal allowance be?", [4]),
        ("What is the meal allowance in the draft?", [5]),
        ("How did the meal allowance change between 2019 and 2025?", [1, 3]),
        ("What is the old meal allowance, and the current one?", [2, 3]),
        ("Has the meal allowance changed?", [1, 2, 3, 4, 5]),
        ("What is the meal allowance in version 9?", [1, 2, 3, 4, 5]),
        ("Do I need prior approval to change a meal with an old friend?", [3]),
        ("What is the meal allowance for staff hired in 2020?", [3]),
        ("What is the meal allowance on a trip of 2000 miles?", [3]),
        ("Can I carry my meal allowance over to next year?", [3]),
    ],
)
def test_a_question_may_ask_for_another_version(question, amounts):
    assert read(question, *HISTORY) == amounts


def test_a_phrase_of_the_documents_own_asks_for_no_version():
    both = documents("a.md: Travel policy v1", "b.md: Travel policy v2 / Get prior approval.")
    assert read("What is the prior approval limit?", *both) == [2]


def test_a_files_own_time_counts_for_nothing(tmp_path):
    for each in documents("a.md", "b.md"):
        saved(tmp_path / each.id, each.text)
    os.utime(tmp_path / "a.md", (0, 0))
    assert read(QUESTION, tmp_path) == [1, 2]


@pytest.mark.parametrize(
    ("headings", "question", "amounts"),
    [
        (("2022 meals (superseded)", "2025 meals"), QUESTION, [2]),
        (("2022 meals (superseded)", "2025 meals"), "What was the meal allowance in 2022?", [1]),
        (("Rates from 1 May 2020", "Rates from 1 May 2099"), QUESTION, [1]),
        (("Version 1", "Version 2"), QUESTION, [2]),
        (("Meals in 2022", "Meals in 2025"), QUESTION, [1, 2]),
        (("Current process", "Proposed process"), QUESTION, [1, 2]),
    ],
)
def test_sections_may_be_versions(headings, question, amounts):
    sections = (f"## {h}\n\nThe allowance is ${n}." for n, h in enumerate(headings, start=1))
    text = "\n\n".join(["# Travel policy", *sections])
    assert read(question, Document("a.md", text)) == amounts


def test_evidence_is_not_called_old_for_an_old_section_above_it():
    old, new = documents("a.md: Travel policy 2022 (superseded)", "a.md: Travel policy 2025")
    answer, _ = ask(QUESTION, Document("a.md", f"{old.text}\n\n{new.text}"))
    assert answer.answer == "$2"
    assert {(e.title, e.status) for e in answer.evidence} == {("Travel policy 2025", None)}


def test_a_changelogs_sections_are_all_read():
    text = "# Changelog\n\n## Version 1\n\nIt costs $1.\n\n## Version 2\n\nIt costs $2."
    assert read("What does it cost?", Document("a.md", text)) == [1, 2]


def test_the_answer_tells_which_version_it_is_from_and_which_were_not_read(capsys):
    answer, calls = ask("What was the meal allowance in 2023?", *HISTORY[:3])
    (cited,) = (e for e in answer.to_dict()["evidence"] if e["supports"])
    told = [cited[name] for name in ("title", "date", "version", "status")]
    assert told == ["Travel policy", "2022-07-01", "2", "superseded"]
    assert answer.set_aside == ["a.md", "c.md"]
    assert calls[0][0].startswith(
        "# b: Travel policy (version 2, 2022-07-01, superseded) [in 2023]"
    )
    show_answer(answer)
    shown = capsys.readouterr().out
    assert "Travel policy (version 2, 2022-07-01, superseded) › Meals" in shown
    assert "Other versions, not read: a.md, c.md" in shown


@pytest.mark.parametrize(
    ("line", "question"),
    [
        ("Claim soon.", "What was the allowance?"),
        ("It rose in 2023.", "What was the allowance in 2023?"),
    ],
)
def test_the_reader_is_not_asked_about_a_date_that_only_chose_the_version(line, question):
    class Parrot(EchoReader):
        def read(self, questions, contexts):
            return [Reading(each) for each in questions]

    both = documents(f"a.md: Travel policy 2022 / {line}", "b.md: Travel policy 2025")
    answer = ZoomQA(selector="all", reader=Parrot()).ask("What was the allowance in 2023?", *both)
    assert (answer.question, answer.answer) == ("What was the allowance in 2023?", question)


def test_a_sole_old_version_answers_and_is_shown_to_be_old():
    answer, calls = ask(QUESTION, *documents("archive/rules.md"))
    assert (answer.answer, answer.evidence[0].status) == ("$1", "archived")
    assert calls[0][0].startswith("# rules\n")  # As confidence was calibrated.


def test_an_index_finds_the_current_version_in_other_words_and_shows_only_what_may_be_read(
    location,
):
    old = "# Travel policy (superseded)\n\nThe meal allowance is $1 because food is cheap."
    new = "# Travel policy\n\nEffective 1 May 2024\n\n## Subsistence\n\nClaim up to $2."
    index = Index(location)
    index.update(Document("/all/travel.md", old), Document("/all/hr/travel.md", new))
    index.update(Document("/all/x/canteen.md", "A meal costs $3."))
    assert read(QUESTION, index=index) == [2, 3]
    assert read("What was the old meal allowance?", index=index) == [1, 3]
    assert not ask("Why is the meal allowance $1?", index=index)[0].causes

    index.update(Document("/all/hr/travel.md", new.replace("2024", "2099")))
    assert read(QUESTION, index=index) == [1, 3]

    part = index.restricted_to(Scope.of_folders(["/all/travel.md"]))
    answer, _ = ask("Why is the meal allowance $1?", index=part)
    assert (answer.answer, answer.set_aside) == ("$1", [])
    assert answer.causes


@pytest.mark.parametrize(
    "pair",
    [
        ("a.md: Travel policy", "b.md: Staff handbook"),
        ("a.md: Travel policy 2024", "b.md: Travel policy 2024"),
        ("uk/a.md: Travel policy 2021", "de/a.md: Travel policy 2024"),
    ],
)
def test_where_neither_is_newer_the_answer_says_so_and_cites_both(pair):
    both = documents(*pair)
    answer, calls = ask(QUESTION, *both)
    assert re.fullmatch(r"The documents disagree: \$1 \(.+\); \$2 \(.+\)", answer.answer)
    assert [e.document_id for e in answer.evidence if e.supports] == [d.id for d in both]
    assert [(side.answer, side.span.document_id) for side in answer.disagreement] == [
        ("$1", both[0].id),
        ("$2", both[1].id),
    ]
    assert sum(map(len, calls)) == 2


@pytest.mark.parametrize(
    "pair",
    [
        ("a.md: Expense rules (superseded)", "b.md: Staff handbook"),
        ("a.md: Memo / Date: 3 May 2021", "b.md: Memo / Date: 9 June 2024"),
    ],
)
def test_of_two_other_documents_the_newer_answers(pair):
    both = documents(*pair)
    for answer, _ in (ask(QUESTION, *both), ask(QUESTION, *both[::-1])):
        assert (answer.answer, answer.disagreement) == ("$2", [])
        assert {e.document_id: e.supports for e in answer.evidence if "$" in e.text} == {
            "a.md": False,
            "b.md": True,
        }


@pytest.mark.parametrize(
    ("question", "other"),
    [
        (QUESTION, Document("b.md", "Staff get a meal allowance of $1 a day.")),
        (QUESTION, Document("b.md", "The hotel allowance is $2 a day.")),
        (QUESTION, document("b.md: Board minutes, June 2024", 2)),
        ("what is acme's meal allowance?", document("globex.md", 2)),
    ],
)
def test_an_ordinary_question_is_read_once(question, other):
    answer, calls = ask(question, document("acme.md: Travel policy 2021", 1), other)
    assert (answer.answer, answer.disagreement, len(calls)) == ("$1", [], 1)
