class ZoomQAError(Exception):
    """Something that the user can put right. The message is one line that names the cause."""


class IndexUnavailableError(ZoomQAError):
    """The index is missing or damaged, or its server is down, refuses us or partly failed."""


class ReaderUnavailableError(ZoomQAError):
    """The reader's server is down, refuses us or sent no answer."""


class BusyError(ZoomQAError):
    """Another run is writing to the same place, or has just done so. Trying again may do."""


class EmptyDocumentError(ZoomQAError):
    """The file could be read, and holds nothing."""


class UnknownDocumentError(ZoomQAError):
    """The index holds no document with that id."""


def first_line(error: object) -> str:
    """A library's error, short enough to quote in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
