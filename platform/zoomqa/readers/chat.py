"""What chat readers share, whether the model is in this process or behind an endpoint."""

import math
import unicodedata
from collections.abc import Sequence
from statistics import fmean

import regex

from zoomqa.core.answer import Reading
from zoomqa.documents.showing.excerpts import excerpts_of
from zoomqa.documents.splitting.regions import Region
from zoomqa.readers.base import Reader
from zoomqa.readers.instructions import is_refusal
from zoomqa.settings import CHAT
from zoomqa.text.literals import THOUSANDS_COMMA

REFUSED = Reading("", 0, doubt=1)

_VERDICT = regex.compile(r"\A(Yes|No)(?:[;:]| [-–—]) ")  # Programs compare the first word.
_WORD = regex.compile(r"[^\s(\[\"“'‘](?:\S*[^\s.,;:!?)\]\"”'’])?")
_DASH = regex.compile(r"[\p{Pd}−]")
_ACCENT = regex.compile(r"(?<=\p{Latin})\p{M}+")


class ChatReader(Reader):
    context_words = 260
    calibrations = (CHAT,)

    def context(self, regions: Sequence[Region], question: str) -> str:
        return excerpts_of(regions)


def reading_of(reply: str, context: str, log_probabilities: Sequence[float]) -> Reading:
    if is_refusal(reply, context) or not reply.strip():
        return REFUSED
    confidence = math.exp(fmean(log_probabilities or [0]))
    text = _VERDICT.sub(r"\1, ", reply.strip())
    return Reading(respelt(text, context), confidence, 0, tuple(log_probabilities))


def performed(reply: str, log_probabilities: Sequence[float]) -> Reading:
    return Reading(reply.strip(), math.exp(min(log_probabilities, default=0)))


def respelt(answer: str, context: str) -> str:
    """A model tidies what it copies: "−70" becomes "-70", and "Muñoz" may lose its tilde."""
    words = _WORD.findall(context)
    own = {_folded(word): word for word in words} | {word: word for word in words}
    return _WORD.sub(lambda word: own.get(word[0]) or own.get(_folded(word[0]), word[0]), answer)


def _folded(word: str) -> str:
    word = _ACCENT.sub("", unicodedata.normalize("NFKD", word))
    return THOUSANDS_COMMA.sub("", _DASH.sub("-", word))
