"""How a chat model is asked for questions, and how its reply is taken."""

import re
from itertools import pairwise

from zoomqa.readers.base import Task
from zoomqa.readers.instructions import REFUSAL

EXAMPLE = (
    "# fleet rules\n## Vans\n"
    "Vans are leased from Orla Fleet. Loads are capped at 800 kg because the ramp is weak. "
    "Bookings must be submitted to the depot manager two days in advance.\n"
    "- Model: Transit; Daily charge: £40"
)
# The one that has no answer comes first: asked for it last, a small model stops before it.
_REPLY = (
    "Unanswered: Who insures the vans?\n"
    "Q: Why is there a weight limit on the vans?\nA: the ramp is weak\n"
    "Q: How early do I have to reserve a van?\nA: two days in advance\n"
    "Q: What does a Transit cost to borrow?\nA: £40"
)
WRITING = Task(
    "Write short questions, in the excerpt's language, as asked by someone who has never seen it: "
    "name the subject, and use everyday words in place of the excerpt's. First, after "
    '"Unanswered:", ask for a related fact that the excerpt does not give. Then ask about three '
    "different facts that it does give, and copy each answer from it, in a few words.",
    ((f"Excerpt:\n{EXAMPLE}", _REPLY),),
    max_tokens=220,
)

# Models also number their lines, and put the label in bold.
_LINE = re.compile(r"[\W\d]*(Q|A)(?:uestion|nswer)? ?\d*\**[:：]\**\s*(\S.*)")
_UNANSWERED = re.compile(r"(?m)^[^\w\n]*Unanswered\**[:：]\**\s*(?:Q: *)?(\S.*)")


def pairs_in(reply: str) -> list[tuple[str, str]]:
    """Each question with its answer. A label counts only where it begins a line, so an answer may
    quote one from the document. Any other line is passed over."""
    reply = _UNANSWERED.sub(rf"Q: \1\nA: {REFUSAL}", reply)
    lines = [found.groups() for line in reply.split("\n") if (found := _LINE.match(line))]
    return [
        (question.strip(" *\r"), answer.strip())
        for (first, question), (second, answer) in pairwise(lines)
        if (first, second) == ("Q", "A")
    ]
