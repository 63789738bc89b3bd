import pytest

from zoomqa.core.tables import csv_text


@pytest.mark.parametrize(
    ("text", "written"),
    [("=A1", "'=A1"), ("\t=A1", "'\t=A1"), ("a;@b", "a;'@b"), ("-3.5%", "-3.5%"), ("a=b", "a=b")],
)
def test_only_what_a_spreadsheet_would_run_is_escaped(text, written):
    assert csv_text(text) == written
