import pytest

from zoomqa.text.questions import asks_yes_or_no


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
