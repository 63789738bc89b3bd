import pytest

from zoomqa import Document, Query
from zoomqa.selectors.naming import without_document_name


def sought(question, *ids):
    documents = [Document(id_, "Pay is on Friday.") for id_ in ids]
    return without_document_name(Query.about(question, documents)).question


@pytest.mark.parametrize(
    ("question", "rest"),
    [
        ("When is payday at Acme?", "When is payday?"),
        ("What is ACME's leave policy in Leeds?", "What is leave policy in Leeds?"),
        ("Who runs Acme-Labs?", "Who runs Acme-Labs?"),  # Another name.
        ("Who wrote the handbook?", "Who wrote the handbook?"),  # Not a name.
        ("What is Acme?", "What is Acme?"),  # Nothing else would be left to look for.
    ],
)
def test_the_documents_name_is_not_looked_for_in_it(question, rest):
    assert sought(question, "leeds/acme_handbook.pdf") == rest


def test_among_several_documents_it_is():
    assert sought("When is payday at Acme?", "acme.md", "bolt.md") == "When is payday at Acme?"
