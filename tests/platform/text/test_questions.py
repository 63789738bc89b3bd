import pytest

from zoomqa.text.questions import asks_yes_or_no, gives_no_reason


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Does the warranty cover water damage?", True),
        ("isn't it free", True),
        ("If I leave early, can I get a refund?", True),
        ("May I sell or lend it?", True),
        ("Is it encrypted or not?", True),
        ("Is the lamp red or blue?", False),
        ("Can you tell me the price?", False),
        ("If it fails, what is logged?", False),
        ("Under the lease, in which month is rent due?", False),
        ("Dosage for adults?", False),
    ],
)
def test_questions_of_yes_or_no(question, expected):
    assert asks_yes_or_no(question) == expected


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Why was the launch delayed?", "The launch was delayed.", True),
        ("In May, why did the old pump stop working?", "the old pump stopped working again", True),
        ("Why was the launch delayed?", "The launch was delayed by wind.", False),
        ("Why was the launch delayed?", "", False),
        ("Which is cheaper, tea or coffee?", "tea", False),
    ],
)
def test_a_reason_adds_to_its_question(question, answer, expected):
    assert gives_no_reason(question, answer) == expected
