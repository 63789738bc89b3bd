"""An answer comes from the document that a question names, if that has one."""

import pytest

from zoomqa import Document, Reading, ZoomQA
from zoomqa.readers.chat import ChatReader

ACME, BOLT = "Options expire after 7 years.", "Leavers have 3 months to buy shares."


class Prefers(ChatReader):
    """Gives the first of its answers that it is shown."""

    calibrations = ()

    def __init__(self, *answers):
        self.answers, self.readings = answers, 0

    def read(self, questions, contexts):
        self.readings += len(contexts)
        return [Reading(next((a for a in self.answers if a in c), "")) for c in contexts]


def ask(question, reader, bolt=BOLT):
    documents = Document("acme_guide.md", ACME), Document("bolt.md", bolt)
    return ZoomQA(reader=reader, selector="all").ask(question, *documents)


def test_another_firms_rule_gives_way_to_that_of_the_firm_that_was_asked_about():
    answer = ask("How long do I have after leaving Acme?", Prefers("3 months", "7 years"))
    assert answer.answer == "7 years"
    assert [each.text for each in answer.evidence if each.supports] == [ACME]
    assert answer.span.document_id == "acme_guide.md"


def test_it_stands_if_the_named_document_has_no_answer():
    assert ask("How long do I have after leaving Acme?", Prefers("3 months")).answer == "3 months"


@pytest.mark.parametrize(
    ("question", "bolt"),
    [
        ("How long do I have after leaving?", BOLT),
        ("How long do I have after leaving Bolt?", BOLT),
        ("How long do I have after leaving Acme?", f"This is for Acme's staff. {BOLT}"),
    ],
)
def test_nothing_is_read_again_unless_only_another_document_has_the_name(question, bolt):
    reader = Prefers("3 months", "7 years")
    assert (ask(question, reader, bolt).answer, reader.readings) == ("3 months", 1)
