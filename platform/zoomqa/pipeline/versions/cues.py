"""Which of a document's versions a question is about."""

import datetime
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import regex

from zoomqa.documents.editions.edition import PAST, Edition, Status
from zoomqa.documents.editions.kinds import STANDING
from zoomqa.documents.editions.marks import VERSION, version_in, version_order
from zoomqa.documents.showing.context import searchable
from zoomqa.documents.splitting.regions import Region
from zoomqa.pipeline.versions.comparing import Key, is_newer
from zoomqa.text.dates import When, dates_in

_NOUN = rf"(?:{STANDING}|version|edition|revision|document|agreement|contract|limit|one)s?\b"
_MOST_CHARACTERS = 1000  # Of a question.
_WAS = r"\b(?:was|were|did|had)\b"


def _describing(words: str) -> str:
    """As in "the old travel policy" and "What was the old cap?", but not "my old laptop"."""
    return (
        rf"(?<!\b(?:an?|my|with|without|need|get) )\b(?:{words}) (?:\w+ ){{0,2}}{_NOUN}"
        r"|(?<=\b(?:what|which|who|how \w+)(?: \w+)? (?:is|are|was|were) the )"
        rf"(?:{words})\b(?: \w+)?"
    )


_ASKS_FOR = {
    "oldest": _describing("oldest|earliest|original") + rf"|\bfirst (?:version|edition)\b"
    rf"|(?<={_WAS}.*)\boriginally\b",
    "previous": _describing("old|older|previous|earlier|former|prior|archived|obsolete|expired")
    + r"|\bsuper[sc]eded\b|\bused to be\b|(?<=\bdid\b.*)\bused? to\b|\bformerly\b"
    rf"|(?<={_WAS}.*)\b(?:previously|in the past|last (?:version|edition)"
    r"|before(?=\W*$| the (?:change|update|new)))",
    "draft": _describing("draft|proposed") + r"|\b(?:in|under|to|does) the draft\b",
    "upcoming": _describing("upcoming|future|forthcoming|new|next")
    + r"|\b(?:what|how \w+) will (?:the|our) .* be\b",
    "current": _describing("current|latest|newest|present") + r"|\b(?:now|today|currently)\b",
    "all": r"\b(?:has|have|did) (?!(?:i|we|you|my|to)\b)(?:\w+ ){1,5}?"
    r"(?:chang|increas|decreas|ris|(?:go|gone) (?:up|down))"
    r"|\bwhat(?:['’]s| has)? (?:changed|new)\b"
    r"|\b(?:each|every|all|both|between(?: the)?(?: two)?|across) (?:versions?|editions?)\b",
}
_PATTERNS = {cue: regex.compile(words, regex.IGNORECASE) for cue, words in _ASKS_FOR.items()}
# A year may be a number of miles, or the year that someone was hired.
_HAPPENED = regex.compile(r"\b(?:hired|born|joined|started|employed|built|made)")
_LEADS_TO_DATE = regex.compile(
    rf"(?i)(?<!{_HAPPENED.pattern} )"
    r"\b(?:in|for|on|of|at|the|during|from|between|and|or|to|under|after"
    r"|(?P<before>before(?: the)?)) $"
    r"|^$"
)
_IS_COUNTED = regex.compile(r" (?:(?!was|does|is|has|as|this)[a-z]+s|km|kg|[MG]B|[A-Z]{3})\b")
_DATE_PHRASE = regex.compile(r"(?i)(?:in|on|during|before|after) (?!the ).*?(?P<year>\d{4}).*")
_QUALIFIES = regex.compile(
    r"(?i)(old|older|previous|earlier|former|prior|original|expired|new|next|draft)"
    rf" (?!{_NOUN})(\w+)"
)
_OTHER_YEAR = regex.compile(
    rf"(?i)(?<={_WAS}.*)\b(?P<last>last year)\b|\b(?P<last>last year)['’]s (?:\w+ ){{0,2}}{_NOUN}"
    rf"|(?<=\bwill\b.*)\bnext year\b|\bnext year['’]s (?:\w+ ){{0,2}}{_NOUN}"
)


@dataclass(frozen=True)
class Cue:
    """Words in a question that point to a version, such as "the old policy" or "in 2022"."""

    words: str
    kind: str
    version: str = ""
    when: When | None = None


def version_cues(question: str, texts: Sequence[str]) -> list[Cue]:
    """`texts` are the documents that the question is about."""
    question = " ".join(question.split())[-_MOST_CHARACTERS:]
    found = [Cue(m[0], "version", version_in(m[0])) for m in VERSION.finditer(question)]
    found += _dates_asked(question)
    for kind, pattern in _PATTERNS.items():
        if (match := pattern.search(question)) and not _is_a_topic(match[0], texts):
            found.append(Cue(match[0], kind))
    return found


