"""One module for each format, and the table of them. A module is imported when it is needed."""

from importlib import import_module
from pathlib import PurePath
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from zoomqa.documents.structure import Structure


class Format(NamedTuple):
    """Its module has `read(data, name) -> Document`; or, where offsets point into the file
    itself, `parse(text, name) -> Structure`."""

    module: str
    suffixes: tuple[str, ...]
    is_text: bool = False

    def load(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module}")


PLAIN_TEXT = Format("text", ("txt", "text"), is_text=True)
FORMATS = (
    PLAIN_TEXT,
    Format("markdown", ("md", "markdown"), is_text=True),
    Format("rst", ("rst",), is_text=True),
    Format("html", ("html", "htm", "xhtml")),
    Format("pdf", ("pdf",)),
    Format("word", ("docx", "docm")),
    Format("slides", ("pptx",)),
    Format("sheets", ("xlsx", "xlsm", "xls", "ods")),
    Format("csv", ("csv", "tsv")),
    Format("opendocument", ("odt", "odp")),
    Format("rtf", ("rtf",)),
    Format("images", ("png", "jpg", "jpeg", "tif", "tiff", "bmp", "webp", "gif")),
    Format("mail", ("eml", "msg")),
    Format("epub", ("epub",)),
)
COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # How .xls, .msg and Office files with passwords begin.
KINDS_OF_FILE = ".txt, .md, .rst, HTML, PDF, office, e-mail, EPUB, picture or .jsonl"


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower().removeprefix(".")


def format_of(name: str) -> Format | None:
    return format_with(suffix_of(name))


def format_with(suffix: str) -> Format | None:
    return next((each for each in FORMATS if suffix in each.suffixes), None)


def structure_of_text(text: str, name: str = "") -> "Structure":
    """As plain text, unless the name says that it is Markdown or the like."""
    named = format_of(name)
    return (named if named and named.is_text else PLAIN_TEXT).load().parse(text, name)
