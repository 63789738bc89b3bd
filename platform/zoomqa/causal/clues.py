"""Clue terms, which propose that one or two sentences state a cause and its effect."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import regex

from zoomqa.text.regions import Span

Pair = tuple[Span, Span]  # The cause, then the effect.


class Direction(Enum):
    CAUSE_FOLLOWS = auto()  # "E because C", or "Because C, E"
    EFFECT_FOLLOWS = auto()  # "C, so E"
    CAUSE_ENDS_HERE = auto()  # "E のは C からだ"


@dataclass(frozen=True)
class Clue:
    name: str
    direction: Direction
    pattern: str
    strong: bool = True  # A weak clue, such as "to", is usually not causal.
    inside: bool = False  # The corpus counts some clues as part of the span that they lead.
    joins: bool = False  # At the start of a sentence, it refers to the sentence before.


_CAUSE, _EFFECT = Direction.CAUSE_FOLLOWS, Direction.EFFECT_FOLLOWS
_SUBJECT = (
    r"(?:i|you|he|she|it|we|they|there|the|an?|his|her|its|their|our|your|my|no|nobody|nothing"
    r"|this|these|all|every\w*|each|when|as|at|in|now|do|please|(?-i:\p{Lu}\w*))\b"
)
_TIME = (
    r"(?:(?:the|early|late|last|about|mid)[ -])*"
    r"(?:\d{4}s?\b|\d+(?:st|nd|rd|th)\b|\d[\d:.]* ?[ap]\.?m"
    r"|(?:then|yesterday|childhood|birth|dawn|noon|midnight|morning|night|week|month|year|spring"
    r"|summer|autumn|winter|that (?:day|time)|(?:mon|tues|wednes|thurs|fri|satur|sun)day|january"
    r"|february|march|april|may|june|july|august|september|october|november|december)\b)"
)
# After a perfect tense, or before a time, "since" tells when and not why.
_SINCE = rf"(?<!\b(?:ever|long) |\b(?:has|have|had)\b(?! to\b)[^,;]*)since(?! {_TIME})(?= \w)"
_EXPLAINS = (
    r"(?:this|that|it)(?: is| was| happens| happened|'s)(?: \w+ly| partly| done)? "
    r"(?:because(?: of)?|due to)"
    r"|(?:the|one|another) (?:main |usual |primary )?(?:reason|cause) "
    r"(?:(?:for|of) (?:this|that) )?(?:is|was)(?: that)?"
)
_THEREFORE = (
    r"(?:and )?(?:therefore|thus|hence|consequently|as a (?:result|consequence)(?! of)"
    rf"|for (?:this|that) reason|because of (?:this|that|which)(?= ?,| {_SUBJECT})"
    r"|(?:this|that|which) (?:is|was) why|due to which)"
)
_BECAUSE_OF = (
    r"because of|(?:(?:is|are|was|were) )?due to(?! (?:be|arrive|start|open|leave)\b)|owing to"
    r"|thanks to|on account of|as a result of|in view of|in response to|in the wake of"
)
_CAUSED_BY = (
    r"(?:(?:is|are|was|were|be|been) )?(?:caused|triggered|prompted|sparked|driven) by"
    r"|attribut(?:able|ed) to"
    r"|(?:result|stem)(?:s|ed|med)? from"
)
_CAUSES = (
    r"(?:(?:which|this|that) )?(?:(?:can|may|will|could|has|have|had) )?"
    r"(?:(?<!\b(?:the|a|of|no|its|main|root) )caus(?:es?|ed|ing)|(?:leads?|led|leading) to"
    r"|result(?:s|ed|ing)? in|(?:trigger|spark|prompt)(?:ed|ing))"
)
_PURPOSE = r"so that|in order (?:to|that)|so as to|in (?:a bid|an attempt) to|lest|for fear"
_DEMANDING = (
    r"demanding|seeking|protesting|condemning|alleging|opposing|urging|accusing|calling for"
    r"|in protest|in support of"
)
_LEAVING = r"leaving|killing|injuring|forcing|affecting|making"
_TO_VERB = (
    r"to(?! (?:the|an?|him|her|his|its?|them|their|me|my|us|our|you|your|this|that|\d+"
    r"|(?-i:\p{Lu}\w*))\b)"
)

# Where two match at the same place, the first wins.
ENGLISH = (
    Clue("this is because", _CAUSE, _EXPLAINS, joins=True),
    Clue("therefore", _EFFECT, _THEREFORE, joins=True),
    Clue("because of", _CAUSE, _BECAUSE_OF),
    Clue("caused by", _CAUSE, _CAUSED_BY),
    Clue("because", _CAUSE, r"because"),
    Clue("since", _CAUSE, _SINCE),
    Clue("so that", _CAUSE, _PURPOSE, inside=True),
    Clue("so", _EFFECT, rf"(?:and so|(?<=[,;] |^\W*)so)(?=,| {_SUBJECT})", joins=True),
    Clue("so ... that", _EFFECT, r"(?<=\b(?:so|such) (?:[\w-]+ ){1,4})that"),
    Clue("causes", _EFFECT, _CAUSES, joins=True),
    Clue(", for", _CAUSE, r"(?<=[,;] |^\W*)for(?= (?:i|you|s?he|it|we|they|there)\b)", joins=True),
    Clue("demanding", _CAUSE, _DEMANDING, strong=False, inside=True),
    Clue("leaving", _EFFECT, _LEAVING, strong=False, inside=True),
    Clue("to", _CAUSE, _TO_VERB, strong=False, inside=True),
    Clue("against", _CAUSE, r"against", strong=False, inside=True),
    Clue("for", _CAUSE, r"for", strong=False),
    Clue("as", _CAUSE, r"as", strong=False),
    Clue("after", _CAUSE, r"after|following", strong=False),
    Clue("when", _CAUSE, r"when|if", strong=False),
    Clue("over", _CAUSE, r"over|in connection with", strong=False),
    Clue("by", _CAUSE, r"by|with", strong=False),
)

_NAZENARA = r"^(?:なぜなら(?:ば)?|というのも|(?:その|この)?(?:理由|原因)(?:は|として(?:は)?))"
_SONO_TAME = (
    r"^(?:[そこ]の(?:ため|結果|せいで|おかげで)|これ(?:により|によって)"
    r"|したがって|従って|だから|それゆえ|ゆえに)"
)
_KARA_DA = (
    r"(?:から|の?ため|の?せい|が(?:原因|理由))(?:だ|で(?:ある|あった|す|した)|だった)(?=。?$)"
)
_TAME = (
    r"の?(?:ため|為)に?(?=、)|(?<=[たるいな])ために?(?![のだで])|の?(?:せいで|おかげで)"
    r"|(?:が|を)(?:原因|理由)(?:で|に|として)(?!あ)|ことから"
)
JAPANESE = (
    Clue("なぜなら", _CAUSE, _NAZENARA, joins=True),
    Clue("そのため", _EFFECT, _SONO_TAME, joins=True),
    Clue("からだ", Direction.CAUSE_ENDS_HERE, _KARA_DA, joins=True),
    Clue("理由は", _CAUSE, r"の?(?:理由|原因)は"),
    Clue("ため", _EFFECT, _TAME),
    Clue("ので", _EFFECT, r"(?<!も)な?ので(?![あすしはも])|(?<=[たるいだ])から(?=、)"),
    Clue("により", _EFFECT, r"により(?!ます)|によって(?![はも])"),
)

_ENGLISH = regex.compile(
    r"\b(?:"
    + "|".join(f"(?P<c{n}>{clue.pattern})" for n, clue in enumerate(ENGLISH))
    + r")\b(?!-)",
    regex.IGNORECASE,
)
_JAPANESE = regex.compile("|".join(f"(?P<c{n}>{clue.pattern})" for n, clue in enumerate(JAPANESE)))
_OPENING = regex.compile(r"\W*(?:(?:and|but) )?", regex.IGNORECASE)
_CLAUSE_END = regex.compile(r"[,;:](?!\d)")
_TOPIC_END = regex.compile(r"のは、?")
_CORE = regex.compile(r"\w(?:.*\w)?", regex.DOTALL)


@dataclass(frozen=True)
class Candidate:
    """A clue in its sentence, which may have the previous one before it. Offsets are in `text`."""

    text: str
    clue: Clue
    clue_span: Span
    sentence_start: int = 0

    @property
    def leads(self) -> bool:
        return bool(_OPENING.fullmatch(self.text, self.sentence_start, self.clue_span[0]))

    def spans_by_rule(self) -> Pair | None:
        """The cause and the effect, taken as the clauses on either side of the clue."""
        text, (start, end) = self.text, self.clue_span
        if self.clue.direction is Direction.CAUSE_ENDS_HERE:
            topic = _TOPIC_END.search(text, 0, start)
            middle = topic.span() if topic else (self.sentence_start, self.sentence_start)
            return cores(text, (middle[1], start), (0, middle[0]))
        pause = _CLAUSE_END.search(text, end + 2)
        led = start if self.clue.inside else end
        if self.leads and not self.sentence_start:  # "Because C, E."
            if not pause or self.clue.direction is Direction.EFFECT_FOLLOWS:
                return None
            return cores(text, (led, pause.start()), (pause.end(), len(text)))
        before, after = (0, start), (led, pause.start() if pause else len(text))
        if self.clue.direction is Direction.CAUSE_FOLLOWS:
            return cores(text, after, before)
        return cores(text, before, after)


def propose(sentence: str, previous: str = "", *, japanese: bool = False) -> Iterator[Candidate]:
    """`previous` is the sentence before, with the space that follows it."""
    clues, pattern = (JAPANESE, _JAPANESE) if japanese else (ENGLISH, _ENGLISH)
    for match in pattern.finditer(sentence):
        clue = clues[int(str(match.lastgroup)[1:])]
        candidate = Candidate(sentence, clue, match.span())
        if clue.direction is Direction.CAUSE_ENDS_HERE:
            if regex.search(f"{_NAZENARA}|(?:理由|原因)は", sentence):  # The same relation again.
                continue
            needs_previous = not _TOPIC_END.search(sentence)
        else:
            needs_previous = clue.joins and candidate.leads
        if needs_previous and previous:
            shift = len(previous)
            span = (match.start() + shift, match.end() + shift)
            yield Candidate(previous + sentence, clue, span, shift)
        elif not needs_previous:
            yield candidate


def cores(text: str, cause: Span, effect: Span) -> Pair | None:
    """Without the punctuation at their edges; None if either has no word."""
    first, second = _CORE.search(text, *cause), _CORE.search(text, *effect)
    return (first.span(), second.span()) if first and second else None