def wanted(versions: Mapping[Key, Edition], cues: list[Cue]) -> dict[Key, str]:
    """Those to read, each with the words that ask for it. By default, the newest in force."""
    exact = [cue for cue in cues if cue.version or cue.when]
    others = [cue for cue in cues if cue.kind in ("current", "all")]
    # "The old policy of 2022" is one cue, and so is "the change from 2022 to 2025".
    followed = exact if len(exact) > 1 else exact + others if exact else cues
    chosen = {key: cue.words for cue in followed for key in _matching(versions, cue)}
    return chosen or dict.fromkeys(current(versions), "")


def current(versions: Mapping[Key, Edition]) -> list[Key]:
    """With none in force, the last that was, or else whatever there is."""
    in_force = _newest(versions, lambda edition: edition.in_force)
    return in_force or _with_status(versions, *PAST) or _newest(versions, lambda edition: True)


def without_version_date(regions: Sequence[Region], question: str) -> str:
    """The question without the date that chose the version, if the evidence lacks that date.

    A reader would doubt that the policy of 2022 tells what held "in 2023".
    """
    asked = {region.edition.chosen_for for region in regions}
    if len(asked) != 1 or not (phrase := _DATE_PHRASE.fullmatch(asked.pop())):
        return question
    texts = (" ".join([r.edition.title, *r.block.headings, searchable(r)]) for r in regions)
    if any(phrase["year"] in text for text in texts):
        return question
    return regex.sub(rf" ?\b{regex.escape(phrase[0])},?", "", question, count=1).strip()


def _is_a_topic(words: str, texts: Sequence[str]) -> bool:
    """A policy that speaks of "prior approval" isn't asked for in its prior version."""
    if not (pair := _QUALIFIES.match(words)):
        return False
    pattern = regex.compile(rf"(?i)\b{pair[1]}\s+{pair[2]}(?! {_NOUN})")
    return any(map(pattern.search, texts))


def _dates_asked(question: str) -> Iterator[Cue]:
    for date in dates_in(question):
        lead = _LEADS_TO_DATE.search(question[: date.start])
        is_last = not question[date.end :].strip("?. ") and not _HAPPENED.search(question)
        if ((lead or is_last) and not _IS_COUNTED.match(question, date.end)) or regex.match(
            rf"(?i)(?:['’]s)? (?:\w+ ){{0,2}}{_NOUN}", question[date.end :]
        ):
            kind = "before" if lead and lead["before"] else "date"
            yield Cue(
                (lead[0] if lead else "") + question[date.start : date.end], kind, "", date.when
            )
    if found := _OTHER_YEAR.search(question):
        year = datetime.date.today().year + (-1 if found["last"] else 1)
        yield Cue(found[0], "date", when=When.of(str(year)))


def _matching(versions: Mapping[Key, Edition], cue: Cue) -> list[Key]:
    """If the one that is asked for isn't there, all are read, so that none passes for it."""
    if cue.when:
        return _in_force_at(versions, cue.when, before=cue.kind == "before") or list(versions)
    if cue.version:
        asked = version_order(cue.version)
        same = _newest(versions, lambda e: version_order(e.version) == asked)
        later = _newest(versions, lambda e: version_order(e.version)[: len(asked)] == asked)
        return same or later or list(versions)
    now = current(versions)
    past = {
        key: edition
        for key, edition in versions.items()
        if key not in now and edition.status not in ("draft", "upcoming")
    }
    match cue.kind:
        case "previous":
            return _newest(past, lambda edition: True)
        case "oldest":
            return [k for k, e in past.items() if not any(is_newer(e, o) for o in past.values())]
        case "draft":
            return _with_status(versions, "draft") or _with_status(versions, "upcoming")
        case "upcoming":
            return _with_status(versions, "upcoming") or now
        case "current":
            return now
    return list(versions)


def _in_force_at(versions: Mapping[Key, Edition], asked: When, *, before: bool) -> list[Key]:
    dated = {key: e.when for key, e in versions.items() if e.when}
    named = [key for key, e in versions.items() if e.period and e.period.overlaps(asked)]
    within = [key for key, when in dated.items() if when.overlaps(asked)]
    begun = [key for key in named if key not in dated or not dated[key].is_after(asked)] or within
    issued = {key: versions[key] for key in begun if versions[key].status != "draft"}
    if begun and not before:
        # A year may have had several. On one day, a single one held.
        is_day = len(asked.day_first) > len("2025")
        return (_newest(issued, lambda edition: True) if is_day else list(issued)) or begun
    earlier = {key: versions[key] for key, when in dated.items() if asked.is_after(when)}
    undated = [key for key in versions if key not in dated and versions[key].status != "draft"]
    return _newest(earlier, lambda edition: edition.status != "draft") + undated


def _with_status(versions: Mapping[Key, Edition], *statuses: Status) -> list[Key]:
    return _newest(versions, lambda edition: edition.status in statuses)


def _newest(versions: Mapping[Key, Edition], suits: Callable[[Edition], bool]) -> list[Key]:
    """Several, if none of them is plainly newer."""
    suited = {key: edition for key, edition in versions.items() if suits(edition)}
    newest = [k for k, e in suited.items() if not any(is_newer(o, e) for o in suited.values())]
    return newest or list(suited)
