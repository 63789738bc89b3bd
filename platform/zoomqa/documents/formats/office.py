"""What Word, PowerPoint and Excel files share: each is a ZIP archive of XML."""

import io
import zipfile

from zoomqa.core.errors import ZoomQAError

MAX_XML_BYTES = 100 << 20
MAX_UNPACKED_BYTES = 2 << 30
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def checked_archive(data: bytes, name: str) -> io.BytesIO:
    """Python's zipfile never unpacks more than an entry declares, so the sizes can be trusted."""
    if data.startswith(_COMPOUND_FILE):
        raise ZoomQAError(
            f"{name}: needs a password, or is in the format of Office 2003; save a plain copy"
        )
    entries = zipfile.ZipFile(io.BytesIO(data)).infolist()
    xml = sum(e.file_size for e in entries if e.filename.lower().endswith((".xml", ".rels")))
    if xml > MAX_XML_BYTES or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise ZoomQAError(
            f"{name}: unpacks to over the limit of {MAX_XML_BYTES >> 20} MiB of XML, or "
            f"{MAX_UNPACKED_BYTES >> 30} GiB in all; split it"
        )
    return io.BytesIO(data)
