"""The fonts and the styles that a file declares. Each font has its own code page."""

import re
from typing import NamedTuple

from zoomqa.documents.formats.rtf.groups import Group, Word
from zoomqa.documents.formats.symbols import in_unicode, is_symbol_font
from zoomqa.documents.structure import Kind

_SYMBOLS = 2
_CODE_PAGES = {  # By a font's character set.
    **{0: 1252, 77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253},
    **{162: 1254, 163: 1258, 177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250},
    **{254: 437, 255: 850, 78: 932, 79: 949, 80: 936, 81: 950, 88: 10029, 89: 10007},
}
_CODECS = {10000: "mac_roman", 10007: "mac_cyrillic", 10029: "mac_latin2", 65001: "utf-8"}
_PLATFORMS = {"mac": 10000, "pc": 437, "pca": 850}
_STYLE = re.compile(r"(heading|toc|index) ?([1-9])|title")


class _Font(NamedTuple):
    name: str = ""
    charset: int | None = None
    code_page: int | None = None


class Declarations:
    def __init__(self, document: Group) -> None:
        words = document.words()
        platform = next((page for name, page in _PLATFORMS.items() if name in words), 1252)
        self._code_page, self._default = words.get("ansicpg") or platform, words.get("deff", 0)
        self._fonts: dict[int, _Font] = {}
        self.styles: dict[int, tuple[Kind, int]] = {}  # Those of headings and listings.
        for table in document.find("fonttbl", "stylesheet"):
            entries = [token for token in table if isinstance(token, Group)]
            if table.name == "fonttbl":
                for entry in [table, *entries]:
                    self._add_fonts(entry)
            else:
                for entry in entries:
                    self._add_style(entry)

    def decoded(self, text: bytearray | str, font: int | None, wide_font: int | None = None) -> str:
        """`wide_font` is the one for characters of two bytes, while those are being written."""
        own = self._fonts.get(self._default if font is None else font, _Font())
        if isinstance(text, str):
            return in_unicode(text, own.name)
        if wide_font in self._fonts and own.charset != _SYMBOLS and not text.isascii():
            own = self._fonts[wide_font]
        page = own.code_page or self._code_page
        try:
            codec = "latin-1" if own.charset == _SYMBOLS else _CODECS.get(page, f"cp{page}")
            return in_unicode(text.decode(codec, errors="replace"), own.name)
        except LookupError:
            return text.decode("ascii", errors="replace")

    def is_unknown_symbols(self, font: int | None) -> bool:
        """Whether it draws symbols, and it isn't known which."""
        own = self._fonts.get(self._default if font is None else font, _Font())
        return own.charset == _SYMBOLS and not is_symbol_font(own.name)

    def plain(self, group: Group) -> str:
        """The text of a title, a name or a field's code."""
        return "".join(
            self.plain(token) if isinstance(token, Group) else self.decoded(token, None)
            for token in group
            if not isinstance(token, Word) and not (isinstance(token, Group) and token.is_optional)
        )

    def _add_fonts(self, group: Group) -> None:
        """An old file has them all in one group."""
        key, font = 0, _Font()
        for token in group:
            match token:
                case Word("f", number):
                    key, font = number, _Font()
                case Word("fcharset", number):
                    font = font._replace(charset=number, code_page=_CODE_PAGES.get(number))
                case Word("cpg", number):
                    font = font._replace(code_page=number)
                case bytearray() | str() if token.strip():
                    text = token if isinstance(token, str) else token.decode("latin-1")
                    font = font._replace(name=(font.name + text).strip().removesuffix(";"))
                    self._fonts[key] = font

    def _add_style(self, entry: Group) -> None:
        name = _STYLE.fullmatch(re.split("[,;]", self.plain(entry))[0].strip().lower())
        if name and not entry.is_optional:
            kind: Kind = "matter" if name[1] in ("toc", "index") else "heading"
            self.styles[entry.words().get("s", 0)] = kind, int(name[2] or 1)
