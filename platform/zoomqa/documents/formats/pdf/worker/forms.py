"""What was filled into a form, which is not part of the page's text."""

import ctypes
from collections.abc import Iterator
from typing import Any

from pypdfium2 import raw

from .fragments import Fragment


def fields_of(pdf: Any, page: Any) -> Iterator[Fragment]:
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
