"""Whether a text is in another language than English."""

from functools import cache, lru_cache
from typing import Any

import regex

from zoomqa.text.words import is_japanese

# Words that are common in English, and in no other language.
_ENGLISH = frozenset("""
    the and of that with what which who why how when where does did are were this from have you not
    can should would many much be by it its they their there she his
""".split())  # noqa: SIM905  # fmt: skip
_PROSE_WORD = regex.compile(r"(?<![^\s¿¡\"“„«(])\p{L}[\p{L}\p{M}'’-]*+(?=[.,;:!?\"”»)]*(?:\s|$))")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}\p{Common}]")
_LETTER = regex.compile(r"\p{L}")
_SAMPLE_PIECES, _PIECE_CHARACTERS = 8, 400
_ENGLISH_SHARE = 0.06
_FEWEST_WORDS = 3
_LEAST_PROBABILITY = 0.4
_ODDS_AGAINST_ENGLISH = 100


def is_foreign(text: str) -> bool:
    """False if in doubt, as of a few keywords or a table of names."""
    step = max(len(text) // _SAMPLE_PIECES, _PIECE_CHARACTERS)
    return _is_foreign(
        "".join(text[at : at + _PIECE_CHARACTERS] for at in range(0, len(text), step))
    )


@lru_cache(maxsize=1024)
def _is_foreign(sample: str) -> bool:
    if is_japanese(sample) or 2 * len(_OTHER_SCRIPT.findall(sample)) > len(_LETTER.findall(sample)):
        return True
    words = _PROSE_WORD.findall(sample)
    # Nearly all English ends here, and so never waits for the identifier to load.
    if sum(word.lower() in _ENGLISH for word in words) >= _ENGLISH_SHARE * len(words):
        return False
    if len(words) < _FEWEST_WORDS or 2 * sum(word[0].islower() for word in words) < len(words) - 2:
        return False
    ranking = _identifier().rank(" ".join(words))
    likeliest, english = ranking[0][1], dict(ranking)["en"]
    return likeliest > _LEAST_PROBABILITY and likeliest > _ODDS_AGAINST_ENGLISH * english


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
