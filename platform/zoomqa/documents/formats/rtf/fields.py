"""What is shown without being written out as text: fields, equations and pictures."""

import re

from lxml import etree

from zoomqa.documents.formats.equations import linear
from zoomqa.documents.formats.flow.blocks import PAGE_NUMBER
from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.rtf.fonts import Declarations
from zoomqa.documents.formats.rtf.groups import Group, Word
from zoomqa.documents.formats.word.fields import PAGE_FIELDS, WORKED_OUT, name_in, symbol_in
from zoomqa.documents.formats.writer import LARGE_PICTURE

_TWIPS = 20  # To a point.
_UNSET = 25  # The result of a form's field that nobody has changed.
_TICK_BOX, _DROP_DOWN = 1, 2
_UNPRINTED = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def field_text(field: Group, declared: Declarations, is_running: bool) -> str | None:
    """None where it shows the result that was saved."""
    code = "".join(map(declared.plain, field.find("fldinst"))).strip()
    if symbol := symbol_in(code):
        return symbol
    if is_running and name_in(code) in PAGE_FIELDS:
        return PAGE_NUMBER
    for form in (form for code in field.find("fldinst") for form in code.find("formfield")):
        words = form.words()
        for inner in form:
            words |= inner.words() if isinstance(inner, Group) else {}
        result = words.get("ffres", _UNSET)
        result = words.get("ffdefres", 0) if result == _UNSET else result
        if words.get("fftype") == _TICK_BOX:
            return "☒" if result else "☐"
        if words.get("fftype") == _DROP_DOWN:
            return "".join(map(declared.plain, list(form.find("ffl"))[result : result + 1]))
    return None


def lacks_result(field: Group, declared: Declarations) -> bool:
    """Whether it shows something that a program works out as it opens the file."""
    code, result = ("".join(map(declared.plain, field.find(n))) for n in ("fldinst", "fldrslt"))
    return not result.strip() and WORKED_OUT.fullmatch(name_in(code)) is not None


def is_large(picture: Group) -> bool:
    words = picture.words()
    width = words.get("picwgoal", 0) * words.get("picscalex", 100) / 100 / _TWIPS
    height = words.get("pichgoal", 0) * words.get("picscaley", 100) / 100 / _TWIPS
    return width * height >= LARGE_PICTURE


def equation_text(math: Group, declared: Declarations) -> str:
    """Its groups are Word's elements, each with an "m" before its name."""
    root = etree.Element("oMath")
    _add_parts(root, math, declared)
    return linear(root)


def _add_parts(parent: Element, group: Group, declared: Declarations) -> None:
    for token in group:
        if isinstance(token, Group):
            name = token.name if token.name.startswith("m") else ""
            if name == "mr" or "mr" in token.words() or not name:
                _add_parts(parent, token, declared)
            elif name != "mmathPict":
                _add_parts(etree.SubElement(parent, name[1:]), token, declared)
        elif not isinstance(token, Word):
            text = _UNPRINTED.sub("", declared.decoded(token, None))
            if parent.getparent() is not None and str(parent.getparent().tag).endswith("Pr"):
                parent.set("val", parent.get("val", "") + text.strip())
            else:
                etree.SubElement(etree.SubElement(parent, "r"), "t").text = text
