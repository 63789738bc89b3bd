"""What xlrd passes over in an .xls file, from its records as [MS-XLS] has them."""

import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

from zoomqa.documents.formats.sheets.grid import USUAL_CELL, Place
from zoomqa.documents.formats.writer import LARGE_PICTURE

_SHEET, _FORMULA, _CALCULATED, _CHART = 0x85, 0x06, 0x1C1, 0x1002
_DRAWING, _OBJECT, _TEXT, _CONTINUE = 0xEC, 0x5D, 0x1B6, 0x3C
_ANCHOR = b"\x10\xf0\x12\0\0\0"  # Inside a drawing, before the cells at its corners.
_PICTURE, _CONTROLS = 8, (11, 12, 18)
_SHAPES = (2, 3, 6, 7, 9, 14, 30)  # The kinds of object whose text is always shown.
_PLACEHOLDERS = (bytes(8), b"\x03\0\0\0\0\0\xff\xff")  # Zero, and empty text.


@dataclass
class Extras:
    is_visible: bool
    is_worksheet: bool
    uncalculated: list[Place] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)


def extras_of(stream: bytes) -> list[Extras]:
    """For each sheet in turn, with those that hold only a chart."""
    sheets: dict[int, Extras] = {}
    sheet, was_calculated = Extras(is_visible=False, is_worksheet=False), False
    drawing, in_shape, wanted = b"", False, 0  # Of the last object, and of its text.
    for offset, kind, body in _records(stream):
        sheet = sheets.get(offset, sheet)
        if kind == _SHEET:
            start, state, sort = struct.unpack_from("<IBB", body)
            sheets[start] = Extras(state & 3 == 0, sort == 0)
        elif kind == _FORMULA and body[6:14] in _PLACEHOLDERS:
            row, column = struct.unpack_from("<HH", body)
            sheet.uncalculated.append((row + 1, column + 1))
        elif kind in (_FORMULA, _CALCULATED):
            was_calculated = True
        elif kind == _CHART:
            sheet.unread.add("charts")
        elif kind == _OBJECT:
            sort = int.from_bytes(body[4:6], "little")
            in_shape = sort in _SHAPES
            if sort in _CONTROLS:
                sheet.unread.add("controls")
            elif sort == _PICTURE and not _is_small(drawing):
                sheet.unread.add("pictures")
        elif kind == _DRAWING:
            drawing = body
        elif kind == _TEXT and in_shape:
            wanted = int.from_bytes(body[10:12], "little")
            sheet.texts.append("")
        elif kind == _CONTINUE and wanted > 0 and body and sheet.texts:
            text = body[1:].decode("utf-16-le" if body[0] & 1 else "latin-1", errors="replace")
            sheet.texts[-1] += text[:wanted]
            wanted -= (len(body) - 1) // (1 + (body[0] & 1))
    if was_calculated:
        for sheet in sheets.values():
            sheet.uncalculated.clear()
    return list(sheets.values())


def _is_small(drawing: bytes) -> bool:
    corners = drawing.partition(_ANCHOR)[2][:18]
    if len(corners) < 18:
        return False
    left, top, right, bottom = struct.unpack("<2x" + "H2x" * 4, corners)
    return (right - left) * (bottom - top) * USUAL_CELL < LARGE_PICTURE


def _records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    offset = 0
    while offset + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, offset)
        yield offset, kind, stream[offset + 4 : offset + 4 + size]
        offset += 4 + size
