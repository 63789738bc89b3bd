"""What is answered when the reader is unsure."""

import pytest

from zoomqa import Document, Ranking, Reader, Reading, Selector, ZoomQA

GUIDE = Document(
    "guide.md",
    "Rain fell.\n\nRotate the keys as follows:\n\n```\n# as root\n$ heron keys rotate\n```\n\n"
    "## Why are sessions short?\n\nThere are two reasons. A stolen cookie soon stops working.\n",
)


class Guesses(Reader):
    def __init__(self, confidence):
        self.confidence = confidence

    def read(self, questions, contexts):
        return [Reading("a guess", self.confidence) for _ in questions]


@pytest.mark.parametrize(
    ("question", "quotation"),
    [
        ("How do I rotate the keys?", "heron keys rotate"),
        ("Why are sessions short?", "There are two reasons. A stolen cookie soon stops working."),
        ("Who rotates the keys?", "a guess"),
    ],
)
def test_a_command_or_an_faqs_reply_is_quoted_unless_the_reader_is_sure(question, quotation):
    assert ZoomQA(reader=Guesses(0.3)).ask(question, GUIDE).answer == quotation
    assert ZoomQA(reader=Guesses(0.9)).ask(question, GUIDE).answer == "a guess"


@pytest.mark.parametrize(("scores", "answer"), [([0.95, 0.05], "a list"), ([0.6, 0.4], "maps")])
def test_a_lost_reader_reads_a_sure_pick_alone(scores, answer):
    class Fixed(Selector):
        def rank(self, queries):
            return [Ranking(query.regions(), scores) for query in queries]

    class Distractible(Reader):
        def read(self, questions, contexts):
            return [Reading(*(("maps", 0.3) if "maps" in c else ("a list", 0.9))) for c in contexts]

    note = Document("d", "It returns a list. The hall has old maps.")
    assert ZoomQA(selector=Fixed(), reader=Distractible()).ask("What?", note).answer == answer
