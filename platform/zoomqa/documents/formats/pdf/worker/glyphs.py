"""A page's letters, each with its place and style."""

import ctypes
import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

from pypdfium2 import raw

from .rules import turned

_OVERPRINT = 0.09  # Ems.
_LINE_END_HYPHENS = (0x2, 0xFFFE)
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


def glyphs_of(text_page: Any) -> Iterator[Glyph]:
    handle, box, x, y = text_page.raw, raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    style, edges, after_space = Style(0, 0, False, False), None, False
    origin = None
    printed: dict[tuple[str, int, int], tuple[float, float]] = {}
    for index in range(text_page.count_chars()):
        code = raw.FPDFText_GetUnicode(handle, index)
        text = "-" if code in _LINE_END_HYPHENS else chr(min(code, sys.maxunicode))
        if text < " " and text not in "\t\n\r" and raw.FPDFText_HasUnicodeMapError(handle, index):
            text = "\ufffd"  # Its font doesn't say which letter it is.
        if text.isspace() or text < " ":
            # It guesses at spaces that the file lacks, and worse than the gaps tell.
            after_space = after_space or not raw.FPDFText_IsGenerated(handle, index)
            edges = None
            continue
        if "\u0300" <= text <= "\u036f" and edges is None:  # An accent with no letter under it.
            continue
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        raw.FPDFText_GetCharOrigin(handle, index, x, y)
        if edges != (box.top, box.bottom):
            style, edges = _style(handle, index), (box.top, box.bottom)
        left, baseline, right = x.value, y.value, box.right
        if style.angle:
            left, baseline = turned((x.value, y.value), style.angle)
            corners = product((box.left, box.right), (box.top, box.bottom))
            right = max(turned(corner, style.angle)[0] for corner in corners)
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
    angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 15) * 15 % 360  # Scans are askew.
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
