"""What sets two English questions apart, however alike an encoder finds them."""

import regex

from zoomqa.text.literals import THOUSANDS_COMMA
from zoomqa.text.questions import asks_for_cause, asks_yes_or_no
from zoomqa.text.words import FUNCTION_WORDS, stem

_WORD = regex.compile(r"[\p{L}\p{N}]+")
_FIGURE = regex.compile(r"(?:(?<!\w)[-+])?\d+(?:[.:]\d+)*")
_NAME = regex.compile(r"\b(?<![.?!]\s+|^\W*)\p{Lu}\p{L}*\b|\b\p{Lu}{2,}\b")
_NUMERALS = "two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_DENIAL = regex.compile(r"(?i)\b(?:not|no|non|never|without|except|outside|cannot)\b|n['’]t\b")
_FILLERS = frozenset("a an the is are s do does i we my our please".split())  # noqa: SIM905
_WHATS = regex.compile(r"(?i)\b(what|who|where|when|how)s\b")
_PIECE = regex.compile(rf"{_FIGURE.pattern}|{_WORD.pattern}|[\p{{S}}%#]")
# Each row is a choice. An encoder takes its sides for synonyms, as they stand in the same places.
_CHOICES = (
    (
        "minimum min least lowest smallest shortest fewest cheapest",
        "maximum max most highest largest biggest longest cap",
    ),
    ("total sum altogether", "average mean", "median"),
    ("under below less fewer lower", "over above more higher"),
    ("before earlier prior", "after later", "during"),
    ("first earliest oldest", "second", "third", "last latest newest"),
    ("last previous", "this current", "next"),
    ("start begin open", "end finish stop close"),
    ("increase raise", "decrease reduce"),
    ("include inclusive", "exclude exclusive"),
    ("allow permit", "forbid prohibit ban", "require mandatory", "optional"),
    ("enable add grant install", "disable remove revoke uninstall"),
    ("buy purchase", "sell"),
    ("import", "export"),
    ("input", "output"),
    ("upload", "download"),
    ("internal", "external"),
    ("domestic", "international"),
    ("permanent", "temporary"),
    ("full", "part"),
    ("gross", "net"),
    ("junior", "senior"),
    ("employer", "employee"),
    ("maternity mother", "paternity father"),
    ("hourly", "daily", "weekly", "monthly", "quarterly", "yearly annual"),
    ("hour", "day", "week", "month", "quarter", "year"),
    tuple("spring summer autumn winter".split()),  # noqa: SIM905
    ("north", "south", "east", "west"),
)
# The first that fits. A bare "what" or "which" may ask for anything.
_WANTED = (
    ("frequency", r"how (?:often|frequently)"),
    ("amount", r"when(?= (?:is|are|was|were|do|does|did|must|will|should|can|may)\b)"),
    ("manner", r"how (?:is|are|was|were|do|does|did|must|will|should|can|may|to)"),
    ("amount", r"how (?!come)\w+"),
    ("person", r"who|whom|whose"),
    ("place", r"where"),
)


def contrasts(one: str, other: str, known: str = "") -> bool:
    """`other` may add the names that are `known`, such as those in a document's title."""
    wanted = {_wanted(one), _wanted(other)}
    return (
        _figures(one) != _figures(other)
        or len(_DENIAL.findall(one)) != len(_DENIAL.findall(other))
        or _names_differ(_names(one, other), _names(other, f"{one} {known}"))
        or len(wanted - {""}) > 1
        or (len(wanted) > 1 and "yes or no" in wanted)
        or _takes_other_sides(_words(one), _words(other))
    )


def gist(question: str) -> list[str]:
    """Its words in order, but for fillers and plurals."""
    pieces = _PIECE.findall(THOUSANDS_COMMA.sub("", _WHATS.sub(r"\1", question)))
    kept = (piece.casefold() for piece in pieces if piece.casefold() not in _FILLERS)
    return [word.removesuffix("s") if len(word) > 3 else word for word in kept]


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _stems(text: str) -> set[str]:
    return set(map(stem, _words(text)))


def _figures(text: str) -> set[str]:
    spelt = {str(2 + _NUMERALS.index(word)) for word in _words(text) if word in _NUMERALS}
    return {*_FIGURE.findall(THOUSANDS_COMMA.sub("", text.replace("−", "-"))), *spelt}


def _names(text: str, other: str) -> set[str]:
    """Those that `other` lacks. "US" and the B of "plan B" are names, and "I" is not."""
    found = () if text.isupper() else (name for name in _NAME.findall(text) if name != "I")
    names = (name for name in found if name.isupper() or name.casefold() not in FUNCTION_WORDS)
    return {name for name in names if stem(name.casefold()) not in _stems(other)}


def _names_differ(one: set[str], other: set[str]) -> bool:
    """Initials on one side alone may be spelt out on the other."""
    return bool(one and other) or not all(len(name) > 1 and name.isupper() for name in one | other)


def _wanted(question: str) -> str:
    if asks_for_cause(question):
        return "cause"
    if asks_yes_or_no(question):
        return "yes or no"
    places = [
        (found.start(), order, kind)
        for order, (kind, words) in enumerate(_WANTED)
        if (found := regex.search(rf"(?i)\b(?:{words})\b", question))
    ]
    return min(places)[-1] if places else ""


def _takes_other_sides(one: set[str], other: set[str]) -> bool:
    if any({f"{p}{word}" for p in ("un", "non", "dis")} & (one ^ other) for word in one ^ other):
        return True
    for choice in _CHOICES:
        first, second = (
            {side for side in choice if any(_is_form(word, side) for word in words)}
            for words in (one, other)
        )
        if first - second and second - first:
            return True
    return False


def _is_form(word: str, side: str) -> bool:
    """Not by stems, which make one word of "employer" and "employee"."""
    endings = ("", "s", "d", "ed", "ing")
    return any(word == each + ending for each in side.split() for ending in endings)
