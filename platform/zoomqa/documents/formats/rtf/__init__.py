"""Rich Text, with every tracked change accepted."""

import logging

from zoomqa.documents.document import Document
from zoomqa.documents.formats.flow.blocks import Block
from zoomqa.documents.formats.flow.writing import CountingWriter, write_flow
from zoomqa.documents.formats.rtf.fonts import Declarations
from zoomqa.documents.formats.rtf.groups import parse
from zoomqa.documents.formats.rtf.story import Story

logger = logging.getLogger(__name__)

# The margins of a first page or of left pages are kept in the file even when they are turned off.
_SWITCHES = {"f": "titlepg", "l": "facingp"}


def read(data: bytes, name: str) -> Document:
    root, is_whole = parse(data, name)
    if not is_whole:
        logger.warning("%s: its braces don't match, so its end may be missing", name)
    declared, writer = Declarations(root), CountingWriter(name)
    story = Story(declared)
    body, settings = story.blocks(root, {}), root.words()
    running: dict[str, list[Block]] = {"header": [], "footer": []}
    for margin in story.margins:
        kind = next(kind for kind in running if margin.name.startswith(kind))
        switch = _SWITCHES.get(margin.name.removeprefix(kind))
        if switch is None or switch in settings:
            running[kind] += Story(declared, is_running=True).blocks(margin, {})
    write_flow(writer, body, running)
    titles = (title for info in root.find("info") for title in info.find("title"))
    return writer.document(title="".join(map(declared.plain, titles)))
