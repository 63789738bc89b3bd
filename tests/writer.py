"""A stand-in for a chat model's server, and documents that it can write questions about."""

import json
import re
from contextlib import contextmanager

from support import proxy
from zoomqa.questions.prompt import WRITING

NAMES = ["Tern", "Kite", "Wren", "Lark", "Rook", "Swan", "Crow", "Dove", "Gull", "Hawk"]
KINDS = {"pump": "cellar", "boiler": "attic", "crane": "yard", "lathe": "shed"}
FILLER = (
    "Staff sign the log after every shift. Spare parts are ordered in spring. Visitors wear a "
    "helmet at all times. Faults are reported at the front desk on the day that they are seen. "
    "Manuals stay on the shelf by the door, and the keys hang on a hook next to them. The last to "
    "leave turns off the lights."
)
_FACTS = re.compile(r"The (\w+ \w+) weighs (\d+ kg)\. It stands in the (\w+)\.")


def write_documents(folder, count, kinds=KINDS):
    """Each section is one passage, and tells of one machine."""
    folder.mkdir()
    for number, name in enumerate(NAMES[:count]):
        sections = [
            f"## {kind.title()}\n\nThe {name} {kind} weighs {100 + 10 * number + n} kg. "
            f"It stands in the {place}. {FILLER}\n"
            for n, (kind, place) in enumerate(kinds.items())
        ]
        (folder / f"{name}.md").write_text("\n".join(sections))
    return folder


def good_questions(machine, weight, place):
    return [
        (f"How heavy is the {machine}?", f"the book says {weight}"),
        (f"Where can I find the {machine}?", f"the book says {place}"),
        (f"Who insures the {machine}?", "Not stated"),
    ]


class Writer:
    """`questions` is given each passage's facts. `before` is called as each passage comes."""

    def __init__(self, questions=good_questions, before=lambda: None):
        self.questions, self.before, self.passages = questions, before, []

    @contextmanager
    def served(self):
        with proxy("http://127.0.0.1/v1", self._respond) as url:
            yield f"{url}#writer"

    def _respond(self, request, forward):
        first, *_, last = (turn["content"] for turn in json.loads(request.body)["messages"])
        if first != WRITING.instructions:
            reply = _answer(*last.rsplit("Question: ", 1)) if "Question: " in last else "None"
        elif failure := self.before():
            return failure
        else:
            self.passages.append(last)
            pairs = [pair for facts in _FACTS.findall(last) for pair in self.questions(*facts)]
            reply = "\n".join(f"Q: {q}\nA: {a}" for q, a in pairs) or "Nothing comes to mind."
        return 200, {"choices": [{"message": {"content": reply}}]}


def _answer(excerpts, question):
    for machine, weight, place in _FACTS.findall(excerpts):
        if machine in question and re.search("heavy|weigh", question):
            return f"so the book says {weight}"
        if machine in question and "Where" in question:
            return f"so the book says {place}"
    return "Not stated"
