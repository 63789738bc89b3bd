"""Fields. Each has a code, which isn't shown, and mostly a result that Word saved, which is."""

import re
from dataclasses import dataclass, field

from zoomqa.documents.formats.flow.blocks import NOT_FILLED_IN, PAGE_NUMBER
from zoomqa.documents.formats.office.elements import Element
from zoomqa.documents.formats.symbols import in_unicode
from zoomqa.documents.formats.word.markup import W, child, integer, is_on, value

_LISTINGS = ("TOC", "INDEX", "TOA")
PAGE_FIELDS = ("PAGE", "NUMPAGES", "SECTIONPAGES")
_NEVER_SHOWN = ("SET", "ASK", "XE", "TC", "TA", "RD", "PRIVATE")
# Word works these out as it opens the file, so one with no result still shows something.
WORKED_OUT = re.compile(r"AUTONUM\w*|LISTNUM|EQ|DATE|TIME|STYLEREF|\w*BARCODE|=.*")
_SYMBOL = re.compile(r"\s*SYMBOL\s+(0x[\da-f]{1,4}|\d{1,4})(?:.*\\f\s*(\"[^\"]*|\S+))?", re.I)


@dataclass
class _Field:
    settings: Element | None  # Of a form's field.
    is_in_code: bool  # Of a field around it; and likewise the next.
    is_in_listing: bool
    code: list[str] = field(default_factory=list)
    name: str | None = None  # It is known once the code has ended.
    has_result: bool = False


class Fields:
    """Those that are open. They nest, and may run on over paragraphs."""

    def __init__(self, is_running: bool = False) -> None:
        self._open: list[_Field] = []
        self.is_running = is_running  # In a header or a footer, which each page numbers anew.

    @property
    def in_listing(self) -> bool:
        if not self._open:
            return False
        return self._open[-1].is_in_listing or self._open[-1].name in _LISTINGS

    @property
    def in_note_reference(self) -> bool:
        return bool(self._open) and self._open[-1].name == "NOTEREF"

    def begin(self, mark: Element) -> None:
        self._open.append(_Field(child(mark, "ffData"), self._hides(), self.in_listing))

    def add_code(self, code: str) -> None:
        if self._open and self._open[-1].name is None:
            self._open[-1].code.append(code)

    def separate(self) -> None:
        if self._open:
            self._open[-1].name = _name(self._open[-1])

    def shows(self, text: str) -> bool:
        """Whether text that comes now is seen."""
        if self._hides():
            return False
        if self._open and text.strip():
            self._open[-1].has_result = True
        return True

    def end(self) -> tuple[str, str]:
        """What the field shows beside its saved result, and what of it can't be read."""
        if not self._open:
            return "", ""
        own = self._open.pop()
        name = _name(own)
        if own.has_result and self._open:
            self._open[-1].has_result = True
        if own.is_in_code or own.has_result:
            return "", ""
        if name in PAGE_FIELDS and self.is_running:
            return PAGE_NUMBER, ""
        if WORKED_OUT.fullmatch(name):
            return "", f"a field with no saved value ({name[:20]})"
        return _shown(own, name), ""

    def _hides(self) -> bool:
        if not self._open:
            return False
        own = self._open[-1]
        if own.is_in_code or own.name is None or own.name in _NEVER_SHOWN:
            return True
        return own.name == "FORMCHECKBOX" or (self.is_running and own.name in PAGE_FIELDS)


def _name(own: _Field) -> str:
    return name_in("".join(own.code))


def name_in(code: str) -> str:
    return "".join(code.split(maxsplit=1)[:1]).upper()


def _shown(own: _Field, name: str) -> str:
    code = "".join(own.code)
    if (box := child(own.settings, "checkBox")) is not None:
        state = "default" if child(box, "checked") is None else "checked"
        return "☒" if is_on(box, state) else "☐"
    if (choices := child(own.settings, "ddList")) is not None:
        chosen = integer(value(choices, "result") or value(choices, "default"), 0)
        entries = choices.findall(f"{W}listEntry")[chosen : chosen + 1]
        return "".join(map(value, entries)).strip() or NOT_FILLED_IN
    if name == "FORMTEXT":
        return NOT_FILLED_IN
    if name in ("MACROBUTTON", "GOTOBUTTON"):
        return "".join(code.split(maxsplit=2)[2:]).strip()
    return symbol_in(code)


def symbol_in(code: str) -> str:
    """What a SYMBOL field shows; or nothing, for any other."""
    if symbol := _SYMBOL.match(code):
        number = int(symbol[1], 16 if "x" in symbol[1].lower() else 10)
        return in_unicode(chr(max(number, ord(" "))), (symbol[2] or "").strip('"'))
    return ""
