"""PDFium, as a script: a PDF on standard input, and a line of JSON for each page on the output.

In a process of its own it can be held to limits and can crash alone, and it is not thread-safe.
It imports nothing of ZoomQA's, so that it starts quickly.
"""

import ctypes
import json
import math
import re
import resource
import signal
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

RAISE, LOWER = "\x0e", "\x0f"  # Round a superscript.
# All in ems.
_WORD_GAP = 0.11
_CELL_GAP = 1.1
_CODE_CELL_GAP = 6
_SAME_LINE = 0.62
_RAISED = 0.2
_OVERPRINT = 0.09

_LINE_END_HYPHENS = (0x2, 0xFFFE)
_ACCENTS = dict(
    zip(
        "´`¨ˆ˜¸˚ˇ˘˙˝¯˛",
        "\u0301\u0300\u0308\u0302\u0303\u0327\u030a\u030c\u0306\u0307\u030b\u0304\u0328",
        strict=True,
    )
)
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_BOLD = re.compile(
    r"bold|black|demi|medi(?!um)|(?:cm|sf|ec)(?:ss)?bx|cmb\d|-b$|\.b$", re.IGNORECASE
)
_MONO = re.compile(r"mono|courier|consol|menlo|typewriter|nimbusmon|(?:cm|sf|ec|tx)(?:sl)?tt", re.I)


class Style(NamedTuple):
    size: float
    angle: int
    bold: bool
    mono: bool


@dataclass(slots=True)
class Glyph:
    text: str
    left: float
    right: float
    baseline: float
    style: Style
    after_space: bool


