"""How a chat model is asked whether an answer follows from the sentences that it rests on.

It sees neither the rest of the evidence nor that the answer is its own, so it errs elsewhere than
it did in answering.
"""

from zoomqa.readers.base import Task

_MOST_CHARACTERS = 1500  # Enough to judge by, and a long list then costs little time.


def claim(question: str, answer: str, support: str) -> str:
    return f"Passage: {support[:_MOST_CHARACTERS]}\nQuestion: {question}\nAnswer: {answer}"


_SHOWN = (
    (
        "Why is there a weight limit?",
        "the ramp is weak",
        "Loads are capped at 800 kg, as the ramp is weak.",
        "Yes",
    ),
    ("When do the trailers get checked?", "in May", "Vans are serviced in May.", "No"),
    ("How much can I spend on parking?", "$40", "Parking fines over $40 must be reported.", "No"),
    (
        "Why can't I hang on to the key overnight?",
        "so that the night shift can load",
        "Return the key by six so that the night shift can load.",
        "Yes",
    ),
    ("Do I have to pay to book a van?", "No", "To book a van, fill in form T2.", "No"),
    ("Who supplies our vehicles?", "Orla Fleet", "Vans are leased from Orla Fleet.", "Yes"),
)
VERIFYING = Task(
    "A colleague answered a question from a passage. Reply Yes if the passage gives that answer "
    "to that very question, even in other words. Reply No if the passage is about a similar "
    "thing, or doesn't say.",
    tuple((claim(*parts), verdict) for *parts, verdict in _SHOWN),
)
