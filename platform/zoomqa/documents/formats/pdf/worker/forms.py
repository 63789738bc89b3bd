"""What was filled into a form or typed onto a page, which is not part of the page's text."""

import ctypes
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from pypdfium2 import raw

from .cells import Fragment

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW


def fields_of(pdf: Any, page: Any) -> Iterator[Fragment]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation, box = raw.FPDFPage_GetAnnot(page, index), raw.FS_RECTF()
        if not raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN and (text := _text(pdf, annotation)):
            raw.FPDFAnnot_GetRect(annotation, box)
            top = max(box.top, box.bottom)
            yield Fragment(text, box.left, box.right, top, max(abs(box.top - box.bottom), 1))
        raw.FPDFPage_CloseAnnot(annotation)


def _text(pdf: Any, annotation: Any) -> str:
    kind = raw.FPDFAnnot_GetSubtype(annotation)
    if kind == raw.FPDF_ANNOT_FREETEXT:
        return _string(partial(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"))
    return _value(pdf.formenv, annotation) if kind == raw.FPDF_ANNOT_WIDGET and pdf.formenv else ""


def _value(form: Any, widget: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, widget)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return "(checked)" if raw.FPDFAnnot_IsChecked(form, widget) else "(not checked)"
    return _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, widget))


def _string(fill: Callable[[Any, int], int]) -> str:
    size = fill(None, 0)
    buffer = ctypes.create_string_buffer(size)
    fill(ctypes.cast(buffer, raw.FPDF_WIDESTRING), size)
    return " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split())
