import io

import openpyxl
import pytest
from fastapi.testclient import TestClient

from serving import KEY, error_of
from zoomqa.core.answer import Answer, Evidence
from zoomqa_serve.access import key_digest
from zoomqa_serve.api import create_api
from zoomqa_serve.guards import Admission
from zoomqa_serve.metrics import Metrics
from zoomqa_serve.settings import ServiceSettings

EVIDENCE = [
    Evidence("a.md", 0, 10, "Rain fell.", 0.1, "a.md:1"),
    Evidence("a.md", 11, 19, "Tom ran.", 0.9, "a.md:2", headings=("Day", "Race"), supports=True),
]
ANSWER = Answer("Who ran?", "Tom", 0.93, EVIDENCE).to_dict()


@pytest.fixture(scope="module")
def post():
    """The route calls no deployment, so it needs no service behind it."""
    api = create_api(ServiceSettings(), key_digest(KEY), None, Admission(), Metrics(lambda: 0))

    def call(questions, rows, kind="csv", key=KEY):
        body, headers = {"questions": questions, "rows": rows}, {"Authorization": f"Bearer {key}"}
        return TestClient(api).post(f"/v1/review/sheet?format={kind}", json=body, headers=headers)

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
