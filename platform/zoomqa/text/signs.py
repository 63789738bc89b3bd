"""Names that differ only by a sign, as C, C++ and C# do. `words` takes all three for "c"."""

import regex

from zoomqa.text import words

SIGN = regex.compile(r"(?<=\p{L})(?:\+\+|\+(?!\w))|(?<=\b\p{L})#(?!\w)")


def spelt_out(text: str) -> str:
    return SIGN.sub(lambda sign: sign[0].replace("+", "plus").replace("#", "sharp"), text)


def stems(text: str) -> list[str]:
    return words.stems(spelt_out(text))


def content_terms(text: str) -> list[str]:
    return words.content_terms(spelt_out(text))
