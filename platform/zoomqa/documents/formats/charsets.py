"""Text whose encoding is named by a label, as in a page or a message."""

import logging
import re

import webencodings

from zoomqa.core.files import decode

logger = logging.getLogger(__name__)

# Browsers read these with a wider table than Python has under the same name.
_WIDER = {"gbk": "gb18030", "euc-jp": "euc_jis_2004", "iso-2022-jp": "iso2022_jp_ext"}
_ONLY_IN_MAIL = re.compile(r"utf-7|iso-2022-kr|hz-gb-2312|cp(?:437|85[02]|874|93[26]|949|950)")


def codec_of(label: str) -> str | None:
    """Python's name for what a browser takes the label to mean: iso-8859-1 is Windows-1252."""
    encoding = webencodings.lookup(label) if label.isascii() else None
    if encoding is None or encoding.name in ("replacement", "x-user-defined"):
        return None
    return _WIDER.get(encoding.name, encoding.codec_info.name)


def mail_codec_of(label: str) -> str | None:
    """Mail may use what browsers don't, and says "us-ascii" when it doesn't know."""
    if label in ("us-ascii", "ascii"):
        return None
    return codec_of(label) or (label if _ONLY_IN_MAIL.fullmatch(label) else None)


def decoded(data: bytes, codec: str | None, name: str) -> str:
    """A BOM overrules the codec. With neither, it is read as a text file is."""
    if not codec or data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        return decode(data, name)
    try:
        text = data.decode(codec)
    except UnicodeDecodeError:
        logger.warning("%s: some of it is not the %s that it says, and is read as �", name, codec)
        text = data.decode(codec, errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
