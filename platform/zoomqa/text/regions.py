"""Splitting a text into regions: sentences, or chunks of a fixed number of words."""

from collections.abc import Iterator
from itertools import pairwise

import regex
from nltk.tokenize.punkt import PunktParameters, PunktSentenceTokenizer

from zoomqa.text.words import FUNCTION_WORDS

Span = tuple[int, int]

MAX_REGION_CHARACTERS = 600

_ABBREVIATIONS = """
    a.m al approx apr aug ave capt cf ch co col corp dec dept dr e.g eq esp feb fig figs ft gen
    gov hon i.e inc jan jr jul jun lt ltd messrs mlle mme mr mrs ms mt nov oct p.m ph.d pp prof
    rev sec sen sept sgt sr st u.k u.s u.s.a viz vol vs
"""
_PUNKT_PARAMETERS = PunktParameters()
_PUNKT_PARAMETERS.abbrev_types = set(_ABBREVIATIONS.split())
_PUNKT = PunktSentenceTokenizer(_PUNKT_PARAMETERS)
# Punkt knows straight quotes only. One character for one keeps the offsets.
_STRAIGHT_QUOTES = str.maketrans("“”‘’«»", '""\'\'""')

_PARAGRAPH_BREAK = regex.compile(r"\n[^\S\n]*+\n|\f")
_LINE = regex.compile(r"[^\n]+")
_ITEM = regex.compile(r"\s*+(?:#{1,6}\s|[-*+]\s|[•‣▪・|]|\(?(?:\d{1,3}|[a-z])[.)]\s|```)")
_HEADING = regex.compile(r"\s*+(?:#{1,6}\s|[-=*_]{3,}\s*$|```)")
_ITEM_NUMBER = regex.compile(r"(?:#+ )?\(?(?:[\d.]{1,8}|[a-zA-Z]|[IVX]{1,5})[.)]")
_JAPANESE_STOP = regex.compile(r"[。！？]++[」』）]*+(?!(?<=[」』）])(?:と|って|を|が|は|の|に))")
_OPEN_ENDING = regex.compile(r"""(?:[!?]["')\]]*|\.["')\]]+|\.\.\.|\betc\.)$""")
_SPEECH_TAG = regex.compile(r"\p{Lu}\w* (?:said|asked|cried|shouted|replied|whispered)\s?[.,]")
_CAPITAL_START = regex.compile(r"^\P{L}*+\p{Lu}|[.!?] \p{Lu}\p{Ll}")
_STOP = regex.compile(r"[.!?。！？]")
_GERMAN_ORDINAL = regex.compile(
    r"(?i)\b(?:am|im|vom|zum|zur|beim|ab|bis|seit|der|die|das|de[mns]|[ds]?ein\w*|ihr\w*|jede\w*"
    r"|und) \d{1,3}\.$"
)
_DAY = regex.compile(r"\b\d\d?\.$")
_GERMAN_MONTH = regex.compile(
    r"(?:Januar|Jänner|Februar|März|Mai|Ju[nl]i|Oktober|Dezember|Jahrhunderts?)\b"
    r"|(?:April|August|September|November) \d{4}"
)
_NUMBER_LABEL = regex.compile(r"\b(?:[Nn]os?|Nr|Abs|p|[Aa]rt)\.$")
_CUT_POINTS = [regex.compile(cut, regex.REVERSE) for cut in (r"[;:]\s", r",\s|、", r"\n", r"\s")]
_CHUNK_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[^\s\p{Han}\p{Hiragana}\p{Katakana}]+"
)
_LETTER = regex.compile(r"[\p{L}\p{N}]")


def split_regions(text: str, chunk_words: int = 0) -> list[Span]:
    """Sentences, or chunks of `chunk_words` words. Every letter and digit is in exactly one."""
    spans = _chunks(text, chunk_words) if chunk_words else _sentences(text)
    return [_trimmed(text, span) for span in spans if _LETTER.search(text, *span)]


def _chunks(text: str, size: int) -> Iterator[Span]:
    starts = [word.start() for word in _CHUNK_WORD.finditer(text)][::size]
    for start, end in pairwise([*starts, len(text)]):
        yield from _capped(text, start, end, max(MAX_REGION_CHARACTERS, 30 * size))


