"""The control words that bear on what is seen (RTF 1.9.1). Any other is passed over."""

from zoomqa.documents.formats.rtf.groups import Word

State = dict[str, int]  # How the text is set, by control word. It is replaced, never changed.

CHARACTERS = {
    **{"tab": "\t", "line": "\n", "page": "\n", "column": "\n", "~": "\u00a0", "_": "-"},
    **{"emdash": "—", "endash": "–", "emspace": " ", "enspace": " ", "qmspace": " ", "bullet": "•"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”", "pmartabqr": "\t"},
}
MARGINS = tuple(kind + pages for kind in ("header", "footer") for pages in ("", "l", "r", "f"))
# Groups that hold no text to be shown, and aren't marked as optional.
UNSEEN = frozenset(
    {
        *("fonttbl", "colortbl", "stylesheet", "info", "nonshppict", "nonesttables"),
        *("fldinst", "xe", "tc", "annotation", "atnid", "atnauthor", "listtable", "revtbl", "pn"),
        *("listoverridetable", "filetbl", "template", "bkmkstart", "bkmkend", "NeXTGraphic"),
    }
)
KNOWN = ("fldrslt", "shppict")  # Marked as optional, and read.

_HIDING = ("v", "deleted", "mvf")
_STRIKING = ("strike", "striked")
_OF_LETTERS = (*_HIDING, *_STRIKING, "b", "f", "super", "up")
_OF_PARAGRAPH = ("s", "outlinelevel", "ls", "ilvl", "intbl", "itap")
_RESETS = {
    "plain": (*_OF_LETTERS, "dbch", "wide font"),
    "pard": _OF_PARAGRAPH,
    **dict.fromkeys(["nosupersub", "sub"], ("super",)),
    **dict.fromkeys(["loch", "hich"], ("dbch",)),
}
SETTINGS = frozenset({*_OF_LETTERS, *_OF_PARAGRAPH, *_RESETS, "dbch", "af"})


def applied(word: Word, state: State) -> State:
    if word.name in _RESETS:
        return {name: number for name, number in state.items() if name not in _RESETS[word.name]}
    if word.name in ("f", "af") and state.get("dbch"):
        state = state | {"wide font": word.number}
    return state | {word.name: word.number}


def is_hidden(state: State) -> bool:
    return any(map(state.get, _HIDING))


def is_seen(state: State) -> bool:
    return not (is_hidden(state) or any(map(state.get, _STRIKING)))
