"""One page as it is printed, as a program: a PDF on standard input, and a line of JSON out."""

import base64
import io
import json
import sys
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from zoomqa.core.limits import end_with_parent

from .pictures import picture_of

_PIXELS = 2_500_000  # About 160 to the inch.
_QUALITY = 85
_FINE = 10_000  # PDFium places things in whole steps across a page.


def main(number: str) -> None:
    end_with_parent()
    pdf = pdfium.PdfDocument(sys.stdin.buffer.read())
    pdf.init_forms()
    printed: dict[str, Any] = {"pages": len(pdf)}
    if int(number) <= len(pdf):
        page = pdf[int(number) - 1]
        printed |= {"image": _image(page), "words": list(_words(page))}
    sys.stdout.buffer.write(json.dumps(printed).encode() + b"\n")


def _image(page: Any) -> str:
    picture, _ = picture_of(page, with_text=True, pixels=_PIXELS)
    picture.convert("RGB").save(file := io.BytesIO(), "JPEG", quality=_QUALITY)
    return f"data:image/jpeg;base64,{base64.b64encode(file.getvalue()).decode()}"


def _words(page: Any) -> Iterator[dict[str, Any]]:
    text = page.get_textpage()
    shown = pdfium.PdfPosConv(page, (0, 0, _FINE, _FINE, 0))  # It turns and crops, as the page is.
    codes = (raw.FPDFText_GetUnicode(text, index) for index in range(text.count_chars()))
    letters = [chr(min(code, sys.maxunicode)) for code in codes]
    # A hyphen that ends a line is not printable, and has no line break after it.
    runs = groupby(range(len(letters)), lambda n: letters[n].isprintable() and letters[n] != " ")
    for is_word, run in runs:
        if is_word:
            word = list(run)
            boxes = [text.get_charbox(index, loose=True) for index in word]
            corners = [shown.to_bitmap(*corner) for box in boxes for corner in (box[:2], box[2:])]
            across, down = zip(*corners, strict=True)
            edges = min(across), min(down), max(across), max(down)
            yield {"text": "".join(letters[n] for n in word), "box": [e / _FINE for e in edges]}


if __name__ == "__main__":
    main(*sys.argv[1:])
