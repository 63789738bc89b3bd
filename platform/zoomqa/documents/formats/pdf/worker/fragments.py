"""From glyphs to stretches of text."""

import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from statistics import median

from .cells import MID_HEIGHT, Fragment, in_cells, runs_of
from .glyphs import Glyph
from .rules import Rules

RAISE, LOWER = "\x0e", "\x0f"  # Round a superscript.
# All in ems.
_WORD_GAP = 0.11
_CELL_GAP = 1.1
_CODE_CELL_GAP = 6
_SAME_LINE = 0.62
_RAISED = 0.2
_ACCENTS = dict(
    zip(
        "´`¨ˆ˜¸˚ˇ˘˙˝¯˛",
        "\u0301\u0300\u0308\u0302\u0303\u0327\u030a\u030c\u0306\u0307\u030b\u0304\u0328",
        strict=True,
    )
)
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}


def fragments_of(glyphs: Iterable[Glyph], rules: Rules) -> list[Fragment]:
    runs = runs_of(glyphs, lambda run, glyph: _follows(run[-1], glyph, rules))
    return in_cells([_joined(run) for run in runs], rules)


def _follows(last: Glyph, glyph: Glyph, rules: Rules) -> bool:
    size = max(last.style.size, glyph.style.size)
    if (
        glyph.style.angle != last.style.angle
        or abs(glyph.baseline - last.baseline) > _SAME_LINE * size
    ):
        return False
    height, rules = glyph.baseline + MID_HEIGHT * size, rules.at(glyph.style.angle)
    if glyph.left - last.right > _WORD_GAP * size and rules.divide(last.right, glyph.left, height):
        return False
    widest = _CODE_CELL_GAP if last.style.mono and glyph.style.mono else _CELL_GAP
    if last.text in ".?!:" and not last.style.mono:  # Justified lines stretch there.
        widest *= 1.5
    is_right_to_left = unicodedata.bidirectional(glyph.text) in ("R", "AL")
    goes_back = glyph.left < last.left - 2 * size and not is_right_to_left
    return glyph.left - last.right < widest * size and not goes_back


def _joined(run: list[Glyph]) -> Fragment:
    run = _with_accents(run)
    typical = sorted(run, key=lambda glyph: glyph.style.size)[len(run) * 3 // 4]
    size, pieces, was_raised = typical.style.size, [], False
    tracking = _tracking(run)
    for last, glyph in zip([run[0], *run], run, strict=False):
        is_raised = (
            glyph.style.size < 0.9 * size and glyph.baseline - typical.baseline > _RAISED * size
        )
        if was_raised and not is_raised:
            pieces.append(LOWER)
        gap = glyph.left - last.right
        if glyph is not last and (gap > tracking + _WORD_GAP * size or glyph.after_space):
            is_spacing = is_raised and not was_raised and gap < 2 * _WORD_GAP * size
            pieces.append("" if is_spacing else " ")
        if is_raised and not was_raised:
            pieces.append(RAISE)
        pieces.append(glyph.text)
        was_raised = is_raised
    text = "".join(pieces).translate(_LIGATURES) + LOWER * was_raised
    # PDFium gives UTF-16 units, and a damaged file may hold half a pair.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    letters = [glyph.style for glyph in run if glyph.text.isalnum()] or [typical.style]
    return Fragment(
        unicodedata.normalize("NFC", text),
        min(glyph.left for glyph in run),
        max(glyph.right for glyph in run),
        typical.baseline,
        size,
        typical.style.angle,
        bold=all(style.bold for style in letters),
        mono=all(style.mono for style in letters),
    )


def _tracking(run: list[Glyph]) -> float:
    """The space between the letters of a word, as in a heading that is set wide."""
    pairs = (pair for pair in pairwise(run) if pair[0].text.isalpha() and pair[1].text.isalpha())
    gaps = [glyph.left - last.right for last, glyph in pairs if not glyph.after_space]
    return max(median(gaps), 0) if len(gaps) > 3 else 0


def _with_accents(run: list[Glyph]) -> list[Glyph]:
    """TeX prints an accent as a character of its own, over the letter before or after it."""
    kept = []
    for number, glyph in enumerate(run):
        before, after = run[max(number - 1, 0) : number], run[number + 1 : number + 2]
        if glyph.text in _ACCENTS and (letter := _accented(glyph, before, after)):
            letter.text = letter.text.replace("ı", "i") + _ACCENTS[glyph.text]
            letter.after_space = letter.after_space or glyph.after_space
            letter.left = min(letter.left, glyph.left)
        else:
            kept.append(glyph)
    return kept


def _is_apart(last: Glyph, glyph: Glyph) -> bool:
    return glyph.after_space or glyph.left - last.right > _WORD_GAP * glyph.style.size


def _accented(accent: Glyph, before: list[Glyph], after: list[Glyph]) -> Glyph | None:
    middle = (accent.left + accent.right) / 2
    for letter in (*after, *before):
        if letter.text.isalpha() and letter.left < middle < letter.right:
            return letter
    if accent.style.mono or not after or _is_apart(accent, after[0]):
        return None
    # Side by side, it may be a quotation mark, or an apostrophe as in "it´s".
    is_in_word = bool(before) and before[0].text.isalpha() and not _is_apart(before[0], accent)
    base = after[0].text.replace("ı", "i")
    if accent.text in "´`" and base.lower() not in "aeiouy":
        return None
    composes = len(unicodedata.normalize("NFC", base + _ACCENTS[accent.text])) == 1
    return after[0] if composes and (is_in_word or accent.text != "`") else None
