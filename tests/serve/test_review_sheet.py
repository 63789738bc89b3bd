import io

import openpyxl
import pytest

from in_process import client_of
from serving import KEY, error_of
from zoomqa.core.answer import Answer, Evidence

EVIDENCE = [
    Evidence("a.md", 0, 10, "Rain fell.", 0.1, "a.md:1"),
    Evidence("a.md", 11, 19, "Tom ran.", 0.9, "a.md:2", headings=("Day", "Race"), supports=True),
]
ANSWER = Answer("Who ran?", "Tom", 0.93, EVIDENCE).to_dict()


@pytest.fixture(scope="module")
def post(story_index):
    client = client_of(story_index)

    def call(questions, rows, kind="csv", key=KEY):
        body = {"questions": questions, "rows": rows}
        return client(key, "POST", "review/sheet", body, format=kind)

    return call


def test_answers_come_back_as_a_sheet(post):
    rows = [
        {"document": "a.md", "error": None, "answers": [ANSWER, None]},
        {"document": "=b.doc", "error": "an old Word file", "answers": [None, None]},
    ]
    response = post(["Who ran?", "Why?"], rows)
    assert response.headers["content-disposition"] == 'attachment; filename="review.csv"'
    assert response.text.splitlines()[1:] == [
        "a.md,,Tom,,Tom ran.,line 2 (Race),0.93,not asked,,,,",
        "'=b.doc,an old Word file,not read,,,,,not read,,,,",
    ]
    book = openpyxl.load_workbook(io.BytesIO(post(["Who ran?", "Why?"], rows, "xlsx").content))
    assert [book.active[at].value for at in ("C2", "G2", "A3")] == ["Tom", 0.93, "=b.doc"]


def test_a_sheet_needs_the_key_and_has_limits(post):
    row = {"document": "a.md", "answers": [ANSWER]}
    assert error_of(post(["Who?"], [row], key="another"))[0] == 401
    assert error_of(post(["Who?"], [row], "pdf"))[0] == 422
    assert error_of(post(["Who?"] * 201, []))[0] == 422
    assert "for each question" in error_of(post(["Who?", "Why?"], [row]))[1]
    too_many = (413, "over the limit of 10,000 documents times questions")
    assert error_of(post(["Who?"] * 200, [{"document": "a.md"}] * 51)) == too_many
