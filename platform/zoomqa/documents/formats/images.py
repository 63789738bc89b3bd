"""Pictures of text, by OCR. A TIFF may have many pages."""

import io
import logging
from collections.abc import Iterator
from dataclasses import replace

from PIL import ExifTags, Image, ImageOps, ImageSequence

from zoomqa.core.errors import ZoomQAError, first_line
from zoomqa.documents.document import Document
from zoomqa.documents.formats.ocr import precheck
from zoomqa.documents.formats.pdf.layout import Page, laid_out
from zoomqa.documents.formats.pdf.scans import in_points
from zoomqa.documents.landmarks import BY_OCR

logger = logging.getLogger(__name__)

MAX_PIXELS = 80_000_000  # Of a page. A3 at 600 dpi has 70 million.
MAX_PAGES = 2000

_FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP", "GIF")
_READ_PIXELS = 12_000_000  # A larger picture is shrunk to this.
_SCALE = 200 / 72  # Pixels to a point. What a file says of that is seldom true.
_IS_THUMBNAIL = 1


def read(data: bytes, name: str) -> Document:
    try:
        pages = [_page(frame, name) for frame in _frames(data, name)]
    except Image.DecompressionBombError as error:
        raise _too_large(name) from error
    document = laid_out(name, pages).document()
    return document if pages[1:] else replace(document, landmarks=((0, name + BY_OCR),))


def _frames(data: bytes, name: str) -> Iterator[Image.Image]:
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
    except Image.UnidentifiedImageError as error:
        raise ZoomQAError(f"{name}: not a readable picture") from error
    if image.format == "TIFF":
        if getattr(image, "n_frames", 1) > MAX_PAGES:
            raise ZoomQAError(f"{name}: has over the limit of {MAX_PAGES:,} pages")
        for frame in ImageSequence.Iterator(image):
            if not frame.getexif().get(ExifTags.Base.NewSubfileType, 0) & _IS_THUMBNAIL:
                yield frame
    elif image.format not in ("JPEG", "MPO") or _has_print_in_draft(data, name):
        if image.format != "MPO" and getattr(image, "is_animated", False):
            logger.warning("%s: only the first frame of the animation is read", name)
        yield image


def _has_print_in_draft(data: bytes, name: str) -> bool:
    """A JPEG is decoded far more quickly at a fraction of its size, and most are photos."""
    image = Image.open(io.BytesIO(data), formats=_FORMATS)
    image.draft("L", _fitted(_checked(image, name).size, precheck.PIXELS // 2))
    return precheck.may_hold_print(image)


def _page(frame: Image.Image, name: str) -> Page:
    image = _as_shown(_checked(frame, name))
    if not precheck.may_hold_print(image):
        return Page()
    try:
        from zoomqa.documents.formats.ocr.reading import scan_of

        return Page(scan=in_points(scan_of(image), _SCALE))
    except ImportError as error:
        cause = first_line(error)
        raise ZoomQAError(f"{name}: needs OCR, which can't be loaded ({cause})") from error


def _as_shown(frame: Image.Image) -> Image.Image:
    across, down = frame.info.get("dpi", (1, 1))
    stretch = across / down if down and 1 / 4 < across / down < 4 else 1  # A fax's dots are tall.
    image = ImageOps.exif_transpose(frame)
    if image.mode.startswith("I;16"):
        image = image.point(lambda value: value / 256)
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    size = _fitted((image.width, round(image.height * stretch)), _READ_PIXELS)
    return image.convert("L" if image.mode in ("1", "L") else "RGB").resize(size)


def _fitted(size: tuple[int, int], pixels: int) -> tuple[int, int]:
    scale = min((pixels / max(size[0] * size[1], 1)) ** 0.5, 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def _checked(image: Image.Image, name: str) -> Image.Image:
    if image.width * image.height > MAX_PIXELS:
        raise _too_large(name)
    return image


def _too_large(name: str) -> ZoomQAError:
    return ZoomQAError(f"{name}: has over the limit of {MAX_PIXELS:,} pixels")
