import pytest

from zoomqa.text.dates import dates_in


def only(text):
    (mention,) = dates_in(text)
    return mention.when


@pytest.mark.parametrize(
    ("text", "date"),
    [
        ("2025-03-01", "2025-03-01"),
        ("policy 20250301", "2025-03-01"),
        ("from 1st March 2025.", "2025-03-01"),
        ("the 1st day of March, 2025", "2025-03-01"),
        ("Sept. 3, 2025", "2025-09-03"),
        ("01-Mar-25", "2025-03-01"),
        ("1.3.2025", "2025-03-01"),
        ("25/03/2025", "2025-03-25"),
        ("3/25/25", "2025-03-25"),
        ("03/04/2025", "2025"),
        ("2025年4月1日", "2025-04-01"),
        ("March 2025", "2025-03"),
        ("minutes-2025-03", "2025-03"),
        ("03/2025", "2025-03"),
        ("2024/25", "2024"),
        ("2024-2025", "2024"),
        ("FY24", "2024"),
    ],
)
def test_a_date_is_given_as_far_as_it_is_certain(text, date):
    assert str(only(text)) == date


@pytest.mark.parametrize("text", ["$2025", "12025", "2025.50", "ISO 27001", "40/50/60"])
def test_other_numbers_are_no_dates(text):
    assert not list(dates_in(text))


def test_a_date_is_later_only_if_it_is_in_either_reading():
    assert only("01/09/2025").is_after(only("01/02/2025"))
    assert only("03/04/2025").overlaps(only("04/03/2025"))
    assert only("March 2025").overlaps(only("2025"))
