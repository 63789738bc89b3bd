"""What a chat model is told, here or behind an endpoint, and how its reply is taken."""

import regex

from zoomqa.readers.base import Task

REFUSAL = "Not stated"
INSTRUCTIONS = (
    "Answer the question from the excerpts alone, in the question's language. Copy the "
    "excerpts' own words, and use as few as you can: a name or a number for a fact, every item "
    "for a list, one clause for a reason. For a yes-or-no question, give Yes or No and the clause "
    "that decides it. Never guess a cause, or answer about a similar thing: if the excerpts don't "
    f'give the answer, reply "{REFUSAL}".'
)
_EXCERPTS = (
    "## Vans\n"
    "Vans are leased from Orla Fleet and serviced in May. Loads are capped at 800 kg because the "
    "ramp is weak. Only staff may drive. Van 2 was sold in June. Drivers were told.\n"
    "To book a van:\n- fill in form T2\n- collect the key"
)
_SHOWN = (
    ("How heavy can my cargo be, and who supplies the vehicles?", "800 kg; Orla Fleet"),
    ("Why was van 2 sold?", REFUSAL),
    ("Can my brother take the wheel?", "No, only staff may drive"),
    ("Why is there a weight limit?", "the ramp is weak"),
    ("Are the vans insured?", REFUSAL),
    ("How do I reserve one?", "fill in form T2, collect the key"),
    ("Why are the vans leased?", REFUSAL),
    ("When do the vans get checked?", "in May"),
)
CHECK = "Do the excerpts really say that, about exactly what was asked? Reply Yes or No."

_NOT = r"(?:\bnot|n['’]t) (?:\w+ly )?"
_SOURCE = r"(?:provided |given )?(?:excerpts?|text|document|context|passages?)(?: provided)?"
_TELL = r"(?:stat|mention|specif|provid|giv|say|indicat|explain|address|contain|includ|answer)\w*"
_REFUSALS = (
    r"^\W*(?:answer\W+)?(?:not (?:stated|mentioned|specified)|unanswerable)\b",
    r"^\W*(?:there is )?no (?:specific )?(?:information|mention) (?:of|on|about|is)\b",
    rf"{_NOT}(?:stated|mentioned|specified)\W*$",
    rf"{_NOT}(?:be )?{_TELL} (?:in|by|with|from) the {_SOURCE}\b",
    rf"\bthe(?:se)? {_SOURCE} do(?:es)? ?{_NOT}{_TELL}",
)
_REFUSES = regex.compile("|".join(_REFUSALS), regex.IGNORECASE)


def turn(question: str, excerpts: str = "") -> str:
    asked = f"Question: {question}"
    return f"Excerpts:\n{excerpts}\n\n{asked}" if excerpts else asked


# Pairs of a user's turn and the reply. They share one set of excerpts, as each token costs time.
EXAMPLES = tuple(
    (turn(question, "" if number else _EXCERPTS), answer)
    for number, (question, answer) in enumerate(_SHOWN)
)
ANSWERING = Task(INSTRUCTIONS, EXAMPLES, max_tokens=160)


def conversation(question: str, excerpts: str) -> list[dict[str, str]]:
    return messages(ANSWERING, turn(question, excerpts))


def messages(task: Task, text: str) -> list[dict[str, str]]:
    turns = [("system", task.instructions)]
    for user, reply in task.examples:
        turns += [("user", user), ("assistant", reply)]
    turns.append(("user", text))
    return [{"role": role, "content": content} for role, content in turns]


def is_refusal(reply: str, excerpts: str) -> bool:
    """Models say it in their own words too, as in "The fee is not stated in the text". Those may
    also be the document's words, and then they are an answer."""
    said = reply.strip(' ."').casefold()
    is_quotation = said != REFUSAL.casefold() and said in excerpts.casefold()
    return bool(_REFUSES.search(reply)) and not is_quotation
