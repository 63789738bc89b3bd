"""Which pages are scans, and the picture of one that OCR is given."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from .cells import Fragment
from .paths import onto_page

Bounds = tuple[float, float, float, float]  # Left, bottom, right and top.

_SCALE = 200 / 72  # Pixels to a point.
_MIN_PIXELS, _MAX_PIXELS = 250_000, 12_000_000
_NOTABLE = 0.1  # Of the page. Smaller pictures are logos and icons.
_SCANNED = 0.25  # Of the page.
_STAMP = 0.1  # The most room that its letters take, against that of the pictures.
_GARBLED = 0.1  # Of the letters.
_MIN_GARBLED = 10
_UNKNOWN = re.compile("\ufffd|[\ue000-\uf8ff](?=[\ue000-\uf8ff])")  # One alone is a symbol.


def is_garbled(fragments: Sequence[Fragment]) -> bool:
    """Its fonts don't say which letters they draw, so it can only be read by its look."""
    text = "".join(fragment.text for fragment in fragments)
    return len(_UNKNOWN.findall(text)) > max(_GARBLED * len(text), _MIN_GARBLED)


def unread_area(page: Any) -> float:
    """That of its pictures, unless they are small or their text is hidden in the page already."""
    whole = page.get_bbox()
    area = sum(
        _overlap(_bounds(each), whole) for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])
    )
    if area < _NOTABLE * _overlap(whole, whole) or any(_hidden_texts(page)):
        return 0
    return min(area, _overlap(whole, whole))


def is_stamped_scan(page: Any, fragments: Sequence[Fragment], area: float) -> bool:
    """Given the area of its pictures."""
    written = sum((each.right - each.left) * each.size for each in fragments)
    return area > _SCANNED * page.get_width() * page.get_height() and written < _STAMP * area


def is_empty(page: Any) -> bool:
    return not raw.FPDFPage_CountObjects(page) and not raw.FPDFPage_GetAnnotCount(page)


def picture_of(page: Any, *, with_text: bool, pixels: int | None = None) -> tuple[Any, float]:
    """And its pixels to a point."""
    if not with_text:
        for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
            raw.FPDFPageObj_SetIsActive(text, False)
    area = page.get_width() * page.get_height()
    scale = ((pixels or min(max(area * _SCALE**2, _MIN_PIXELS), _MAX_PIXELS)) / area) ** 0.5
    bitmap = page.render(scale, draw_annots=with_text, may_draw_forms=with_text)
    return bitmap.to_pil(), scale


def _hidden_texts(page: Any) -> Iterator[bool]:
    """Programs that do OCR make their text invisible, or draw the picture over it."""
    covering = (0.0, 0.0, 0.0, 0.0)  # The largest of the pictures that are drawn later.
    for thing in reversed(list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_TEXT]))):
        bounds = _bounds(thing)
        if thing.type == raw.FPDF_PAGEOBJ_IMAGE:
            covering = max(covering, bounds, key=lambda each: _overlap(each, each))
        else:
            mode = raw.FPDFTextObj_GetTextRenderMode(thing)
            is_covered = _overlap(bounds, covering) > 0.9 * _overlap(bounds, bounds)
            yield mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or is_covered


def _bounds(thing: Any) -> Bounds:
    return onto_page(thing, pdfium.PdfMatrix()).on_rect(*thing.get_bounds())


def _overlap(a: Bounds, b: Bounds) -> float:
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    return max(width, 0) * max(height, 0)
