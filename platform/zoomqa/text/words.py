"""Words, stems and content words, in English, other spaced scripts and Japanese."""

import math
import threading
import unicodedata
from functools import cache, lru_cache
from typing import Any

import regex
from nltk.stem.porter import PorterStemmer

from zoomqa.core.errors import ZoomQAError

_JAPANESE_LETTER = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
_LATIN_LETTER = regex.compile(r"\p{Latin}")
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")
_TOKEN = regex.compile(rf"({_WORD.pattern})|(\S)")
_MECAB_PIECE = regex.compile(r"[^\s。]{1,2000}|。")  # MeCab crashes on very long input.
_MECAB_LOCK = threading.Lock()  # A tagger reuses its nodes from one call to the next.
_NEGATION = regex.compile(
    r"(?i)\b(?:no|not|never|neither|nor|without|except|excluding|other than|apart from|fails? to"
    r"|(?:do|does|did)nt)\b|n['’]t\b"
)
_STEMMER = PorterStemmer()

_FUNCTION_WORDS = """
    a about above after again against all also am an and any are as at be because been before
    being below between both but by can could d did didn do does doesn doing don down during each
    for from had has have having he her here hers herself him himself his how i if in into is isn
    it its itself just ll m may me might more most must my myself no nor not now of off on once
    only or other our ours out over own re s same shall she should so some such t than that the
    their theirs them themselves then there these they this those through to too under until up
    upon us ve very was wasn we were what when where which while who whom whose why will with
    would you your yours
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
_JAPANESE_CONTENT_TAGS = frozenset({"名詞", "動詞", "形容詞", "形状詞"})
_JAPANESE_LIGHT_WORDS = frozenset({"為る", "居る", "有る", "成る", "事", "物", "為", "様", "言う"})


def is_japanese(text: str) -> bool:
    """True unless Latin letters dominate, so that a name in kanji doesn't call for MeCab."""
    if text.isascii():
        return False
    japanese = len(_JAPANESE_LETTER.findall(text))
    return japanese > 0 and 5 * japanese >= len(_LATIN_LETTER.findall(text))


def words(text: str) -> list[str]:
    """The words of `text` in lower case, without punctuation."""
    text = unicodedata.normalize("NFKC", text).lower()
    if is_japanese(text):
        return [surface for surface, _ in _morphemes(text) if _WORD.search(surface)]
    return _WORD.findall(text)


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """Porter's stem. Like rouge-score, it leaves words of up to three letters alone."""
    return _STEMMER.stem(word) if len(word) > 3 else word


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


def is_negated(text: str) -> bool:
    """In English."""
    return _NEGATION.search(text) is not None


def content_terms(text: str) -> list[str]:
    """The stems (in Japanese, the lemmas) of the words that carry meaning."""
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).lower())
    if is_japanese(text):
        return [term for _, term in _morphemes(text) if term]
    return [stem(word) for word in _WORD.findall(text) if word not in FUNCTION_WORDS]


def term_cosine(one: str, other: str) -> float:
    """Of their sets of content terms: 0 if they share none, and 1 if they have the same ones.

    Unlike a tf-idf score, it does not depend on what else an index holds.
    """
    first, second = set(content_terms(one)), set(content_terms(other))
    return len(first & second) / math.sqrt(len(first) * len(second) or 1)


def tokens_and_terms(text: str) -> list[tuple[str, str | None]]:
    """Each word or mark as it is written, with the content term that only some words have."""
    text = unicodedata.normalize("NFKC", text)
    if is_japanese(text):
        return _morphemes(text)
    return [(word or mark, _term(word.lower())) for word, mark in _TOKEN.findall(text)]


def _term(word: str) -> str | None:
    return stem(word) if word and word not in FUNCTION_WORDS else None


def _morphemes(text: str) -> list[tuple[str, str | None]]:
    with _MECAB_LOCK:
        return [
            (node.surface, _japanese_term(node))
            for piece in _MECAB_PIECE.findall(text)
            for node in _mecab()(piece)
        ]


def _japanese_term(node: Any) -> str | None:
    if node.feature.pos1 not in _JAPANESE_CONTENT_TAGS or not _WORD.search(node.surface):
        return None
    lemma = (node.feature.lemma or node.surface).split()[0]
    return None if lemma in _JAPANESE_LIGHT_WORDS else lemma


@cache
def _mecab() -> Any:
    try:
        import fugashi
        import unidic_lite
    except ImportError as error:
        raise ZoomQAError("Japanese text needs the extra: pip install 'zoomqa[ja]'") from error
    return fugashi.Tagger(f'-d "{unidic_lite.DICDIR}"')
