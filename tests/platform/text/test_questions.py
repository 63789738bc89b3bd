import pytest

from zoomqa.text.questions import asks_yes_or_no, parts_of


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
    ("question", "parts"),
    [
        ("Who signs it, and by when is it due?", ["Who signs it", "by when is it due?"]),
        ("Who signs it and how long is it?", ["Who signs it", "how long is it?"]),
        ("Who signs it? Also, can I appeal?", ["Who signs it?", "can I appeal?"]),
        ("Who signs the terms and conditions?", []),
        ("When and where is it?", []),
        ("I moved house. Who do I tell?", []),
    ],
)
def test_a_question_with_two_parts_is_split(question, parts):
    assert parts_of(question) == parts