def split_lines(text: str) -> list[Span]:
    """For code: whole, or if it is long, cut between lines."""
    spans: list[Span] = []
    for line in _LINE.finditer(text):
        for start, end in _capped(text, line.start(), line.end(), MAX_REGION_CHARACTERS):
            if spans and end - spans[-1][0] <= MAX_REGION_CHARACTERS:
                start = spans.pop()[0]
            spans.append((start, end))
    return [_trimmed(text, span) for span in spans if _LETTER.search(text, *span)]


def split_paragraphs(text: str) -> Iterator[Span]:
    """At blank lines, and at the other line breaks that the author meant."""
    breaks = [match.end() for match in _PARAGRAPH_BREAK.finditer(text)]
    for paragraph in pairwise([0, *breaks, len(text)]):
        yield from _blocks(text, *paragraph)


def _sentences(text: str) -> Iterator[Span]:
    text = text.translate(_STRAIGHT_QUOTES)
    for start, end in split_paragraphs(text):
        block = text[start:end]
        starts = _sentence_starts(block) if _STOP.search(block) else []
        for first, last in pairwise([0, *starts, len(block)]):
            yield from _capped(text, start + first, start + last, MAX_REGION_CHARACTERS)


def _blocks(text: str, start: int, end: int) -> Iterator[Span]:
    """Cuts a paragraph at the line breaks that the author meant, and not where it was wrapped."""
    lines = list(_LINE.finditer(text, start, end))
    width = max((len(line[0]) for line in lines), default=0)
    breaks = [
        following.start()
        for line, following in pairwise(lines)
        if _ends_block(line[0].rstrip(), following[0].lstrip(), width)
    ]
    return pairwise([start, *breaks, end])


def _ends_block(line: str, following: str, width: int) -> bool:
    if _HEADING.match(line) or _ITEM.match(following):
        return True
    last_word = line.rpartition(" ")[2]
    if following[:1].islower() or line.endswith((",", "、")) or last_word in FUNCTION_WORDS:
        return False
    # A wrapped line nearly fills the column, and nobody wraps at over 130 characters.
    return len(line) < 0.6 * min(max(width, 45), 80) or len(line) > 130


def _sentence_starts(block: str) -> list[int]:
    # Punkt is slow on very long runs without a space, and no sentence starts inside one.
    spaced = regex.sub(r"(\S{200})\S", r"\1 ", block)
    # Where no sentence has a capital, its lack says nothing.
    has_capitals = _CAPITAL_START.search(block) is not None
    starts = {
        start
        for (first, last), (start, _) in pairwise(_PUNKT.span_tokenize(spaced))
        if not _continues(block[first:last], block[start : start + 40])
        and not (has_capitals and block[start].islower())
        and not (first == 0 and _ITEM_NUMBER.fullmatch(block[:last].strip()))
    }
    return sorted(starts | {stop.end() for stop in _JAPANESE_STOP.finditer(block)})


def _continues(sentence: str, following: str) -> bool:
    """Whether Punkt cut too early: in `"Why?" she asked`, `No. 5` or `am 3. Oktober`."""
    ending = sentence[-8:]
    if following[0] in "]),;":
        return True
    if _OPEN_ENDING.search(ending) and (following[0].islower() or _SPEECH_TAG.match(following)):
        return True
    if _GERMAN_ORDINAL.search(sentence[-20:]):
        return True
    if _DAY.search(ending) and _GERMAN_MONTH.match(following):
        return True
    return bool(_NUMBER_LABEL.search(ending)) and following[0].isdigit()


def _capped(text: str, start: int, end: int, limit: int) -> Iterator[Span]:
    """Cuts an overlong span at the strongest pause available, so that a reader can take it."""
    while end - start > limit:
        low, high = start + limit // 4, start + 3 * limit // 4
        pauses = (cut.search(text, low, high) for cut in _CUT_POINTS)
        middle = next((pause.end() for pause in pauses if pause), high)
        yield start, middle
        start = middle
    yield start, end


def _trimmed(text: str, span: Span) -> Span:
    start, end = span
    piece = text[start:end]
    return end - len(piece.lstrip()), start + len(piece.rstrip())
