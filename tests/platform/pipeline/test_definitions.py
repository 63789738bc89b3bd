"""An answer that is only a defined term comes with its definition."""

import pytest

from zoomqa import Document, Reader, Reading, ZoomQA

CLAUSE = "Each party's liability will not exceed the General Cap."
DEFINITION = "“General Cap” means the fees of twelve months."
QUESTION = "What will liability not exceed?"


class Saying(Reader):
    def __init__(self, text):
        self.text = text

    def read(self, questions, contexts):
        return [Reading(self.text) for _ in questions]


def ask(reply, *texts, question=QUESTION):
    documents = [Document(f"{number}.md", text) for number, text in enumerate(texts)]
    return ZoomQA(selector="bm25", reader=Saying(reply), sentences=1).ask(question, *documents)


@pytest.mark.parametrize(
    "definition",
    [DEFINITION, '(b) "General Cap" shall mean all fees.', "**General Cap** means all fees."],
)
def test_the_definition_is_added_and_cited(definition):
    answer = ask("the General Cap", f"{CLAUSE}\n\nNotice is given by post.\n\n{definition}")
    assert answer.answer == f"the General Cap. {definition.replace('**', '')}"
    assert [each.text for each in answer.evidence if each.supports] == [CLAUSE, definition]


def test_another_documents_definition_or_one_of_two_is_not_used():
    assert ask("the General Cap", CLAUSE, DEFINITION).answer == "the General Cap"
    twice = f"{CLAUSE}\n\n{DEFINITION}\n\n“General Cap” means $5 in Ohio."
    assert ask("the General Cap", twice).answer == "the General Cap"


def test_an_answer_that_says_more_or_was_read_from_the_definition_is_left_alone():
    text = f"{CLAUSE}\n\n{DEFINITION}"
    assert ask("not exceed the General Cap", text).answer == "not exceed the General Cap"
    question = "What are the fees of twelve months called?"
    assert ask("General Cap", text, question=question).answer == "General Cap"
