"""HTML that Outlook has wrapped in RTF (MS-OXRTFEX), which alone has its tables and its styles."""

import re

from zoomqa.documents.formats.charsets import mail_codec_of

_TOKEN = re.compile(
    r"(?P<bytes>(?:\\'[0-9a-fA-F]{2})++)|\\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,9})? ?"
    r"|\\(?P<symbol>.)|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)",
    re.DOTALL,
)
_CODE_PAGE = re.compile(r"\\ansicpg(\d+)")
_HEADER_CHARACTERS = 200
_TABLES = ("fonttbl", "colortbl", "stylesheet")
_CHARACTERS = {
    **{"par": "\n", "line": "\n", "tab": "\t", "emdash": "—", "endash": "–", "bullet": "•"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "~": "\xa0", "_": "-"},
    **{symbol: symbol for symbol in "\\{}"},
}


def html_within(rtf: str) -> str:
    header = rtf[:_HEADER_CHARACTERS]
    if "\\fromhtml" not in header:
        return ""
    code_page = _CODE_PAGE.search(header)
    codec = mail_codec_of(f"cp{code_page[1]}" if code_page else "") or "cp1252"
    pieces: list[str] = []
    outer: list[tuple[bool, bool, int]] = []
    ignored, only_rtf, fallback = False, False, 1  # A \u is followed by `fallback` characters.
    to_skip = 0
    for token in _TOKEN.finditer(rtf):
        word, text = token["word"] or token["symbol"], ""
        if token["brace"] == "{":
            outer.append((ignored, only_rtf, fallback))
        elif token["brace"] and outer:
            ignored, only_rtf, fallback = outer.pop()
        elif word in ("*", "htmltag", *_TABLES):
            ignored = word != "htmltag"
        elif word == "htmlrtf":
            only_rtf = token["number"] != "0"
        elif word == "uc":
            fallback = int(token["number"] or 1)
        elif word == "u":
            text, to_skip = chr(int(token["number"] or 0) & 0xFFFF), fallback
        elif word:
            text = _CHARACTERS.get(word, "")
        elif not token["brace"]:
            hexadecimal = (token["bytes"] or "").replace("\\'", "")
            data = bytes.fromhex(hexadecimal) or token["text"].encode("latin-1")
            text, to_skip = data[to_skip:].decode(codec, "replace"), max(to_skip - len(data), 0)
        if not (ignored or only_rtf):
            pieces.append(text)
    return "".join(pieces).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
