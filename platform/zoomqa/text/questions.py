"""What kind of answer a question asks for."""

import re

from zoomqa.text.words import content_terms

_VERBS = "is|are|was|were|am|do|does|did|can|could|may|might|must|shall|should|will|would|has|have"
_OPENS_WITH_VERB = re.compile(
    rf"(?i)(?:^\W*|[,.:;] +)(?:(?:{_VERBS}|had|need)(?:n['’]t)?|can['’]t|cannot|won['’]t) "
)
_QUESTION_WORD = re.compile(r"(?i)(?:^\W*|[,.:;] +)(?:\w+ )?(?:wh(?:at|ich|o|om|ose|y)|how)\b")
_ASKS_POLITELY = re.compile(
    r"(?i)\b(?:you|anyone|someone) (?:please )?(?:tell|explain|list|show|give|name|describe|know)\b"
)
_OFFERS_CHOICE = re.compile(r"(?i)\bor\b(?! not\b)")
_ASKS_LEAVE = re.compile(r"(?i)\b(?:can|could|may|allow\w*|permit\w*|lets?|any|ever)\b")
_ASKS_WHY = re.compile(r"(?i)(?:^\W*|[,.:;] +)(?:why|how come|for what reason)\b")
_ASKS_FOR_CAUSE = re.compile(
    r"(?i)\bwhy\b|\bwhat\b.*\b(?:caus(?:es?|ed|ing)|reasons?|le(?:d|ads) to|drove|triggered)\b"
    r"|なぜ|何故|どうして|理由|原因"
)
_LEAST_NEW = 0.25  # Of a reason's terms.


def asks_yes_or_no(question: str) -> bool:
    """Not "Can you tell me the price?", nor "Is it red or blue?"; but "May I sell or lend it?"."""
    if not _OPENS_WITH_VERB.search(question):
        return False
    if _QUESTION_WORD.search(question) or _ASKS_POLITELY.search(question):
        return False
    return not _OFFERS_CHOICE.search(question) or bool(_ASKS_LEAVE.search(question))


def asks_why(question: str) -> bool:
    return bool(_ASKS_WHY.search(question))


def asks_for_cause(question: str) -> bool:
    return asks_why(question) or bool(_ASKS_FOR_CAUSE.search(question))


def is_yes_or_no(answer: str) -> bool:
    return answer.strip(" .!").lower() in ("yes", "no")


def gives_no_reason(question: str, answer: str) -> bool:
    """True if a why-question is answered with little but its own words."""
    if not asks_why(question):
        return False
    said = set(content_terms(answer))
    return len(said - set(content_terms(question))) < _LEAST_NEW * len(said)