@dataclass
class Fragment:
    """A stretch of one line, with no wide gap in it."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    angle: int = 0
    bold: bool = False
    mono: bool = False


def main(memory: int, page_seconds: int) -> None:
    data = sys.stdin.buffer.read()
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if ceiling == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_DATA, (memory + len(data), ceiling))
    signal.setitimer(signal.ITIMER_PROF, page_seconds)  # Unhandled, its signal ends the process.
    try:
        pdf = pdfium.PdfDocument(data)
        pdf.init_forms()
        _emit(outline=list(_outline(pdf)), title=pdf.get_metadata_value("Title"))
        for number in range(len(pdf)):
            signal.setitimer(signal.ITIMER_PROF, page_seconds)
            page = pdf[number]
            fragments = [vars(_joined(run)) for run in _runs(_glyphs(page.get_textpage()))]
            _emit(fragments=fragments, fields=[vars(each) for each in _fields(pdf, page)])
            page.close()
    except pdfium.PdfiumError as error:
        _emit(error=str(error))


def _emit(**content: Any) -> None:
    print(json.dumps(content), flush=True)


def _outline(pdf: Any) -> Iterator[tuple[int, str, int]]:
    for bookmark in pdf.get_toc():
        destination = bookmark.get_dest()
        if destination and (page := destination.get_index()) is not None:
            try:
                yield page, bookmark.get_title(), bookmark.level + 1
            except UnicodeDecodeError:  # Its heading is still found by its font.
                continue


def _glyphs(text_page: Any) -> Iterator[Glyph]:
    handle, box, x, y = text_page.raw, raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    style, edges, after_space = Style(0, 0, False, False), None, False
    origin = None
    printed: dict[tuple[str, int, int], tuple[float, float]] = {}
    for index in range(text_page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        text = "-" if code in _LINE_END_HYPHENS else chr(min(code, sys.maxunicode))
        if text.isspace() or text < " ":
            after_space = after_space or text not in "\r\n"  # It puts those round superscripts.
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        if after_space or edges != (box.top, box.bottom):
            style, edges = _style(handle, index), (box.top, box.bottom)
        left, baseline, right = x.value, y.value, box.right
        if style.angle:
            cos, sin = math.cos(math.radians(style.angle)), math.sin(math.radians(style.angle))
            left, baseline = x.value * cos + y.value * sin, y.value * cos - x.value * sin
            right = max(
                a * cos + b * sin for a in (box.left, box.right) for b in (box.top, box.bottom)
            )
        glyph = Glyph(text, left, right, baseline, style, after_space)
        is_ligature = origin == (x.value, y.value)  # The letters of an "ff" share one glyph.
        if is_ligature or not _is_overprint(glyph, printed):
            yield glyph
        after_space, origin = False, (x.value, y.value)


def _style(handle: Any, index: int) -> Style:
    matrix, name, flags = raw.FS_MATRIX(), ctypes.create_string_buffer(256), ctypes.c_int()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), flags)
    font = name.value.decode("latin-1")
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15  # Scans are askew.
    return Style(max(round(size, 1), 1), angle, bool(_BOLD.search(font)), bool(_MONO.search(font)))


def _is_overprint(glyph: Glyph, printed: dict[tuple[str, int, int], tuple[float, float]]) -> bool:
    """Some programs make bold by printing each letter twice, a hair apart."""
    column, line = int(glyph.left // 2), int(glyph.baseline // 2)
    reach = _OVERPRINT * glyph.style.size
    for near_column in (column, column - 1):
        for near_line in (line, line - 1, line + 1):
            twin = printed.get((glyph.text, near_column, near_line))
            if twin and abs(twin[0] - glyph.left) < reach and abs(twin[1] - glyph.baseline) < reach:
                return True
    printed[glyph.text, column, line] = glyph.left, glyph.baseline
    return False


def _runs(glyphs: Iterator[Glyph]) -> Iterator[list[Glyph]]:
    run: list[Glyph] = []
    for glyph in glyphs:
        if run and not _follows(run[-1], glyph):
            yield run
            run = []
        run.append(glyph)
    if run:
        yield run


def _follows(last: Glyph, glyph: Glyph) -> bool:
    size = max(last.style.size, glyph.style.size)
    if (
        glyph.style.angle != last.style.angle
        or abs(glyph.baseline - last.baseline) > _SAME_LINE * size
    ):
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
    for last, glyph in zip([run[0], *run], run, strict=False):
        is_raised = (
            glyph.style.size < 0.9 * size and glyph.baseline - typical.baseline > _RAISED * size
        )
        if was_raised and not is_raised:
            pieces.append(LOWER)
        gap = glyph.left - last.right
        if glyph is not last and (gap > _WORD_GAP * size or glyph.after_space):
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


def _accented(accent: Glyph, before: list[Glyph], after: list[Glyph]) -> Glyph | None:
    middle = (accent.left + accent.right) / 2
    for letter in (*after, *before):
        if letter.text.isalpha() and letter.left < middle < letter.right:
            return letter
    if accent.style.mono or not after or after[0].after_space:
        return None
    # Side by side, it may be a quotation mark, or an apostrophe as in "it´s".
    is_in_word = bool(before) and before[0].text.isalpha() and not accent.after_space
    base = after[0].text.replace("ı", "i")
    if accent.text in "´`" and base.lower() not in "aeiouy":
        return None
    composes = len(unicodedata.normalize("NFC", base + _ACCENTS[accent.text])) == 1
    return after[0] if composes and (is_in_word or accent.text != "`") else None


def _fields(pdf: Any, page: Any) -> Iterator[Fragment]:
    """What was filled into a form is not part of the page's text."""
    for index in range(raw.FPDFPage_GetAnnotCount(page) if pdf.formenv else 0):
        widget, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        is_shown = not raw.FPDFAnnot_GetFlags(widget) & raw.FPDF_ANNOT_FLAG_HIDDEN
        if raw.FPDFAnnot_GetSubtype(widget) == raw.FPDF_ANNOT_WIDGET and is_shown:
            raw.FPDFAnnot_GetRect(widget, box)
            if value := _value(pdf.formenv, widget):
                top = max(box.top, box.bottom)
                yield Fragment(value, box.left, box.right, top, abs(box.top - box.bottom))
        raw.FPDFPage_CloseAnnot(widget)


def _value(form: Any, widget: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "(checked)" if raw.FPDFAnnot_IsChecked(form, widget) else "(not checked)"
    size = raw.FPDFAnnot_GetFormFieldValue(form, widget, None, 0)
    buffer = ctypes.create_string_buffer(size)
    raw.FPDFAnnot_GetFormFieldValue(form, widget, ctypes.cast(buffer, raw.FPDF_WIDESTRING), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
