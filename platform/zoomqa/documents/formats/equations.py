"""An Office equation (OMML) on one line, as a person would type it: x = (-b ± √(b² - 4ac))/(2a)."""

import re
import unicodedata
from collections.abc import Iterator

from zoomqa.documents.formats.office.elements import OFF, Element, attributes_of, tag_of
from zoomqa.documents.formats.symbols import in_unicode
from zoomqa.documents.formats.writer import superscript

_NEEDS_NO_BRACKETS = re.compile(r"(?:[\d.,]+|[^\W\d]|[^\W\d]{3,}|\S|\([^()]*\))(?:_\w+)?[⁰-⁹¹²³]*")
_WHOLE_NUMBER = re.compile(r"[-−+]?\d+")
_PLAIN_FRACTION = re.compile(r"\d+/\d+")
_MATHEMATICAL_LETTER = re.compile("[\U0001d400-\U0001d7ffℎ]")
_ENDS_OPEN = ("sSup", "sSub", "sSubSup", "rad", "nary", "func", "limLow", "limUpp")
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}


def linear(element: Element) -> str:
    """Of an `m:oMath`, or of an `m:oMathPara`, which holds several."""
    text = " ".join(_written(element).split())
    return _MATHEMATICAL_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)


def _written(element: Element) -> str:
    def part(name: str) -> str:
        return "".join(_parts(element, name))

    def setting(name: str, default: str) -> str:
        found = element.find(f"{{*}}{tag_of(element)}Pr/{{*}}{name}")
        return default if found is None else next(iter(found.values()), "")

    match tag_of(element):
        case "t":
            return element.text or ""
        case "sym":
            symbol = attributes_of(element)
            return in_unicode(chr(int(symbol.get("char", "20"), 16)), symbol.get("font"))
        case "del" | "moveFrom":
            return ""
        case "oMathPara":
            return "; ".join(_parts(element, "oMath"))
        case "f" if setting("type", "bar") == "noBar":
            return f"{part('num')}, {part('den')}"
        case "f":
            return f"{_grouped(part('num'))}/{_grouped(part('den'))}"
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + _lowered(part("sub")) + _raised(part("sup"))
        case "sPre":
            return f"{_lowered(part('sub'))}{_raised(part('sup'))} {part('e')}"
        case "rad":
            degree, base = part("deg"), _grouped(part("e"))
            return _ROOTS[degree] + base if degree in _ROOTS else f"{base}^(1/{_grouped(degree)})"
        case "nary":
            return f"{setting('chr', '∫')}{_lowered(part('sub'))}{_raised(part('sup'))} {part('e')}"
        case "d":
            inner = setting("sepChr", "|").join(_parts(element, "e"))
            return setting("begChr", "(") + inner + setting("endChr", ")")
        case "func":
            argument = part("e")
            return part("fName") + (argument if argument.startswith("(") else f" {argument}")
        case "limLow":
            return part("e") + _lowered(part("lim"))
        case "limUpp":
            return part("e") + _raised(part("lim"))
        case "acc":
            return _grouped(part("e")) + setting("chr", "\N{COMBINING CIRCUMFLEX ACCENT}")
        case "bar" if setting("pos", "bot") == "top":
            return _grouped(part("e")) + "\N{COMBINING OVERLINE}"
        case "phant" if setting("show", "on") in OFF:
            return ""
        case "m":
            return "; ".join(_parts(element, "mr"))
        case "mr":
            return ", ".join(_parts(element, "e"))
        case "eqArr":  # In its lines, & marks where they are aligned.
            return "; ".join(_parts(element, "e")).replace("&", "")
    return _in_a_row(element)


def _in_a_row(element: Element) -> str:
    """With the brackets and spaces that the layout made needless: a half of x is not 1/2x."""
    terms = [(tag_of(child), _written(child)) for child in element.iterchildren("{*}*")]
    terms = [("", ""), *((kind, text) for kind, text in terms if text), ("", "")]
    line = []
    for (_, before), (kind, text), (_, after) in zip(terms, terms[1:], terms[2:], strict=False):
        is_followed = after[:1].isalnum() or after.startswith(("(", "√"))
        if kind == "f" and before[-1:].isdecimal() and _PLAIN_FRACTION.fullmatch(text):
            text = f" {text}"  # A mixed number.
        elif kind == "f" and (is_followed or before[-1:].isalnum() or before.endswith(("/", "÷"))):
            text = f"({text})"
        elif kind in ("func", "nary") and before[-1:].isalnum():
            text = f" {text}"
        line.append(f"{text} " if kind in _ENDS_OPEN and is_followed else text)
    return "".join(line)


def _parts(element: Element, name: str) -> Iterator[str]:
    return (_written(child).strip() for child in element.iterchildren(f"{{*}}{name}"))


def _grouped(text: str) -> str:
    return text if _NEEDS_NO_BRACKETS.fullmatch(text) else f"({text})"


def _raised(text: str) -> str:
    if _WHOLE_NUMBER.fullmatch(text):
        return superscript(text)
    return f"^{_grouped(text)}" if text.strip("′″°") else text


def _lowered(text: str) -> str:
    return text and f"_{text if text.isalnum() else _grouped(text)}"
