"""What is answered when the reader is unsure."""

import pytest

from support import Says
from zoomqa import Document, Ranking, Reader, Reading, Selector, ZoomQA

GUIDE = Document(
    "guide.md",
    "Rain fell.\n\nRotate the keys as follows:\n\n```\n# as root\n$ heron keys rotate\n```\n\n"
    "## Why are sessions short?\n\nThere are two reasons. A stolen cookie soon stops working.\n",
)


@pytest.mark.parametrize(
    ("question", "quotation"),
    [
        ("How do I rotate the keys?", "heron keys rotate"),
        ("Why are sessions short?", "There are two reasons. A stolen cookie soon stops working."),
        ("Who rotates the keys?", "a guess"),
    ],
)
def test_a_command_or_an_faqs_reply_is_quoted_unless_the_reader_is_sure(question, quotation):
    assert ZoomQA(reader=Says("a guess", 0.3)).ask(question, GUIDE).answer == quotation
    assert ZoomQA(reader=Says("a guess", 0.9)).ask(question, GUIDE).answer == "a guess"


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


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        (Says("yes", 0.9), "yes"),
        (Says("no", 0.6), "Pets need a permit."),
        (Says("permit", 0.6), "Pets need a permit."),
    ],
)
def test_a_yes_or_no_that_is_not_settled_gives_the_sentence(said, answer):
    rules = Document("d", "Rent is due monthly. Pets need a permit.")
    assert ZoomQA(reader=said).ask("Are pets allowed?", rules).answer == answer


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("The pump stopped. A filter was blocked.", "A filter was blocked."),
        ("The pump stopped.", None),
    ],
)
def test_a_reason_never_just_repeats_the_question(text, answer):
    qa = ZoomQA(reader=Says("the pump stopped"))
    assert qa.ask("Why did the pump stop?", Document("d", text)).answer == answer


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ("the pump delivers less water", "the oil thickens in the cold"),
        ("less water", "less water"),
        ("thick oil means less water", "thick oil means less water"),
    ],
)
def test_an_effect_in_other_words_gives_way_to_its_cause(said, answer):
    note = Document(
        "d",
        "The fan is loud because a blade is bent. "
        "The pump delivers less water in winter because the oil thickens in the cold.",
    )
    qa = ZoomQA(reader=Says(said))
    assert qa.ask("Why is the pump weaker in winter?", note).answer == answer
    assert qa.ask("What is the pump like in winter?", note).answer == said


@pytest.mark.parametrize(
    ("heading", "question", "answer"),
    [
        ("Not covered", "Is hail damage paid for?", "no"),
        ("Covered", "Is hail damage paid for?", "Hail damage"),
        ("Exclusions", "Is hail damage excluded?", "Hail damage"),
    ],
)
def test_an_excluded_item_is_never_quoted_as_if_it_held(heading, question, answer):
    terms = Document("terms.md", f"Rent is due monthly.\n\n## {heading}\n\n- Hail damage\n- Theft")
    qa = ZoomQA(selector="bm25", reader=Says("yes", 0.55))
    assert qa.ask(question, terms).answer == answer
    sure = ZoomQA(selector="bm25", reader=Says("yes", 0.99))
    assert sure.ask(question, terms).answer == ("no" if answer == "no" else "yes")


@pytest.mark.parametrize(
    ("name", "text", "confidence"),
    [
        ("max_size", "min_size is 4 by default.", 0.1),
        ("--max-size", "--min-size is 4 by default.", 0.1),
        ("max_size", "Unlike min_size, MAX_SIZE is 4 by default.", 0.9),
        ("max_size", "The largest size is 4 by default.", 0.9),
    ],
)
def test_one_setting_does_not_answer_for_another(name, text, confidence):
    qa = ZoomQA(selector="bm25", reader=Says("4", 0.9))
    assert qa.ask(f"What is {name} by default?", Document("d", text)).confidence == confidence


def test_a_quoted_reply_is_as_sure_as_all_of_its_sentences_together():
    class Torn(Selector):
        def rank(self, queries):
            return [Ranking(query.regions(), [0, 0, 0, 0.5, 0.4]) for query in queries]

    qa = ZoomQA(selector=Torn(), reader=Says("a guess", 0.3))
    assert qa.ask("Why are sessions short?", GUIDE).confidence == 0.9
