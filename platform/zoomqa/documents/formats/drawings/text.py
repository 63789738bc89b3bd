"""The paragraphs of a shape's text, as they are shown."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from zoomqa.documents.formats.equations import linear
from zoomqa.documents.formats.numerals import numeral
from zoomqa.documents.formats.office.elements import Element, is_on, tag_of
from zoomqa.documents.formats.symbols import in_unicode
from zoomqa.documents.formats.writer import superscript

_USUAL_SIZE = 18  # In points.
_BULLETS = ("{*}buNone", "{*}buAutoNum", "{*}buChar", "{*}buBlip")
_MEANINGFUL_BULLETS = frozenset("✓✔✗✘☑☒☐")
_PRIVATE_USE = re.compile("[\uf020-\uf0ff]+")
# A scheme's name says how it counts, and then its punctuation: "romanUcParenR" is "IV)".
_FIRST_NUMERALS = {
    "alphaLc": "a",
    "alphaUc": "A",
    "romanLc": "i",
    "romanUc": "I",
    "circleNum": "①",
    "ea1": "一",
    "thaiAlpha": "ก",
    "thaiNum": "๑",
    "hindiNum": "१",
    "hebrew": "א",
}
_PUNCTUATION = {"ParenBoth": "({})", "ParenR": "{})", "Period": "{}.", "Minus": "{}-"}


class Paragraph(NamedTuple):
    text: str  # With its automatic number.
    level: int = 1
    size: float = _USUAL_SIZE  # Of its smallest type.
    is_bold: bool = False
    is_listed: bool = False


def paragraphs_of(element: Element) -> list[str]:
    """Those that have text, in a text body or in anything that holds one."""
    return [paragraph.text for paragraph in styled_paragraphs(element)]


def styled_paragraphs(element: Element, list_styles: Sequence[Element] = ()) -> Iterator[Paragraph]:
    """`list_styles` are those that it inherits from, the nearest first."""

    @cache
    def inherited(level: int) -> tuple[list[Element], list[Element]]:
        formats = [f for style in list_styles for f in style.iterfind(f"{{*}}lvl{level}pPr")]
        return formats, [font for each in formats for font in each.iterfind("{*}defRPr")]

    numbers = _Numbers()
    for paragraph in element.iter("{*}p"):
        own = paragraph.findall("{*}pPr")
        level = int(own[0].get("lvl", 0)) + 1 if own else 1
        formats, fonts = inherited(level)
        fonts = [*paragraph.iterfind("{*}pPr/{*}defRPr"), *fonts]
        runs = [(run, [*run.iterfind("{*}rPr"), *fonts]) for run in _runs(paragraph)]
        pieces = [(_shown(run, fonts), fonts) for run, fonts in runs]
        if not (text := "".join(piece for piece, _ in pieces).strip()):
            continue
        formats = [*own, *formats]
        bullet = _child(formats, *_BULLETS)
        label = numbers.next(bullet, level) or _tick(bullet, formats)
        used = [fonts for piece, fonts in pieces if piece.strip()]
        yield Paragraph(
            f"{label} {text}".lstrip(),
            level,
            min(float(_attribute(fonts, "sz") or _USUAL_SIZE * 100) / 100 for fonts in used),
            all(is_on(_attribute(fonts, "b")) for fonts in used),
            bullet is not None and tag_of(bullet) != "buNone",
        )


class _Numbers:
    """A list goes on past deeper paragraphs, and begins again after any other."""

    def __init__(self) -> None:
        self._lists: dict[int, tuple[tuple[str, int], int]] = {}  # By level.

    def next(self, bullet: Element | None, level: int) -> str:
        before, last = self._lists.get(level, (None, 0))
        self._lists = {above: each for above, each in self._lists.items() if above < level}
        if bullet is None or tag_of(bullet) != "buAutoNum":
            return ""
        scheme, start = bullet.get("type", "arabicPeriod"), int(bullet.get("startAt", 1))
        number = last + 1 if before == (scheme, start) else start
        self._lists[level] = (scheme, start), number
        first = next((n for name, n in _FIRST_NUMERALS.items() if scheme.startswith(name)), "1")
        form = next((f for name, f in _PUNCTUATION.items() if scheme.endswith(name)), "{}")
        return form.format(numeral(number, first))


def _tick(bullet: Element | None, formats: Sequence[Element]) -> str:
    sign = "" if bullet is None else bullet.get("char", "")
    sign = in_unicode(sign, _typeface(formats, "buFont"))
    return sign if sign in _MEANINGFUL_BULLETS else ""


def _runs(parent: Element) -> Iterator[Element]:
    for child in parent:
        tag = tag_of(child)
        if tag in ("r", "fld", "br", "oMath", "oMathPara"):
            yield child
        elif tag == "m":
            yield from _runs(child)
        elif tag == "AlternateContent" and len(child):
            yield from _runs(child[0])


def _shown(run: Element, fonts: Sequence[Element]) -> str:
    if tag_of(run) == "br":
        return "\n"
    if tag_of(run).startswith("oMath"):
        return linear(run)
    if _attribute(fonts, "strike") not in (None, "noStrike") or _is_transparent(fonts):
        return ""
    # The font for symbols draws only those in the private use area.
    symbols = _typeface(fonts, "sym")
    text = _PRIVATE_USE.sub(lambda found: in_unicode(found[0], symbols), run.findtext("{*}t", ""))
    text = in_unicode(text, _typeface(fonts, "latin")).replace("_x000B_", "\n")
    is_raised = float((_attribute(fonts, "baseline") or "0").rstrip("%")) > 0
    return superscript(text) if is_raised else text


def _is_transparent(fonts: Sequence[Element]) -> bool:
    fill = _child(fonts, "{*}noFill", "{*}solidFill", "{*}gradFill", "{*}blipFill", "{*}pattFill")
    if fill is None or tag_of(fill) != "noFill":
        return False
    outline = _child(fonts, "{*}ln")
    return outline is None or outline.find("{*}noFill") is not None


def _typeface(formats: Sequence[Element], script: str) -> str | None:
    font = _child(formats, f"{{*}}{script}")
    return None if font is None else font.get("typeface")


def _child(formats: Sequence[Element], *tags: str) -> Element | None:
    return next((child for each in formats for child in each.iterchildren(*tags)), None)


def _attribute(formats: Sequence[Element], name: str) -> str | None:
    return next((value for each in formats if (value := each.get(name)) is not None), None)
