import pytest

from zoomqa import Document, Query
from zoomqa.selectors.document_names import DocumentNames, without_document_name

TEXT = "Bolt Ltd staff guide. Pay is on Friday. " + "Work hard. " * 20 + "We at Acme like Leeds."


@pytest.mark.parametrize(
    ("question", "rest"),
    [
        ("When is payday at Acme?", "When is payday?"),
        ("when is payday at acme", "when is payday"),  # The text shows that it is a name.
        ("Acme: when is payday?", "when is payday?"),
        ("When does Bolt pay?", "When does pay?"),  # From the title.
        ("What is ACME's leave policy in Leeds?", "What is leave policy in Leeds?"),
        ("Who runs Acme-Labs?", "Who runs Acme-Labs?"),  # Another name.
        ("Who wrote the handbook?", "Who wrote the handbook?"),  # Not a name.
        ("What is Acme?", "What is Acme?"),  # Nothing else would be left to look for.
    ],
)
def test_the_documents_name_is_not_looked_for_in_it(question, rest):
    query = Query.about(question, [Document("leeds/acme_handbook.pdf", TEXT)], words=100)
    assert without_document_name(query).question == rest


def test_among_several_documents_it_chooses_one():
    documents = [Document(id_, "Pay is on Friday.") for id_ in ("acme.md", "bolt.md")]
    query = Query.about("When is payday at Acme?", documents, words=100)
    assert DocumentNames.of(query).mentions == {"acme.md": 1}
    assert without_document_name(query) == query
