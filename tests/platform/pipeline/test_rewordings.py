"""Which questions are ruled out, sure, or left to a reader."""

import pytest

from zoomqa.pipeline.rewordings import Rewordings

likeness = Rewordings().likeness


@pytest.mark.parametrize(
    ("frame", "one", "other"),
    [
        ("How much leave is there for {} staff?", "part-time", "full-time"),
        ("What was the turnover in {}?", "2023", "2024"),
        ("What is the notice period at {}?", "Acme", "Globex"),
        ("What is the notice period{}?", " at Acme", ""),
        ("What is the notice period in the {}?", "US", "UK"),
        ("What is the {} order?", "minimum", "maximum"),
        ("How much {} leave is there?", "paid", "unpaid"),
        ("Which costs are {}covered?", "", "not "),
        ("What is drawn from the {}12V rail?", "+", "-"),
        ("What does plan {} cost?", "A", "B"),
        ("{} is the audit held?", "When", "Where"),
        ("Is {} reimbursed on a trip to the office?", "gas", "laundry"),
        ("Wie viele Urlaubstage haben die {}?", "Lehrer", "Lehrlinge"),
    ],
)
def test_a_near_miss_never_reaches_the_reader(frame, one, other):
    one, other = frame.format(one), frame.format(other)
    assert (likeness(one, other), likeness(other, one)) == (None, None)


@pytest.mark.parametrize(
    ("one", "other", "is_sure"),
    [
        ("Wer öffnet das Tor?", "wer  ÖFFNET das tor", True),
        ("What is the fee for 1,000 copies?", "whats the fee for 1000 copies", True),
        ("What does the tenant owe the landlord?", "What does the landlord owe the tenant?", False),
        ("Is there a flight to the island?", "Is there a flight from the island?", False),
        ("Is the limit in $?", "Is the limit in €?", False),
        ("How long do I have to file a claim?", "What's the deadline for filing a claim?", False),
    ],
)
def test_only_the_same_words_in_the_same_order_are_sure(one, other, is_sure):
    assert likeness(one, other).is_sure == is_sure


def test_a_question_may_add_the_name_of_the_document():
    pair = ("What is the notice period?", "What is the notice period at Acme?")
    assert (bool(likeness(*pair, "acme-terms.pdf")), likeness(*pair, "globex.pdf")) == (True, None)
