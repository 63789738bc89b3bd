"""What kind of answer a question asks for."""

import re
import unicodedata

import regex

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
_NEXT_PART = re.compile(
    r"(?i)(?:(?<=\?) +|[,;] +(?:and|also|plus)\b|; | and(?= (?:wh|how\b)))(?: *(?:and|also)\b,?)* *"
    rf"(?=(?:\w+ )?(?:wh(?:at|ich|o|om|ose|y|en|ere)|how)\b|(?:{_VERBS}|if)\b)"
)
_MOST_PARTS = 3
_NAME = regex.compile(r"\b(?<![.?!]\s+|^\s*)[\p{Lu}\d]\w+")  # Not at the start of a sentence.
_VERDICT = re.compile(r"(?i)^\W*(yes|no)(?:[,.;:!]| [-–—]|$)")
_STATES_CAUSE = re.compile(
    r"(?i)\b(?:because|since|as|so|after|due|owing|therefore|thus|hence|caus\w+|reasons?|why"
    r"|result\w*|led|following|in order|when|if|for|to (?:avoid|ensure|prevent|keep|allow|make))\b"
    r"|ため|ので|から|により|理由|原因"
)


def normal_form(question: str) -> str:
    """Equal for two that differ only in letter case, spacing and the mark at the end."""
    return " ".join(unicodedata.normalize("NFKC", question).casefold().split()).strip("¿?.!。 ")


def asks_yes_or_no(question: str) -> bool:
    """Not "Can you tell me the price?", nor "Is it red or blue?"; but "May I sell or lend it?"."""
    if not _OPENS_WITH_VERB.search(question):
        return False
    if _QUESTION_WORD.search(question) or _ASKS_POLITELY.search(question):
        return False
    return not _OFFERS_CHOICE.search(question) or bool(_ASKS_LEAVE.search(question))


def parts_of(question: str) -> list[str]:
    """The questions that are joined in it, as by ", and how". Nothing if there is only one."""
    parts = _NEXT_PART.split(question, _MOST_PARTS - 1)
    return parts if len(parts) > 1 and all(len(part.split()) > 1 for part in parts) else []


def names_in(question: str) -> list[str]:
    """The words that it writes with a capital or a digit."""
    return _NAME.findall(question)


def asks_for_cause(question: str) -> bool:
    return bool(_ASKS_WHY.search(question) or _ASKS_FOR_CAUSE.search(question))


def is_yes_or_no(answer: str) -> bool:
    return answer.strip(" .!").lower() in ("yes", "no")


def verdict_of(answer: str) -> str:
    """The "yes" or "no" that it opens with, if any."""
    return found[1].lower() if (found := _VERDICT.match(answer)) else ""


def without_verdict(answer: str) -> str:
    return _VERDICT.sub("", answer)


def states_cause(text: str) -> bool:
    return bool(_STATES_CAUSE.search(text))
